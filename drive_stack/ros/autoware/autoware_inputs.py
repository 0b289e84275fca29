"""The `autoware_inputs` node: Autoware's topics in; a vehicle's map, scenes and override out."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable

from autoware_perception_msgs.msg import PredictedObjects, TrafficLightGroupArray
from autoware_planning_msgs.msg import LaneletRoute
from autoware_vehicle_msgs.msg import ControlModeReport, SteeringReport
from drive_msgs import msg
from geometry_msgs.msg import AccelWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Bool

from drive_stack.inner.senses import STALE_S
from drive_stack.messages.driving import scene_msg
from drive_stack.messages.fields import Message
from drive_stack.messages.roadmap import map_msg
from drive_stack.ros import topics
from drive_stack.ros.autoware.description import read_map
from drive_stack.ros.autoware.lights import Lights
from drive_stack.ros.autoware.parameters import INPUTS, Adapter
from drive_stack.ros.autoware.route import to_route
from drive_stack.ros.autoware.scenes import Scenes
from drive_stack.ros.diagnostics import ERROR, OK, Health, report
from drive_stack.ros.node import every, read_parameters, run_node
from drive_stack.ros.vehicle.parameters import Chassis, Operation
from drive_stack.world.scene import Light

REMIND_S = 5.0


class InputsNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._adapter = adapter = read_parameters(node, Adapter)
        self._chassis = read_parameters(node, Chassis)
        lanelet_map = read_map(adapter)
        self._roadmap = lanelet_map.roadmap
        lights = Lights(lanelet_map, Light[adapter.unseen_light.upper()])
        self._scenes = scenes = Scenes(lights, 1 / read_parameters(node, Operation).rate_hz)
        self._routed = False
        self._located_at = 0.0  # On the steady clock.
        self._refused: dict[str, str] = {}  # Why each topic's latest message was dropped.

        self._map = topics.MAP.publisher(node)
        self._scene = topics.SCENE.publisher(node)
        self._override = topics.OVERRIDE.publisher(node)
        self._listen(adapter.route_topic, LaneletRoute, self._on_route, topics.MAP.qos)
        self._listen(adapter.objects_topic, PredictedObjects, scenes.on_objects, raw=True)
        self._listen(adapter.lights_topic, TrafficLightGroupArray, lights.update)
        self._listen(adapter.acceleration_topic, AccelWithCovarianceStamped, scenes.on_acceleration)
        self._listen(adapter.steering_topic, SteeringReport, scenes.on_steering)
        self._listen(adapter.mode_topic, ControlModeReport, self._on_mode, topics.OVERRIDE.qos)
        self._listen(adapter.odometry_topic, Odometry, self._on_odometry)
        report(node, self._health)
        every(node, REMIND_S, self._remind)

    def _listen(
        self,
        name: str,
        kind: type,
        callback: Callable[[Message], None],
        qos: QoSProfile | int = 1,
        *,
        raw: bool = False,
    ) -> None:
        def receive(message: Message) -> None:
            try:
                callback(message)
                self._refused.pop(name, None)
            except ValueError as error:
                self._refused[name] = f"dropped {name}: {error}"

        self._node.create_subscription(kind, name, receive, qos, raw=raw)

    def _on_route(self, route: LaneletRoute) -> None:
        self._routed = False  # If this one is refused, the car must not keep to the last.
        self._map.publish(map_msg(msg, *to_route(route, self._roadmap, self._chassis)))
        self._routed = True

    def _on_mode(self, mode: ControlModeReport) -> None:
        self._scenes.on_mode(mode)
        self._override.publish(Bool(data=self._scenes.overridden))

    def _on_odometry(self, odometry: Odometry) -> None:
        scene, self._located_at = self._scenes.on_odometry(odometry), time.monotonic()
        if scene and self._routed:
            self._scene.publish(scene_msg(msg, scene))

    def _troubles(self) -> str:
        lost = time.monotonic() - self._located_at > STALE_S
        missing = ["odometry"] if lost else self._scenes.missing
        names = [*missing, *([] if self._routed else ["route"])]
        awaited = [getattr(self._adapter, f"{name}_topic") for name in names]
        return "; ".join(self._refused.get(name, f"waiting for {name}") for name in awaited)

    def _health(self) -> Health:
        troubles = self._troubles()
        return Health(ERROR if troubles else OK, troubles or "running", {})

    def _remind(self) -> None:
        if troubles := self._troubles():
            self._node.get_logger().warning(troubles)


def main() -> int:
    return run_node(INPUTS, InputsNode, groups=(Adapter, Chassis, Operation))


if __name__ == "__main__":
    sys.exit(main())
