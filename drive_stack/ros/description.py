"""What a launch starts and what ends it, for both `drive-stack launch` and `ros2 launch`."""

from __future__ import annotations

import math
import os
import secrets
import signal
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import yaml

from drive_stack.errors import BAD_INPUT, InputError
from drive_stack.inner.settings import Settings
from drive_stack.model.store import resolve
from drive_stack.options import Options
from drive_stack.ros.arguments import launch_arguments, vehicle_arguments
from drive_stack.ros.isolation import isolate, require_ros
from drive_stack.ros.parameters import (
    BACKSTOP,
    BRIDGE,
    CABIN,
    INNER_LOOP,
    LIVE_VIEW,
    NO_MODEL,
    OUTER_LOOP,
    RECORDER,
    ModelWatch,
    Probing,
    Timing,
    Value,
    Viewing,
    gather,
)
from drive_stack.ros.vehicle.parameters import Chassis, Operation, Wiring

LAUNCHER_VARIABLE = "DRIVE_STACK_LAUNCHER_PID"
GRACE_S = 2.0  # Between asking a node to stop and killing it.
RESTART_S = 0.5  # Between a node's death and its next start.
FAILED = 1
MAX_CHARACTERS = 10_000  # Of one parameter, which must fit on a command line.

# The matrices are small, and a pool of threads that spin would only take time from the other nodes.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_GLOBAL_TOPICS = ("clock", "diagnostics", "rosout", "parameter_events")


@dataclass(frozen=True)
class Process:
    name: str
    command: list[str]
    environment: dict[str, str]
    restarts: bool = False


class Verdict(NamedTuple):
    exit_code: int | None  # The launch's; None if it goes on.
    message: str = ""
    restart: bool = False


@dataclass(frozen=True)
class Site:
    """What the nodes of one launch have in common."""

    remaps: Sequence[str]
    environment: Mapping[str, str]
    restarts: bool = False

    @classmethod
    def of_vehicle(cls, wiring: Wiring) -> Site:
        """On the network that the environment names."""
        remaps = [f"__ns:=/{wiring.namespace.lstrip('/')}", *wiring.rules]
        return cls(remaps, os.environ, restarts=True)

    def node(self, module: str, values: Mapping[str, Value], *remaps: str) -> Process:
        """`module` lies under this package, and ends in the node's name. The first remap wins."""
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}", "--ros-args"]
        command += ["--disable-external-lib-logs"]  # These would be empty files under ~/.ros.
        command += [word for remap in (*remaps, *self.remaps) for word in ("-r", remap)]
        command += [word for item in values.items() for word in ("-p", _assignment(*item))]
        environment = {**self.environment, **_ONE_THREAD, LAUNCHER_VARIABLE: str(os.getpid())}
        return Process(module.rpartition(".")[2], command, environment, self.restarts)


def describe(arguments: Mapping[str, str]) -> list[Process]:
    """A simulation, in a namespace that no other launch has."""
    given = gather(arguments, launch_arguments())
    require_ros()
    remaps = [f"__ns:=/sim_{secrets.token_hex(3)}", *(f"/{t}:={t}" for t in _GLOBAL_TOPICS)]
    site, clocked = Site(remaps, isolate(os.environ)), {"use_sim_time": True}
    processes = [
        site.node(BRIDGE, given.values(Options, Timing, Probing)),
        site.node(INNER_LOOP, given.values(Settings, Timing) | clocked),
        site.node(OUTER_LOOP, given.values(Options, Timing, ModelWatch) | clocked),
    ]
    if given.group(Timing).realtime:
        processes.append(site.node(f"dialogue.{CABIN}", {}))
    if given.group(Viewing).view:
        processes.append(site.node(f"view.{LIVE_VIEW}", given.values(Viewing)))
    return processes


def describe_vehicle(arguments: Mapping[str, str]) -> list[Process]:
    given = gather(arguments, vehicle_arguments())
    require_ros()
    options = given.group(Options)
    if options.model and options.model != NO_MODEL:
        resolve(options.model)  # The outer loop would carry on without it.
    wiring = given.group(Wiring)
    site, clocked = Site.of_vehicle(wiring), {"use_sim_time": wiring.use_sim_time}
    driving = given.values(Settings, Chassis, Operation) | clocked
    talking = given.values(Options, ModelWatch) | clocked | {"await_model": False}
    processes = [
        site.node(f"vehicle.{INNER_LOOP}", driving),
        site.node(f"vehicle.{BACKSTOP}", driving),
        site.node(OUTER_LOOP, talking),
        site.node(f"dialogue.{CABIN}", {}),
    ]
    if options.out:
        from drive_stack.sim.result import claim_folder  # Slow to import, which no node should pay.

        processes.append(site.node(RECORDER, {"out": str(claim_folder(options.out))}))
    if given.group(Viewing).view:
        shadow = f"planned_path:={INNER_LOOP}/planned_path"
        processes.append(site.node(f"view.{LIVE_VIEW}", given.values(Viewing, Chassis), shadow))
    return processes


def on_exit(process: Process, code: int) -> Verdict:
    """What follows when a node's process ends unasked."""
    name = process.name
    how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
    if process.restarts and code == BAD_INPUT:  # The others may be driving.
        return Verdict(None, f"{name} has refused its input, and is not started again")
    if process.restarts:
        return Verdict(None, f"{name} has died ({how}); starting it again", restart=True)
    if code == BAD_INPUT or (name == BRIDGE and code == 0):
        return Verdict(code)  # The node has said all that there is to say.
    if name in (BRIDGE, INNER_LOOP):
        return Verdict(FAILED, f"{name} has died ({how}), so the run is over and has no result")
    return Verdict(None, f"{name} has died ({how}); the car does not need it to drive")


def _assignment(name: str, value: Value) -> str:
    """ROS reads the value as YAML, in which only quotes keep `no` and `50` text."""
    if not isinstance(value, str):
        return f"{name}:={value}"
    if len(value) > MAX_CHARACTERS:
        raise InputError(f"{name} has over {MAX_CHARACTERS:,} characters; shorten it")
    if "\0" in value or value != value.encode(errors="replace").decode():
        raise InputError(f"{name} is not UTF-8 text; type it again")
    quoted = yaml.safe_dump(value, default_style='"', width=math.inf)
    return f"{name}:={quoted.strip()}"
