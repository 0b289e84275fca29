"""The whole network, and its folder on disk."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from drive_stack.datasets.damage import reading
from drive_stack.errors import InputError
from drive_stack.imitation.diffusion import DiffusionHead
from drive_stack.imitation.lessons import PLAN_S, Truth
from drive_stack.imitation.vectors import SPEED_MPS, Vectors
from drive_stack.imitation.world import WorldEncoder
from drive_stack.probes import stored
from drive_stack.saving import write_whole
from planners.boxes import Floats

RECORD, WEIGHTS = "planner.json", "planner.safetensors"
WORLD_WEIGHT = 0.3  # Of the queries' own losses, beside the plan's.


@dataclass(frozen=True)
class Record:
    format: Literal[1]
    width: int
    training: Mapping[str, Any]


class Network(nn.Module):  # type: ignore[misc]
    """The head writes how a plan departs from constant velocity, in units that grow with time."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.world, self.head = width, WorldEncoder(width), DiffusionHead(width)
        times_s = torch.tensor(PLAN_S, dtype=torch.float32)[:, None]
        self.register_buffer("unit_m", 0.2 + 0.3 * times_s**2, persistent=False)
        self.register_buffer("steady", times_s * torch.tensor([1.0, 0.0]), persistent=False)

    def forward(self, scene: Vectors) -> Tensor:
        """x and y in metres, for each of `PLAN_S`."""
        return self._coasting(scene) + self.unit_m * self.head.sample(self.world(scene))

    def loss(self, scene: Vectors, truth: Truth) -> Tensor:
        states, departure = self.world(scene), (truth.plan - self._coasting(scene)) / self.unit_m
        return self.head.loss(states, departure) + WORLD_WEIGHT * self.world.loss(states, truth)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def plan(self, scene: Vectors) -> Floats:
        batch = Vectors(*(torch.from_numpy(rows)[None] for rows in scene))
        return np.asarray(self(batch)[0], np.float64)

    def save(self, folder: Path, training: Mapping[str, object]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / WEIGHTS, save(self.state_dict()))
        write_whole(folder / RECORD, stored.encode(Record(stored.FORMAT, self.width, training)))

    @classmethod
    def open(cls, name: str | Path) -> Self:
        folder = Path(name).expanduser()
        if not (folder / RECORD).is_file():
            raise InputError(f"{name} has no {RECORD}; give what 'train imitation' printed")
        network = cls(stored.decode((folder / RECORD).read_bytes(), Record, str(folder)).width)
        with reading(folder / WEIGHTS, "a planner's weights", SafetensorError, RuntimeError):
            network.load_state_dict(load_file(folder / WEIGHTS))
        network.eval()
        return network

    def _coasting(self, scene: Vectors) -> Tensor:
        return SPEED_MPS * scene.ego[:, :1, None] * self.steady
