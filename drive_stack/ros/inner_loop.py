"""The `inner_loop` node of a simulation: a map, scenes and orders in; control and status out."""

from __future__ import annotations

import sys

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.inner.interface import Decision
from drive_stack.inner.settings import Settings
from drive_stack.messages.cycles import Intake, Setup
from drive_stack.messages.driving import control_msg, path_msg, status_msg
from drive_stack.ros import topics
from drive_stack.ros.diagnostics import report
from drive_stack.ros.node import read_parameters, run_node
from drive_stack.ros.parameters import INNER_LOOP, Timing
from drive_stack.ros.ticker import Ticker
from drive_stack.ros.witness import Witness


class InnerLoopNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        setup = Setup(read_parameters(node, Settings))
        self._timing = read_parameters(node, Timing)
        self._control = topics.CONTROL.publisher(node)
        self._status = topics.STATUS.publisher(node)
        self._path = topics.PATH.publisher(node)
        self._ticker = Ticker(node, setup, self._publish, witness=Witness(node))
        self._map = topics.MAP.subscribe(node, self._on_map)
        report(node, self._ticker.health)

    def _on_map(self, message: msg.Map) -> None:
        """Subscribing to scenes only now tells the bridge that this node is ready."""
        node = self._node
        node.destroy_subscription(self._map)
        self._ticker.load(message)
        if self._timing.realtime:
            self._ticker.listen()
            topics.SCENE.subscribe(node, self._ticker.on_scene)
        else:
            topics.subscribe_with_tick(node, topics.SCENE, self._on_tick)

    def _on_tick(self, scene: msg.Scene, tick: msg.Tick) -> None:
        for order in tick.orders:
            self._ticker.on_order(order)
        self._ticker.on_scene(scene)

    def _publish(self, _: Intake, decision: Decision, tick_ms: float) -> None:
        self._control.publish(control_msg(msg, decision))
        self._status.publish(status_msg(msg, decision.status, tick_ms))
        self._path.publish(path_msg(msg, decision))


def main() -> int:
    return run_node(INNER_LOOP, InnerLoopNode)


if __name__ == "__main__":
    sys.exit(main())
