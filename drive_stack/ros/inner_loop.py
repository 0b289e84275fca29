"""The `inner_loop` node: a map, scenes and orders in; control, status and the planned path out."""

from __future__ import annotations

import sys
import time

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.errors import InputError
from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Settings
from drive_stack.messages.dialogue import to_order
from drive_stack.messages.driving import control_msg, path_msg, status_msg, to_observation
from drive_stack.messages.roadmap import to_roadmap
from drive_stack.ros import topics
from drive_stack.ros.node import every, read_parameters, run_node
from drive_stack.ros.parameters import INNER_LOOP, Timing
from drive_stack.world.scene import Observation

LATE_PERIODS = 1.5  # A scene that is later than this has been missed.


class InnerLoopNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._settings = read_parameters(node, Settings)
        self._timing = read_parameters(node, Timing)
        self._control = topics.CONTROL.publisher(node)
        self._status = topics.STATUS.publisher(node)
        self._path = topics.PATH.publisher(node)
        self._orders: list[Order] = []
        self._observation: Observation | None = None
        self._observed_at = 0.0  # On the steady clock.
        self._map = topics.MAP.subscribe(node, self._on_map)

    def _on_map(self, message: msg.Map) -> None:
        """Subscribing to scenes only now tells the bridge that this node is ready."""
        node = self._node
        node.destroy_subscription(self._map)
        self._loop = InnerLoop(to_roadmap(message), tuple(message.route), self._settings)
        if self._timing.realtime:
            topics.ORDER.subscribe(node, self._on_order)
            topics.SCENE.subscribe(node, self._on_scene)
            every(node, self._settings.period_s, self._watch)
        else:
            topics.subscribe_with_tick(node, topics.SCENE, self._on_tick)

    def _on_tick(self, scene: msg.Scene, tick: msg.Tick) -> None:
        for order in tick.orders:
            self._on_order(order)
        self._on_scene(scene)

    def _on_order(self, message: msg.Order) -> None:
        try:
            self._orders.append(to_order(message))
        except InputError as error:
            self._node.get_logger().warning(f"dropped an order: {error}")

    def _on_scene(self, message: msg.Scene) -> None:
        try:
            self._observation, self._observed_at = to_observation(message), time.monotonic()
        except ValueError as error:
            self._node.get_logger().warning(f"dropped a scene: {error}", throttle_duration_sec=1)
        else:
            self._step(self._observation)

    def _watch(self) -> None:
        """Without scenes the loop still runs: it coasts, and then makes a controlled stop."""
        silent_s = time.monotonic() - self._observed_at
        if self._observation and silent_s > LATE_PERIODS * self._settings.period_s:
            self._step(self._observation, self._observation.time_s + silent_s)

    def _step(self, observation: Observation, now_s: float | None = None) -> None:
        orders, self._orders = self._orders, []
        began = time.perf_counter()
        decision = self._loop.step(observation, orders, now_s)
        tick_ms = (time.perf_counter() - began) * 1e3
        self._control.publish(control_msg(msg, decision))
        self._status.publish(status_msg(msg, decision.status, tick_ms))
        self._path.publish(path_msg(msg, decision))


def main() -> int:
    return run_node(INNER_LOOP, InnerLoopNode)


if __name__ == "__main__":
    sys.exit(main())
