"""Perturbs an agent's inputs, and measures how far its plan moves."""

import argparse

from drive_stack.cli.arguments import bounded
from drive_stack.cli.probe.selection import AGENTS, add_selection, selection_of
from drive_stack.probes.settings import Examination, Part, Probe, parse_names

EXAMPLE = "drive-stack probe causal recordings/ --agent stack --delta 0.1 --out runs/probe"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add = parser.add_argument
    add("--agent", required=True, help=AGENTS)
    add("--delta", type=float, default=0.1, help="the offset's share of the speed (default: 0.1)")
    add("--probes", metavar="LIST", help=f"some of {', '.join(Probe)} (default: all)")
    add("--without", metavar="LIST", default="", help=f"always withhold: {', '.join(Part)}")
    add("--speed", type=bounded(float, 0, 100), help="the car's m/s, where PATH is photographs")
    add("--out", metavar="DIR", help="a folder for the traces and the report, to resume from")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.probes.offline import probe_offline
    from drive_stack.probes.stored import as_json
    from drive_stack.probes.table import format_summary

    probes = (
        Examination.probes if arguments.probes is None else parse_names(Probe, arguments.probes)
    )
    without = parse_names(Part, arguments.without)
    examination = Examination(arguments.agent, arguments.delta, probes, without, arguments.seed)
    summary = probe_offline(selection_of(arguments, arguments.speed), examination, arguments.out)
    print(as_json(summary) if arguments.json else format_summary(summary))
