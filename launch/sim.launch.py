"""Drives a scenario through the nodes: ros2 launch drive_stack sim.launch.py"""

from drive_stack.ros.arguments import launch_arguments
from drive_stack.ros.description import describe
from drive_stack.ros.upstream import launch_description


def generate_launch_description():
    return launch_description(launch_arguments(), describe)
