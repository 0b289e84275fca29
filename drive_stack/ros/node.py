"""What the nodes share: a process's life, its parameters and a timer on the steady clock."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

import rclpy
from drive_msgs import msg
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.signals import SignalHandlerOptions

from drive_stack.errors import BAD_INPUT, InputError
from drive_stack.messages.fields import NANOSECONDS
from drive_stack.ros.description import FAILED, GRACE_S, LAUNCHER_VARIABLE
from drive_stack.ros.parameters import GROUPS, Group, check_names, names_of, to_group, values_of

POLL_S = 0.1
_ROS_PARAMETERS = ("use_sim_time", "start_type_description_service")


def run_node(
    name: str,
    build: Callable[[Node], object],
    interrupted: int = 0,
    groups: Iterable[type[Any]] = GROUPS,
) -> int:
    """Spins until a signal or SystemExit. `interrupted` is the exit code after a signal."""
    if launcher := os.environ.get(LAUNCHER_VARIABLE):
        threading.Thread(target=_end_with, args=(int(launcher),), daemon=True).start()
    # rclpy's own handlers would shut the context down under a running callback.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node, stop = Node(name, automatically_declare_parameters_from_overrides=True), threading.Event()

    def leave() -> None:
        node.destroy_node()
        rclpy.shutdown()

    def abandon() -> None:
        """Building may take minutes, and an exception would be lost in llama.cpp's callbacks."""
        _on_stop_signals(stop.set)
        leave()
        os._exit(interrupted)

    try:
        _on_stop_signals(abandon)
        known = dict.fromkeys(each for kind in groups for each in names_of(kind))
        check_names(node.get_parameters_by_prefix(""), [*known, *_ROS_PARAMETERS], name)
        build(node)
        gc.freeze()  # A full collection of what has been imported would take longer than a tick.
        _on_stop_signals(stop.set)
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stop.is_set():
            executor.spin_once(POLL_S)
        return interrupted
    except (InputError, OSError) as error:
        print(f"drive-stack: {error}", file=sys.stderr)
        return BAD_INPUT
    finally:
        _on_stop_signals(stop.set)
        leave()


def read_parameters(node: Node, kind: type[Group]) -> Group:
    """Parameters are read once, so they are made read-only."""
    given = node.get_parameters_by_prefix("")
    texts = {name: str(parameter.value) for name, parameter in given.items()}
    group = to_group(kind, texts, node.get_name())
    for name, value in values_of(group).items():
        if name in given:
            node.undeclare_parameter(name)
        descriptor = ParameterDescriptor(read_only=True)
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    return group


def every(node: Node, period_s: float, callback: Callable[[], None]) -> None:
    """Goes on firing when `/clock` stands still."""
    node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def seconds_of(node: Node) -> float:
    """On the node's own clock, which is `/clock` under `use_sim_time`."""
    return float(node.get_clock().now().nanoseconds / NANOSECONDS)


def announce(node: Node, replies: Publisher, text: str) -> None:
    """Tells the operator and the passenger."""
    node.get_logger().warning(text)
    replies.publish(msg.Reply(stamp=node.get_clock().now().to_msg(), text=text))


def _on_stop_signals(callback: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: callback())


def _end_with(launcher: int) -> None:
    """A launcher that is killed cannot stop its nodes, so they watch it."""
    while os.getppid() == launcher:
        time.sleep(POLL_S)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_S)
    os._exit(FAILED)
