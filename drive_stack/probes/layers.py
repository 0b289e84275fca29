"""Probes the layers of any torch module for where the ego and other vehicles will be."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from drive_stack.errors import InputError
from drive_stack.imitation.lessons import PLAN_S, TRACK_S, Lessons, Truth
from drive_stack.imitation.network import Network
from drive_stack.imitation.vectors import IS_VEHICLE, Vectors
from drive_stack.imitation.world import LAYERS
from drive_stack.probes import linear
from drive_stack.probes.agents.asking import blaming
from drive_stack.probes.agents.catalog import users_class

RAW = "raw input"
OWN_LAYERS = ("world.layers.0", f"world.layers.{LAYERS - 1}")
OTHERS = 3  # The most critical road users, where they are vehicles.
HELD_OUT = 4  # One in this many scenes, or sets of them that share traffic.
BATCH = 256


@dataclass(frozen=True)
class Finding:
    target: str
    ahead_s: int
    features: str
    marks: linear.Marks | None  # None with no such vehicle.
    control: linear.Marks | None  # With shuffled labels.


def open_module(name: str, layers: Sequence[str]) -> tuple[nn.Module, Sequence[str]]:
    """One of our planners by its folder, or a user's class, and the layers to probe."""
    place, _, class_name = name.rpartition(":")
    module: object
    if Path(name).expanduser().exists() or not place:
        module, layers = Network.open(name), layers or OWN_LAYERS
    else:
        with blaming(name):
            module = users_class(place, class_name)()
    if not isinstance(module, nn.Module):
        raise InputError(f"{name} is not a torch.nn.Module; give one")
    known = [each for each, _ in module.named_modules() if each]
    if not layers or set(layers) - set(known):
        shallow = sorted(known, key=lambda each: each.count("."))[:12]
        raise InputError(f"give --layers that {name} has, such as {', '.join(shallow)}")
    return module.eval(), layers


def probe_layers(
    module: nn.Module, layers: Sequence[str], lessons: Lessons, seed: int = 0
) -> list[Finding]:
    scenes = np.unique(lessons.family)
    if len(scenes) < 2:
        raise InputError("a probe is tested on other traffic than it learns from; give more scenes")
    torch.manual_seed(seed)
    training = torch.from_numpy(~np.isin(lessons.family, scenes[::HELD_OUT]))
    vectors = Vectors(*map(torch.from_numpy, lessons.vectors))
    inputs = {RAW: torch.cat([rows.flatten(1) for rows in vectors], dim=1)}
    inputs |= _outputs(module, layers, vectors)
    inputs = {name: linear.principal_components(each, training) for name, each in inputs.items()}

    findings = []
    for (target, ahead_s), (places, known) in _futures(vectors, lessons.truth).items():
        labels = linear.cells(places, known, training)
        both = labels, linear.shuffled(labels, training)
        findings += [
            Finding(
                target, ahead_s, name, *(linear.probe(features, each, training) for each in both)
            )
            for name, features in inputs.items()
        ]
    return findings


def _futures(vectors: Vectors, truth: Truth) -> dict[tuple[str, int], tuple[Tensor, Tensor]]:
    plan, tracks, seen = map(torch.from_numpy, (truth.plan, truth.tracks, truth.seen))
    known = (seen * vectors.agents[..., IS_VEHICLE, None])[:, :OTHERS] > 0
    seconds, always = TRACK_S[1:].tolist(), torch.ones(len(plan), 1, dtype=torch.bool)
    ego = {("ego", t): (plan[:, t == PLAN_S], always) for t in seconds}
    return ego | {("others", t): (tracks[:, :OTHERS, t], known[..., t]) for t in seconds}


@torch.no_grad()  # type: ignore[untyped-decorator]
def _outputs(module: nn.Module, layers: Sequence[str], vectors: Vectors) -> dict[str, Tensor]:
    """Each layer's whole output as one row a sample. Of a layer that runs again, the last."""
    last: dict[nn.Module, Tensor] = {}
    found: dict[str, list[Tensor]] = {name: [] for name in layers}

    def keep(layer: nn.Module, _: object, output: Tensor | tuple[Tensor, ...]) -> None:
        last[layer] = (output[0] if isinstance(output, tuple) else output).clone()

    with ExitStack() as hooks:
        for name in layers:
            hooks.enter_context(module.get_submodule(name).register_forward_hook(keep))
        for batch in zip(*(rows.split(BATCH) for rows in vectors), strict=True):
            with blaming(type(module).__name__):
                module(Vectors(*batch))
            for name, rows in found.items():
                output = last.pop(module.get_submodule(name), None)
                if output is None or len(output) != len(batch[0]):
                    raise InputError(f"{name} gives no output with the batch first; choose another")
                rows.append(output.reshape(len(output), -1).float().cpu())
    return {name: torch.cat(rows) for name, rows in found.items()}
