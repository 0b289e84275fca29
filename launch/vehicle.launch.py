"""Runs the loops on a vehicle, in shadow mode: ros2 launch drive_stack vehicle.launch.py"""

from drive_stack.ros.arguments import vehicle_arguments
from drive_stack.ros.description import describe_vehicle
from drive_stack.ros.upstream import launch_description


def generate_launch_description():
    return launch_description(vehicle_arguments(), describe_vehicle)
