"""Starts the nodes that drive a vehicle through Autoware, without the `ros2` command.

This is 'ros2 launch drive_stack autoware.launch.py'. It joins the shell's ROS network, in shadow
mode until it is engaged.
"""

from __future__ import annotations

import argparse

from drive_stack.cli.launch import add_assignments, read_assignments
from drive_stack.ros.autoware.parameters import autoware_arguments

EXAMPLE = "drive-stack autoware map_path:=autoware_map/town output:=control"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_assignments(parser, {"names, with their defaults": autoware_arguments()})


def run(arguments: argparse.Namespace) -> int:
    from drive_stack.ros.autoware.description import describe_autoware
    from drive_stack.ros.launcher import supervise

    return supervise(describe_autoware(read_assignments(arguments.words)))
