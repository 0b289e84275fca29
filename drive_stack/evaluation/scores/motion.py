"""The ego's movement in the terms that the scores read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drive_stack.world.scenario import FRAME_S
from planners.boxes import Floats, corners
from planners.vehicle import PACIFICA


@dataclass(frozen=True, eq=False)
class Motion:
    """The rear axle by frame. Velocity and acceleration are (forward, left) in the body frame."""

    time_s: Floats
    pose: Floats  # x, y, heading
    velocity: Floats
    accel: Floats
    yaw_rate: Floats
    yaw_accel: Floats

    @classmethod
    def of_bicycle(cls, time_s: Floats, states: Floats) -> Motion:
        """From rows of `VehicleState`. As in the devkit's bicycle, nothing acts sideways."""
        speed, accel, steer = states[:, 3:].T
        yaw_rate = speed * np.tan(steer) / PACIFICA.wheelbase_m
        yaw_accel = np.concatenate([[0.0], np.diff(yaw_rate) / _steps_s(time_s)])
        forward = np.array([1.0, 0.0])
        velocity, accel = np.outer(speed, forward), np.outer(accel, forward)
        return cls(time_s, states[:, :3], velocity, accel, yaw_rate, yaw_accel)

    def __len__(self) -> int:
        return len(self.time_s)

    @cached_property
    def step_s(self) -> float:
        """The mean time between frames."""
        return round(float(_steps_s(self.time_s).mean()), 12) if len(self) > 1 else FRAME_S

    @cached_property
    def speed(self) -> Floats:
        """Positive in reverse too."""
        return np.hypot(self.velocity[:, 0], self.velocity[:, 1])

    @property
    def axle(self) -> Floats:
        return self.pose[:, :2]

    @property
    def heading(self) -> Floats:
        return self.pose[:, 2]

    @cached_property
    def forward(self) -> Floats:
        return np.column_stack([np.cos(self.heading), np.sin(self.heading)])

    @cached_property
    def centre(self) -> Floats:
        return self.axle + PACIFICA.axle_to_centre_m * self.forward

    @cached_property
    def boxes(self) -> Floats:
        size = np.tile([PACIFICA.length_m, PACIFICA.width_m], (len(self), 1))
        return np.column_stack([self.centre, self.heading, size])

    @cached_property
    def corners(self) -> Floats:
        return corners(self.boxes)


def _steps_s(time_s: Floats) -> Floats:
    """The devkit's clock counts whole microseconds."""
    return np.diff(np.round(time_s * 1e6)) / 1e6
