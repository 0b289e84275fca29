"""Reads where the ego and other vehicles will be from a torch module's layers, by linear probes.

It needs the train extra.
"""

import argparse

from drive_stack.cli.arguments import listed
from drive_stack.cli.crew import crew_for
from drive_stack.cli.probe.selection import add_scenes, scenes_of
from drive_stack.errors import train_extra

EXAMPLE = "drive-stack probe linear runs/imitation/planner"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("module", metavar="MODULE", help="an imitation planner's folder, or MODULE:CLASS")
    add_scenes(parser, most=120)
    add(
        "--layers",
        type=listed(str),
        default=[],
        metavar="LIST",
        help="names of submodules (default: an imitation planner's first and last)",
    )


def run(arguments: argparse.Namespace) -> None:
    with train_extra():
        from drive_stack.probes.layers import open_module, probe_layers
    from drive_stack.imitation.lessons import gather
    from drive_stack.probes import stored
    from drive_stack.probes.table import format_layers

    module, layers = open_module(arguments.module, arguments.layers)
    with crew_for(arguments) as crew:
        lessons = gather(scenes_of(arguments), arguments.maps, crew, displaced=False)
    findings = probe_layers(module, layers, lessons, arguments.seed)
    document = stored.as_json({"format": stored.FORMAT, "findings": findings})
    print(document if arguments.json else format_layers(findings))
