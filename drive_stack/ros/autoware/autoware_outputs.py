"""The `autoware_outputs` node: passes on a Trajectory or a Control, and never both.

It hears only the topics on which an engaged vehicle is commanded, so shadow mode sends nothing.
"""

from __future__ import annotations

import math
import sys

from autoware_control_msgs import msg as control_types
from autoware_planning_msgs import msg as planning_types
from drive_msgs import msg
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile

from drive_stack.messages.driving import PATH_COLUMNS, to_control
from drive_stack.messages.fields import to_rows
from drive_stack.ros import topics
from drive_stack.ros.autoware.commands import control_msg, trajectory_msg
from drive_stack.ros.autoware.parameters import OUTPUTS, TRAJECTORY, Adapter
from drive_stack.ros.autoware.poses import Ground
from drive_stack.ros.diagnostics import ERROR, OK, Health, report
from drive_stack.ros.node import read_parameters, run_node
from drive_stack.ros.vehicle.parameters import Chassis

NEWEST = QoSProfile(depth=1)


class OutputsNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        adapter, self._chassis = read_parameters(node, Adapter), read_parameters(node, Chassis)
        self._odometry = topics.Latest(node, topics.Topic(adapter.odometry_topic, Odometry, NEWEST))
        self._ground = Ground()
        self._control: msg.Control | None = None
        self._path: msg.PlannedPath | None = None
        if adapter.output == TRAJECTORY:
            output = topics.Topic(adapter.trajectory_topic, planning_types.Trajectory, NEWEST)
            topics.VEHICLE_PATH.subscribe(node, self._send_trajectory)
        else:
            output = topics.Topic(adapter.control_topic, control_types.Control, NEWEST)
            topics.VEHICLE_PATH.subscribe(node, lambda path: self._pair(self._control, path))
            topics.VEHICLE_CONTROL.subscribe(node, lambda control: self._pair(control, self._path))
        self._topic, self._publisher = output.name, output.publisher(node)
        report(node, self._health)

    def _send_trajectory(self, path: msg.PlannedPath) -> None:
        rows = to_rows(path.points, len(PATH_COLUMNS))
        self._publisher.publish(trajectory_msg(planning_types, rows, self._under(), self._chassis))

    def _pair(self, control: msg.Control | None, path: msg.PlannedPath | None) -> None:
        """Autoware's Control also holds a speed, which is in the path of the same tick."""
        self._control, self._path = control, path
        if control and path and control.header.stamp == path.header.stamp:
            self._control = self._path = None
            rows = to_rows(path.points, len(PATH_COLUMNS))
            command = control_msg(control_types, to_control(control), rows, self._under())
            self._publisher.publish(command)

    def _under(self) -> Ground:
        """The follower ignores a trajectory that holds a NaN, even if that is a stop."""
        if odometry := self._odometry.take():
            ground = Ground.under(odometry.pose.pose)
            self._ground = ground if math.isfinite(sum(ground)) else self._ground
        return self._ground

    def _health(self) -> Health:
        if self._node.count_publishers(self._topic) <= 1:
            return Health(OK, f"publishes {self._topic} while engaged", {})
        rival = f"another node publishes {self._topic} too; stop it before engaging"
        self._node.get_logger().warning(rival, throttle_duration_sec=5)
        return Health(ERROR, rival, {})


def main() -> int:
    return run_node(OUTPUTS, OutputsNode, groups=(Adapter, Chassis))


if __name__ == "__main__":
    sys.exit(main())
