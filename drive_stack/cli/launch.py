"""Starts the ROS 2 nodes on a scenario or a vehicle, without the `ros2` command.

The arguments are those of 'ros2 launch drive_stack sim.launch.py'. The launch ends with the
scenario, and until then 'drive-stack say' speaks to it. With 'vehicle' as the first word, it is
vehicle.launch.py instead, which joins the shell's ROS network in shadow mode.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable

from drive_stack.errors import InputError
from drive_stack.ros.arguments import Argument, launch_arguments, vehicle_arguments

EXAMPLE = "drive-stack launch scenario:=motorway instruction:='Could you move over to the left?'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [vehicle] [NAME:=VALUE ...]"
    parser.add_argument("words", nargs="*", metavar="NAME:=VALUE", help="any of those below")
    simulation, vehicle = launch_arguments(), vehicle_arguments()
    sections = [
        _list("names for a simulation, with their defaults", simulation, without=vehicle),
        _list("for a vehicle", vehicle, without=simulation),
        _list("for both", [each for each in simulation if each in vehicle], without=[]),
    ]
    parser.epilog = "\n\n".join([*sections, str(parser.epilog)])


def run(arguments: argparse.Namespace) -> int:
    from drive_stack.ros.description import describe, describe_vehicle
    from drive_stack.ros.launcher import supervise

    if arguments.words[:1] == ["vehicle"]:
        return supervise(describe_vehicle(read_assignments(arguments.words[1:])))
    return supervise(describe(read_assignments(arguments.words)))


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


def _list(title: str, arguments: list[Argument], without: list[Argument]) -> str:
    lines = (
        f"  {f'{each.name}:={each.default}':<27}{each.description}"
        for each in arguments
        if each not in without
    )
    return "\n".join([f"{title}:", *lines])
