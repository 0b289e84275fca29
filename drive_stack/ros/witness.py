"""Publishes what an inner loop takes in and decides, for a recorder in another process."""

from __future__ import annotations

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.inner.interface import Decision
from drive_stack.messages.cycles import Chronicle, Intake, Setup
from drive_stack.ros import topics


class Witness:
    def __init__(self, node: Node) -> None:
        self._starts = topics.START.publisher(node)
        self._cycles = topics.CYCLE.publisher(node)

    def begin(self, setup: Setup, map_: msg.Map) -> None:
        """Call it whenever an `InnerLoop` is built."""
        self._chronicle = Chronicle(msg, setup, map_)
        self._starts.publish(self._chronicle.start)

    def tell(self, intake: Intake, decision: Decision, tick_ms: float) -> None:
        """Call it after each of that loop's steps, once the control has been sent."""
        self._cycles.publish(self._chronicle.cycle(intake, decision, tick_ms))
