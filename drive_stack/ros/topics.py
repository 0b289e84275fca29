"""The topics between the nodes. Names are relative, so each simulation has its own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from drive_msgs import msg
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock


@dataclass(frozen=True)
class Topic:
    name: str
    type: Any
    qos: QoSProfile

    def publisher(self, node: Node) -> Publisher:
        return node.create_publisher(self.type, self.name, self.qos)

    def subscribe(self, node: Node, callback: Callable[[Any], None]) -> Subscription:
        return node.create_subscription(self.type, self.name, callback, self.qos)

    def reaches(self, node: Node, subscriber: str) -> bool:
        """Whether the named node listens. A count would take `ros2 topic echo` for it."""
        endpoints = node.get_subscriptions_info_by_topic(node.resolve_topic_name(self.name))
        return any(endpoint.node_name == subscriber for endpoint in endpoints)


def _latched(depth: int, **policies: Any) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL, **policies)


# All are reliable. What the loops publish is latched, so that none is lost while nodes find each
# other. What they take from outside is not, so that any publisher will do.
BURST = 64
MAP = Topic("map", msg.Map, _latched(1))
CLOCK = Topic("/clock", Clock, QoSProfile(depth=1))
SCENE = Topic("scene", msg.Scene, QoSProfile(depth=1))
INSTRUCTION = Topic("instruction", msg.Instruction, QoSProfile(depth=BURST))
TICK = Topic("tick", msg.Tick, _latched(1))
CONTROL = Topic("control", msg.Control, _latched(1))
PATH = Topic("planned_path", msg.PlannedPath, _latched(1))
STATUS = Topic("status", msg.Status, _latched(BURST))
# An order expires, so that an inner loop that restarts does not carry out an old one.
ORDER = Topic("order", msg.Order, _latched(BURST, lifespan=Duration(seconds=2)))
REPLY = Topic("reply", msg.Reply, _latched(BURST))
OUTPUT = Topic("output", msg.Output, _latched(BURST))
# For a recorder, which may start some seconds late.
START = Topic("start", msg.Start, _latched(2))
CYCLE = Topic("cycle", msg.Cycle, _latched(4 * BURST))
CALL = Topic("call", msg.Call, _latched(BURST))


def subscribe_with_tick(node: Node, topic: Topic, callback: Callable[[Any, Any], None]) -> None:
    """For lockstep: calls back with a message and the tick of its time, whichever came first."""
    held: dict[str, Any] = {}

    def hold(name: str, message: Any) -> None:
        held[name] = message
        if len(held) == 2 and held[topic.name].header.stamp == held[TICK.name].header.stamp:
            callback(held.pop(topic.name), held.pop(TICK.name))

    topic.subscribe(node, lambda message: hold(topic.name, message))
    TICK.subscribe(node, lambda message: hold(TICK.name, message))
