"""Starts the ROS 2 nodes on a scenario or a vehicle, without the `ros2` command.

The arguments are those of 'ros2 launch drive_stack sim.launch.py'. The launch ends with the
scenario, and until then 'drive-stack say' speaks to it. With 'vehicle' as the first word, it is
vehicle.launch.py instead, which joins the shell's ROS network in shadow mode.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Mapping

from drive_stack.errors import InputError
from drive_stack.ros.arguments import Argument, launch_arguments, vehicle_arguments

EXAMPLE = "drive-stack launch scenario:=motorway instruction:='Could you move over to the left?'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [vehicle] [NAME:=VALUE ...]"
    simulation, vehicle = launch_arguments(), vehicle_arguments()
    sections = {
        "names for a simulation, with their defaults": [a for a in simulation if a not in vehicle],
        "for a vehicle": [a for a in vehicle if a not in simulation],
        "for both": [a for a in simulation if a in vehicle],
    }
    add_assignments(parser, sections)


def run(arguments: argparse.Namespace) -> int:
    from drive_stack.ros.description import describe, describe_vehicle
    from drive_stack.ros.launcher import supervise

    if arguments.words[:1] == ["vehicle"]:
        return supervise(describe_vehicle(read_assignments(arguments.words[1:])))
    return supervise(describe(read_assignments(arguments.words)))


def add_assignments(
    parser: argparse.ArgumentParser, sections: Mapping[str, Iterable[Argument]]
) -> None:
    """Adds `words`, and lists the names in the help under each section's title."""
    parser.add_argument("words", nargs="*", metavar="NAME:=VALUE", help="any of those below")
    lines = []
    for title, arguments in sections.items():
        entries = (f"  {f'{name}:={default}':<26} {note}" for name, default, note in arguments)
        lines += [f"{title}:", *entries, ""]
    parser.epilog = "\n".join([*lines, str(parser.epilog)])


def read_assignments(words: Iterable[str]) -> dict[str, str]:
    given = {}
    for assignment in words:
        name, sign, value = assignment.partition(":=")
        if not sign:
            raise InputError(
                f"cannot read {assignment!r}; write NAME:=VALUE, and quote a value that has spaces"
            )
        given[name] = value
    return given
