"""Each node's word on its own health, once a second."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from drive_stack.ros import topics
from drive_stack.ros.node import every

PERIOD_S = 1.0
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Health(NamedTuple):
    level: bytes
    message: str
    values: Mapping[str, object]


def report(node: Node, examine: Callable[[], Health]) -> None:
    publisher = topics.DIAGNOSTICS.publisher(node)

    def publish() -> None:
        level, message, values = examine()
        status = DiagnosticStatus(
            level=level,
            name=f"drive_stack: {node.get_name()}",
            message=message,
            hardware_id=node.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(array)

    every(node, PERIOD_S, publish)
