"""Finds out whether a driving agent plans from what it sees, or from shortcuts."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from drive_stack.cli.arguments import bounded
from drive_stack.cli.model import add_model_option
from drive_stack.errors import InputError
from drive_stack.options import CHOICES
from drive_stack.probes.settings import Examination, Part, Probe, parse_names

if TYPE_CHECKING:
    from drive_stack.probes.sampling import Selection

EXAMPLE = "drive-stack probe causal left_hand_curve --agent extrapolator --delta 0.1"
SAMPLES_A_SCENE = 2  # Of the generated scenes that are exported.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(
        name: str, action: Callable[[argparse.Namespace], None], example: str
    ) -> argparse.ArgumentParser:
        epilog = f"example: drive-stack probe {name} {example}"
        command = actions.add_parser(
            name, help=action.__doc__, description=action.__doc__, epilog=epilog
        )
        command.add_argument(
            "--seed", type=bounded(int, 0, 2**32 - 1), default=0, help="(default: 0)"
        )
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.set_defaults(action=action)
        return command

    _add_causal(add("causal", _causal, "recordings/ --agent stack --delta 0.1 --out runs/probe"))
    lens = add("scheduler", _scheduler, "recordings/ --samples 30")
    _add_selection(lens)
    lens.add_argument(
        "--scheduler", choices=CHOICES["scheduler"], default="model", help="(default: model)"
    )
    add_model_option(lens)
    export = add("export", _export, "--samples 1000 --out data/generated")
    _add_selection(export)
    export.add_argument("--out", metavar="DIR", required=True, help="a new or empty folder")


def run(arguments: argparse.Namespace) -> None:
    arguments.action(arguments)


def _add_selection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="scenarios or folders (default: generated scenes)")
    add("--samples", type=bounded(int, 1), default=100, metavar="N", help="at most (default: 100)")
    add("--type", action="append", default=[], help="only this nuPlan scenario type; repeatable")
    add("--filter", metavar="FILE", help="a nuplan-devkit scenario filter YAML")
    add("--maps", metavar="DIR", help="nuPlan's maps folder")


def _add_causal(parser: argparse.ArgumentParser) -> None:
    _add_selection(parser)
    add = parser.add_argument
    add(
        "--agent", required=True, help="extrapolator, stack, hf:MODEL, openai:MODEL or MODULE:CLASS"
    )
    add("--delta", type=float, default=0.1, help="the offset's share of the speed (default: 0.1)")
    add("--probes", metavar="LIST", help=f"some of {', '.join(Probe)} (default: all)")
    add("--without", metavar="LIST", default="", help=f"always withhold: {', '.join(Part)}")
    add("--speed", type=bounded(float, 0, 100), help="the car's m/s, where PATH is photographs")
    add("--out", metavar="DIR", help="a folder for the traces and the report, to resume from")


def _causal(arguments: argparse.Namespace) -> None:
    """Perturb an agent's inputs, and measure how far its plan moves."""
    from drive_stack.probes.offline import probe_offline
    from drive_stack.probes.stored import encode
    from drive_stack.probes.table import format_summary

    probes = (
        Examination.probes if arguments.probes is None else parse_names(Probe, arguments.probes)
    )
    without = parse_names(Part, arguments.without)
    examination = Examination(arguments.agent, arguments.delta, probes, without, arguments.seed)
    summary = probe_offline(_selection(arguments, arguments.speed), examination, arguments.out)
    print(encode(summary).decode().strip() if arguments.json else format_summary(summary))


def _scheduler(arguments: argparse.Namespace) -> None:
    """Change the scheduler's scene in ways that do and do not matter, and compare scripts."""
    from drive_stack.outer.template import TemplateScheduler
    from drive_stack.probes.lens import examine_scheduler
    from drive_stack.probes.sampling import draw
    from drive_stack.probes.stored import FORMAT
    from drive_stack.probes.table import format_lens
    from drive_stack.sim.assembly import load_model

    if arguments.model and arguments.scheduler != "model":
        raise InputError("--model is for --scheduler model; leave one of them out")
    scheduler = load_model(arguments.model) if arguments.scheduler == "model" else None
    findings = examine_scheduler(scheduler or TemplateScheduler(), draw(_selection(arguments)))
    document = {"format": FORMAT, "changes": [asdict(each) for each in findings]}
    print(json.dumps(document) if arguments.json else format_lens(findings))


def _export(arguments: argparse.Namespace) -> None:
    """Write samples with ground-truth reasoning, as a Hugging Face image folder."""
    from tqdm import tqdm

    from drive_stack.probes.dataset import export
    from drive_stack.probes.sampling import draw
    from drive_stack.sim.result import claim_folder

    if not (arguments.paths or arguments.type or arguments.filter):
        # Not the scenes that the other actions default to, which are kept for testing.
        scenes = arguments.samples // SAMPLES_A_SCENE + 1
        arguments.paths = [f"generated:{seed}" for seed in range(scenes)]
    folder = claim_folder(arguments.out)
    types = export(tqdm(draw(_selection(arguments)), unit="sample", disable=None), folder)
    if arguments.json:
        print(json.dumps({"path": str(folder), "samples": types.total(), "types": types}))
    else:
        print(f"{types.total()} samples in {folder}")
        print("\n".join(f"{count:6}  {kind}" for kind, count in types.most_common()))


def _selection(arguments: argparse.Namespace, speed: float | None = None) -> Selection:
    from drive_stack.probes.sampling import Selection

    types = tuple(name for given in arguments.type for name in given.split(","))
    paths, samples, seed = tuple(arguments.paths), arguments.samples, arguments.seed
    return Selection(paths, samples, seed, types, arguments.filter, arguments.maps, speed)
