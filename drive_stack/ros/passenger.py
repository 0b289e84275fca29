"""Speaks to a running launch, for `drive-stack say`."""

from __future__ import annotations

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import rclpy
from drive_msgs import msg
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from drive_stack.errors import InputError
from drive_stack.messages.dialogue import instruction_msg, to_reply
from drive_stack.outer.replies import Reply
from drive_stack.ros import topics
from drive_stack.ros.dialogue import urgent
from drive_stack.ros.parameters import BRIDGE, CABIN, INNER_LOOP, OUTER_LOOP
from drive_stack.world.scenario import Instruction

POLL_S = 0.02
DISCOVERY_S = 0.7  # Every node announces itself twice in this time.
SEARCH_S = 3.0


class Passenger:
    def __init__(self, node: Node, tell: Callable[[Reply], None]) -> None:
        self._node, self._tell = node, tell
        self._open: set[str] = set()  # The ids of instructions that have no outcome yet.
        self._instructions = topics.INSTRUCTION.publisher(node)
        topics.REPLY.subscribe(node, self._on_reply)

    def say(self, instruction: Instruction) -> None:
        """Waits for the model to load, if need be."""
        self._wait(lambda: self._would_be_answered(instruction))
        id_ = secrets.token_hex(8)
        self._open.add(id_)
        self._instructions.publish(instruction_msg(msg, instruction, id_))

    def await_outcomes(self) -> None:
        self._wait(lambda: not self._open)

    def _would_be_answered(self, instruction: Instruction) -> bool:
        """By the outer loop, by the bridge in lockstep, or by the cabin in their place."""
        node, listeners = self._node, [OUTER_LOOP, BRIDGE]
        if urgent.plan_of(instruction) or node.get_namespace() not in _namespaces(node, OUTER_LOOP):
            listeners.append(CABIN)
        return any(topics.INSTRUCTION.reaches(node, name) for name in listeners)

    def _on_reply(self, message: msg.Reply) -> None:
        if message.instruction_id in self._open:
            self._tell(to_reply(message))
            if message.outcome:
                self._open.remove(message.instruction_id)

    def _wait(self, done: Callable[[], bool]) -> None:
        namespace = self._node.get_namespace()
        while not done():
            ended = namespace not in _launches(self._node)
            time.sleep(DISCOVERY_S if ended else POLL_S)  # Its last words may be on their way.
            if ended and not done():
                raise InputError(f"the launch {namespace} has ended; start another")


@contextmanager
def board(namespace: str | None, tell: Callable[[Reply], None]) -> Iterator[Passenger]:
    """Joins the launch in the namespace, or the only one. `tell` runs on another thread."""
    rclpy.init(
        args=["--ros-args", "--disable-external-lib-logs"],
        signal_handler_options=SignalHandlerOptions.NO,
    )
    executor = SingleThreadedExecutor()
    spinner = threading.Thread(target=executor.spin, daemon=True)
    nodes = [_hidden_node("search", "/")]
    try:
        spinner.start()
        nodes.append(_hidden_node("say", _find(nodes[0], namespace)))
        passenger = Passenger(nodes[1], tell)
        executor.add_node(nodes[1])
        yield passenger
    finally:
        executor.shutdown()
        spinner.join()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()


def _hidden_node(name: str, namespace: str) -> Node:
    return Node(
        f"_{name}_{os.getpid()}",
        namespace=namespace,
        enable_rosout=False,
        start_parameter_services=False,
    )


def _find(node: Node, wanted: str | None) -> str:
    wanted = wanted and f"/{wanted.strip('/')}"
    deadline = time.monotonic() + SEARCH_S
    while True:
        time.sleep(DISCOVERY_S)
        running = sorted(_launches(node))
        if wanted in running:
            return str(wanted)
        if not wanted and len(running) == 1:
            return running[0]
        if (running and not wanted) or time.monotonic() > deadline:
            break
    if not running:
        raise InputError("no launch is listening; start one with 'drive-stack launch'")
    cause = f"{wanted} is not running" if wanted else "several launches are running"
    raise InputError(f"{cause}; add --to with one of {', '.join(running)}")


def _launches(node: Node) -> set[str]:
    return _namespaces(node, INNER_LOOP) | _namespaces(node, CABIN)


def _namespaces(node: Node, name: str) -> set[str]:
    return {namespace for each, namespace in node.get_node_names_and_namespaces() if each == name}
