"""Scores a learned planner beside constant velocity, or with fewer and fewer others around."""

import argparse

from drive_stack.cli.arguments import bounded, listed
from drive_stack.cli.crew import crew_for
from drive_stack.cli.probe.selection import add_scenes, scenes_of

EXAMPLE = "drive-stack probe planner runs/imitation/planner recordings/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("planner", metavar="PLANNER", help="a folder from 'drive-stack train imitation'")
    add_scenes(parser, most=50)
    add(
        "--traffic",
        type=listed(bounded(float, 0, 1)),
        metavar="SHARES",
        help="only drive, with each of these shares of the other road users, such as 0,0.5,1",
    )


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.imitation.driver import CONSTANT_VELOCITY, full_name
    from drive_stack.imitation.scoring import Setting, score
    from drive_stack.imitation.table import format_standings
    from drive_stack.probes import stored

    planner, shares = full_name(arguments.planner), arguments.traffic or []
    settings = {f"traffic {n:g}": Setting(planner, n, open_loop=False) for n in shares} or {
        "planner": Setting(planner),
        "constant velocity": Setting(CONSTANT_VELOCITY),
    }
    with crew_for(arguments) as crew:
        standings = score(list(settings.values()), scenes_of(arguments), arguments.maps, crew)
    document = stored.as_json({"format": stored.FORMAT, "standings": standings})
    print(document if arguments.json else format_standings(list(settings), standings))
