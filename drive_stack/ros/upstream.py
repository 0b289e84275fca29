"""Runs a description's processes under `ros2 launch`. Only the launch files import this."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import launch
from launch import actions

from drive_stack.errors import BAD_INPUT, InputError
from drive_stack.ros.arguments import Argument
from drive_stack.ros.description import RESTART_S, Process, on_exit

Describe = Callable[[Mapping[str, str]], list[Process]]


def launch_description(arguments: Iterable[Argument], describe: Describe) -> Any:
    declarations = [
        actions.DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    # The nodes start before the declarations add defaults, which would override `params_file`.
    start = actions.OpaqueFunction(function=_start, args=[describe])
    return launch.LaunchDescription([start, *declarations])


def _start(context: Any, describe: Describe) -> list[Any]:
    try:
        return [_execute(process) for process in describe(context.launch_configurations)]
    except InputError as error:
        print(f"drive-stack: {error}", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None


def _execute(process: Process) -> Any:
    return actions.ExecuteProcess(
        name=process.name,
        cmd=process.command,
        env=process.environment,
        output="screen",
        on_exit=partial(_react, process),
    )


def _react(process: Process, event: Any, context: Any) -> Any:
    if context.is_shutdown:
        return None
    verdict = on_exit(process, event.returncode)
    if verdict.restart:
        again = actions.TimerAction(period=RESTART_S, actions=[_execute(process)])
        return [actions.LogInfo(msg=verdict.message), again]
    if verdict.exit_code is None:
        return actions.LogInfo(msg=verdict.message)
    if verdict.exit_code:
        # Only an exception makes `ros2 launch` exit with anything but 0.
        refused = f"{process.name} refused its input, for the reason above"
        raise RuntimeError(verdict.message or refused)
    return actions.Shutdown(reason="the scenario has ended")
