"""Starts the three ROS 2 nodes on a scenario, without the `ros2` command.

The arguments are those of 'ros2 launch drive_stack sim.launch.py'. The launch ends with the
scenario, and until then 'drive-stack say' speaks to it.
"""

from __future__ import annotations

import argparse

from drive_stack.errors import InputError
from drive_stack.ros.arguments import launch_arguments

EXAMPLE = "drive-stack launch scenario:=motorway instruction:='Could you move over to the left?'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="NAME:=VALUE", help="any of those below")
    lines = (
        f"  {f'{name}:={default}':<26}{description}"
        for name, default, description in launch_arguments()
    )
    parser.epilog = "\n".join(["names, with their defaults:", *lines, "", str(parser.epilog)])


def run(arguments: argparse.Namespace) -> int:
    from drive_stack.ros.description import describe
    from drive_stack.ros.launcher import supervise

    given = {}
    for assignment in arguments.assignments:
        name, sign, value = assignment.partition(":=")
        if not sign:
            raise InputError(
                f"cannot read {assignment!r}; write NAME:=VALUE, and quote a value that has spaces"
            )
        given[name] = value
    return supervise(describe(given))
