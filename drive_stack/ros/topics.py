"""The topics between the nodes. Names are relative, so each simulation has its own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from drive_msgs import msg
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray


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

    def best_effort(self, depth: int | None = None) -> Topic:
        """For a subscriber that hears a publisher of any QoS, and never holds it up."""
        qos = QoSProfile(depth=depth or self.qos.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        return replace(self, qos=qos)


class Latest:
    """A topic's last message, which is not decoded until it is wanted."""

    def __init__(self, node: Node, topic: Topic) -> None:
        self._type = topic.type
        self._unread: bytes | None = None
        self._message: Any = None
        qos = topic.best_effort(depth=1).qos
        node.create_subscription(topic.type, topic.name, self._keep, qos, raw=True)

    def take(self) -> Any:
        """None if there has been none since the last call."""
        return self._unread and self.peek()

    def peek(self) -> Any:
        if self._unread:
            self._unread, self._message = None, deserialize_message(self._unread, self._type)
        return self._message

    def _keep(self, data: bytes) -> None:
        self._unread = data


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

INSTRUCT = "instruct"  # The action.
SPEECH = Topic("speech", String, QoSProfile(depth=BURST))
PLAN = Topic("plan", String, QoSProfile(depth=BURST))
URGENT = Topic("urgent", String, QoSProfile(depth=BURST))
# An outer loop that wakes from a freeze must not act on what the cabin has given up.
FRESH_INSTRUCTION = replace(INSTRUCTION, qos=QoSProfile(depth=BURST, lifespan=Duration(seconds=3)))

ENGAGE = "engage"  # The service.
OVERRIDE = Topic("override", Bool, QoSProfile(depth=BURST))
ENGAGEMENT = Topic("engagement", msg.Engagement, _latched(1))
# Not latched, so that an actuator that restarts is not given an old command.
VEHICLE_CONTROL = replace(CONTROL, qos=QoSProfile(depth=1))
VEHICLE_PATH = replace(PATH, qos=QoSProfile(depth=1))
SHADOW_CONTROL = replace(VEHICLE_CONTROL, name=f"~/{CONTROL.name}")
SHADOW_PATH = replace(VEHICLE_PATH, name=f"~/{PATH.name}")

DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, QoSProfile(depth=10))
TF = Topic("tf", TFMessage, QoSProfile(depth=10))  # Not /tf, where a vehicle has its own base_link.
MARKERS = Topic("markers", MarkerArray, QoSProfile(depth=1))
LANE_MARKERS = Topic("lane_markers", MarkerArray, _latched(1))


def subscribe_with_tick(node: Node, topic: Topic, callback: Callable[[Any, Any], None]) -> None:
    """For lockstep: calls back with a message and the tick of its time, whichever came first."""
    held: dict[str, Any] = {}

    def hold(name: str, message: Any) -> None:
        held[name] = message
        if len(held) == 2 and held[topic.name].header.stamp == held[TICK.name].header.stamp:
            callback(held.pop(topic.name), held.pop(TICK.name))

    topic.subscribe(node, lambda message: hold(topic.name, message))
    TICK.subscribe(node, lambda message: hold(TICK.name, message))
