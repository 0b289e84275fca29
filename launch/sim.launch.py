"""Drives a scenario through the three nodes: ros2 launch drive_stack sim.launch.py"""

import sys

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown

from drive_stack.cli.main import BAD_INPUT
from drive_stack.errors import InputError
from drive_stack.ros.arguments import launch_arguments
from drive_stack.ros.description import describe, on_exit


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in launch_arguments()
    ]
    # The nodes start before the declarations add defaults, which would override `params_file`.
    return LaunchDescription([OpaqueFunction(function=start_nodes), *declarations])


def start_nodes(context):
    try:
        processes = describe(context.launch_configurations)
    except InputError as error:
        print(f"drive-stack: {error}", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None
    return [
        ExecuteProcess(
            name=process.name,
            cmd=process.command,
            env=process.environment,
            output="screen",
            on_exit=ending_of(process.name),
        )
        for process in processes
    ]


def ending_of(name):
    def react(event, context):
        if context.is_shutdown:
            return None
        exit_code, message = on_exit(name, event.returncode)
        if exit_code is None:
            return LogInfo(msg=message)
        if exit_code:
            # Only an exception makes `ros2 launch` exit with anything but 0.
            raise RuntimeError(message or f"{name} refused its input, for the reason above")
        return Shutdown(reason="the scenario has ended")

    return react
