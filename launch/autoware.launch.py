"""Runs the loops inside Autoware, in shadow mode: ros2 launch drive_stack autoware.launch.py"""

from drive_stack.ros.autoware.description import describe_autoware
from drive_stack.ros.autoware.parameters import autoware_arguments
from drive_stack.ros.upstream import launch_description


def generate_launch_description():
    return launch_description(autoware_arguments(), describe_autoware)
