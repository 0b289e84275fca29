"""The bridge's watch on the two loops: are they ready, and are they still there?"""

from __future__ import annotations

from rclpy.node import Node
from rclpy.subscription import Subscription

from drive_stack.ros import topics
from drive_stack.ros.parameters import INNER_LOOP, OUTER_LOOP, Timing


class Attendance:
    """Counts time by the calls that it gets, so that a suspended computer does not use it up."""

    def __init__(self, node: Node, outputs: Subscription, timing: Timing) -> None:
        self._node, self._outputs, self._timing = node, outputs, timing
        self._waited_s = 0.0

    @property
    def outer_present(self) -> bool:
        return bool(self._outputs.get_publisher_count())

    def ready(self, elapsed_s: float) -> bool:
        """A loop subscribes once it is ready. An outer loop that is there may load for any time."""
        if not topics.SCENE.reaches(self._node, INNER_LOOP):
            self.wait_for(INNER_LOOP, elapsed_s)
            return False
        if not self.outer_present:
            self.wait_for(OUTER_LOOP, elapsed_s)
            return False
        self.satisfied()
        topic = topics.INSTRUCTION if self._timing.realtime else topics.TICK
        return topic.reaches(self._node, OUTER_LOOP)

    def wait_for(self, name: str, elapsed_s: float) -> None:
        self._waited_s += elapsed_s
        if self._waited_s > (patience_s := self._timing.patience_s):
            raise SystemExit(
                f"drive-stack: {name} has not answered for {patience_s:g} s; "
                "if it is only slow, raise patience_s"
            )

    def satisfied(self) -> None:
        self._waited_s = 0.0
