"""Commands for a vehicle's actuators, and the path for its own tracker."""

from __future__ import annotations

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.inner.interface import Decision
from drive_stack.messages.driving import control_msg, path_msg
from drive_stack.ros import topics


class Commands:
    def __init__(self, node: Node, max_accel_mps2: float) -> None:
        self._max_accel_mps2 = max_accel_mps2
        self._public = topics.VEHICLE_CONTROL.publisher(node), topics.VEHICLE_PATH.publisher(node)
        self._private = topics.SHADOW_CONTROL.publisher(node), topics.SHADOW_PATH.publisher(node)

    def publish(self, decision: Decision, *, engaged: bool) -> None:
        control, path = control_msg(msg, decision), path_msg(msg, decision)
        control.accel = min(control.accel, self._max_accel_mps2)
        for controls, paths in (self._public, self._private) if engaged else (self._private,):
            controls.publish(control)
            if path.points:
                paths.publish(path)
