"""A vehicle's map, scenes and override, as the inner loop and its backstop both take them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from drive_msgs import msg
from rclpy.node import Node
from shapely.errors import ShapelyError
from std_msgs.msg import Bool

from drive_stack.errors import InputError
from drive_stack.inner.senses import STALE_S
from drive_stack.inner.settings import Settings
from drive_stack.messages.cycles import Setup
from drive_stack.messages.driving import to_observation
from drive_stack.messages.fields import check_frame, to_optional, to_rows
from drive_stack.ros import topics
from drive_stack.ros.node import read_parameters, seconds_of
from drive_stack.ros.ticker import Ticker
from drive_stack.ros.vehicle.parameters import Chassis, Operation
from drive_stack.ros.vehicle.priority import claim_priority
from drive_stack.world.scene import Observation

AT_REST_MPS = 0.1
BAD_MAP = (InputError, ValueError, LookupError, ShapelyError)


def read_setup(node: Node) -> tuple[Setup, Chassis, Operation]:
    chassis, operation = read_parameters(node, Chassis), read_parameters(node, Operation)
    settings = read_parameters(node, Settings)
    limit_mps = min(settings.unposted_limit_mps, chassis.max_speed_mps)
    settings = replace(settings, period_s=1 / operation.rate_hz, unposted_limit_mps=limit_mps)
    return Setup(settings, chassis), chassis, operation


def read_scene(message: msg.Scene) -> Observation:
    """Raises ValueError for one that is malformed or in another frame."""
    check_frame(message.header.frame_id)
    return to_observation(message)


def read_fresh_scene(node: Node, message: msg.Scene) -> Observation:
    observation = read_scene(message)
    if abs(age_s := seconds_of(node) - observation.time_s) > STALE_S:
        raise ValueError(
            f"its stamp is {abs(age_s):.1f} s {'behind' if age_s > 0 else 'ahead of'} the clock; "
            "check its source, and use_sim_time"
        )
    return observation


def check_map(message: msg.Map) -> None:
    check_frame(message.header.frame_id)
    if not message.lanes:
        raise ValueError("it has no lanes")
    for lane in message.lanes:
        for line in (lane.centreline, lane.left_edge, lane.right_edge):
            if len(to_rows(line.xy, 2)) < 2 or not np.isfinite(line.xy).all():
                raise ValueError(f"each line of lane {lane.id!r} needs two or more finite points")


def watch_override(node: Node, callback: Callable[[bool], None]) -> None:
    """A reliable subscription misses nothing, but would not hear a best-effort publisher."""

    def on_message(message: Bool) -> None:
        callback(message.data)

    for topic in (topics.OVERRIDE, topics.OVERRIDE.best_effort()):
        topic.subscribe(node, on_message)


class MapDock:
    """Keeps a new map waiting, because loading one takes longer than a moving car can spare."""

    def __init__(self, node: Node, ticker: Ticker, max_speed_mps: float, priority: int) -> None:
        """`priority` is claimed after the first load, which would starve others for seconds."""
        self.waiting: msg.Map | None = None
        self._node, self._ticker, self._max_speed_mps = node, ticker, max_speed_mps
        self._priority = priority
        self._loaded: msg.Map | None = None
        topics.MAP.subscribe(node, self._on_map)

    def load(self, *, commanding: bool) -> bool:
        """Loads the map that waits, if the car is at rest or not ours to drive."""
        status = self._ticker.status
        if self.waiting is None or (commanding and status and status.situation.speed > AT_REST_MPS):
            return False
        message, self.waiting = self.waiting, None
        try:
            check_map(message)
            self._ticker.load(message)
        except BAD_MAP as error:
            self._node.get_logger().error(f"dropped a map: {error}")
            return False
        if self._loaded is None:
            claim_priority(self._node, self._priority)
        self._loaded = message
        return True

    def _on_map(self, message: msg.Map) -> None:
        for lane in message.lanes:
            if (to_optional(lane.speed_limit_mps) or 0.0) > self._max_speed_mps:
                lane.speed_limit_mps = [self._max_speed_mps]
        if self._loaded:
            message.header.stamp = self._loaded.header.stamp  # Its source may only have restarted.
        self.waiting = None if message == self._loaded else message
