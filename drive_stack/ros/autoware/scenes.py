"""Gathers Autoware's topics, which each come at their own rate, into the inner loop's scenes."""

from __future__ import annotations

import math

from drive_stack.inner.senses import STALE_S
from drive_stack.messages.fields import Message, check_frame, to_seconds
from drive_stack.ros.autoware.lights import Lights
from drive_stack.ros.autoware.objects import Sighting, to_sighting
from drive_stack.ros.autoware.poses import heading_of
from drive_stack.world.scene import Agents, Observation
from planners.vehicle import VehicleState

CAR_FRAME = "base_link"
AUTONOMOUS = 1
OVERRIDE_S = 1.0
EARLY = 0.25  # The share of a period by which odometry may be early and still make a scene.


class Scenes:
    """Odometry makes a scene. With any other input missing none is made, and so the car stops."""

    def __init__(self, lights: Lights, period_s: float) -> None:
        self.missing: list[str] = []  # The inputs that were too old for the latest odometry.
        self._lights, self._period_s = lights, period_s
        self._sighting = Sighting(-math.inf, Agents())
        self._accel = self._steer = 0.0
        self._mode = 0
        self._accel_s = self._steer_s = self._mode_s = self._autonomous_s = -math.inf
        self._made_s = self._due_s = -math.inf

    @property
    def overridden(self) -> bool:
        """Whether the vehicle has just left autonomous mode.

        Being out of it is no override, since Autoware wants commands before it lets a car enter.
        """
        return self._mode != AUTONOMOUS and abs(self._mode_s - self._autonomous_s) < OVERRIDE_S

    def on_objects(self, serialized: bytes) -> None:
        self._sighting = to_sighting(serialized)

    def on_acceleration(self, message: Message) -> None:
        self._accel, self._accel_s = message.accel.accel.linear.x, to_seconds(message.header.stamp)

    def on_steering(self, report: Message) -> None:
        self._steer, self._steer_s = report.steering_tire_angle, to_seconds(report.stamp)

    def on_mode(self, report: Message) -> None:
        time_s = to_seconds(report.stamp)
        if self._mode == AUTONOMOUS:  # It was until now, however long ago it last said so.
            self._autonomous_s = time_s
        self._mode, self._mode_s = report.mode, time_s

    def on_odometry(self, odometry: Message) -> Observation | None:
        check_frame(odometry.header.frame_id)
        check_frame(odometry.child_frame_id, CAR_FRAME)
        time_s = to_seconds(odometry.header.stamp)
        stamps = {
            "objects": self._sighting.time_s,
            "acceleration": self._accel_s,
            "steering": self._steer_s,
            "mode": self._mode_s,
        }
        self.missing = [name for name, then_s in stamps.items() if abs(time_s - then_s) > STALE_S]
        if self.missing or not self._take_turn(time_s):
            return None
        at, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        heading, speed = heading_of(q.x, q.y, q.z, q.w), odometry.twist.twist.linear.x
        ego = VehicleState(at.x, at.y, heading, speed, self._accel, self._steer)
        lights = self._lights.near(at.x, at.y, time_s)
        return Observation(time_s, ego, self._sighting.at(time_s), lights)

    def _take_turn(self, time_s: float) -> bool:
        """Thins odometry out to one a period on average. A clock that jumps starts it afresh."""
        if self._made_s <= time_s < self._due_s - EARLY * self._period_s:
            return False
        on_time = abs(time_s - self._due_s) < self._period_s
        self._made_s, self._due_s = time_s, (self._due_s if on_time else time_s) + self._period_s
        return True
