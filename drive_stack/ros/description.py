"""What a simulation starts and what ends it, for both `drive-stack launch` and `ros2 launch`."""

from __future__ import annotations

import math
import os
import secrets
import signal
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import yaml

from drive_stack.cli.main import BAD_INPUT
from drive_stack.errors import InputError
from drive_stack.ros.isolation import isolate, require_ros
from drive_stack.ros.parameters import BRIDGE, INNER_LOOP, OUTER_LOOP, gather, values_of

LAUNCHER_VARIABLE = "DRIVE_STACK_LAUNCHER_PID"
GRACE_S = 2.0  # Between asking a node to stop and killing it.
FAILED = 1
MAX_CHARACTERS = 10_000  # Of one parameter, which must fit on a command line.

# The matrices are small, and a pool of threads that spin would only take time from the other nodes.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_GLOBAL_TOPICS = ("clock", "rosout", "parameter_events")


@dataclass(frozen=True)
class Process:
    name: str
    command: list[str]
    environment: dict[str, str]


class Verdict(NamedTuple):
    exit_code: int | None  # The launch's; None if it goes on.
    message: str = ""


def describe(arguments: Mapping[str, str]) -> list[Process]:
    """The three nodes, in a namespace that no other launch has."""
    options, settings, timing = gather(arguments)
    require_ros()
    clocked = {**values_of(timing), "use_sim_time": True}
    parameters = {
        BRIDGE: values_of(options) | values_of(timing),
        INNER_LOOP: values_of(settings) | clocked,
        OUTER_LOOP: values_of(options) | clocked,
    }
    remaps = [f"__ns:=/sim_{secrets.token_hex(3)}", *(f"/{t}:={t}" for t in _GLOBAL_TOPICS)]
    environment = isolate(os.environ) | _ONE_THREAD | {LAUNCHER_VARIABLE: str(os.getpid())}
    processes = []
    for name, values in parameters.items():
        command = [sys.executable, "-P", "-m", f"drive_stack.ros.{name}", "--ros-args"]
        command += ["--disable-external-lib-logs"]  # These would be empty files under ~/.ros.
        command += [word for remap in remaps for word in ("-r", remap)]
        command += [word for item in values.items() for word in ("-p", _assignment(*item))]
        processes.append(Process(name, command, environment))
    return processes


def on_exit(name: str, code: int) -> Verdict:
    """What follows when a node's process ends unasked."""
    if code == BAD_INPUT or (name == BRIDGE and code == 0):
        return Verdict(code)  # The node has said all that there is to say.
    how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
    if name == OUTER_LOOP:
        return Verdict(None, f"{name} has died ({how}); the car does not need it to drive")
    return Verdict(FAILED, f"{name} has died ({how}), so the run is over and has no result")


def _assignment(name: str, value: bool | float | str) -> str:
    """ROS reads the value as YAML, in which only quotes keep `no` and `50` text."""
    if not isinstance(value, str):
        return f"{name}:={value}"
    if len(value) > MAX_CHARACTERS:
        raise InputError(f"{name} has over {MAX_CHARACTERS:,} characters; shorten it")
    if "\0" in value or value != value.encode(errors="replace").decode():
        raise InputError(f"{name} is not UTF-8 text; type it again")
    quoted = yaml.safe_dump(value, default_style='"', width=math.inf)
    return f"{name}:={quoted.strip()}"
