"""The ego's movement in the terms that the scores read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drive_stack.world.scenario import FRAME_S
from planners.boxes import Floats, corners, wrap
from planners.vehicle import PACIFICA

CREEPING_MPS = 0.2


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
        return cls(time_s, states[:, :3], _forward(speed), _forward(accel), yaw_rate, yaw_accel)

    @classmethod
    def of_poses(cls, time_s: Floats, poses: Floats, speed: Floats | None = None) -> Motion:
        """The bicycle that would pass through two or more poses of the rear axle."""
        steps_s, moves = _steps_s(time_s), np.diff(poses, axis=0)
        if speed is None:
            ahead_m = moves[:, 0] * np.cos(poses[:-1, 2]) + moves[:, 1] * np.sin(poses[:-1, 2])
            speed = _carried_on(ahead_m / steps_s)
        yaw_rate = _carried_on(wrap(moves[:, 2]) / steps_s)
        accel, yaw_accel = (
            np.pad(np.diff(rate) / steps_s, (1, 0), "edge") for rate in (speed, yaw_rate)
        )
        return cls(time_s, poses, _forward(speed), _forward(accel), yaw_rate, yaw_accel)

    def __len__(self) -> int:
        return len(self.time_s)

    def states(self) -> Floats:
        """Rows of `VehicleState`. A car that barely moves has its wheels straight."""
        speed = self.velocity[:, 0]
        curvature = self.yaw_rate / np.where(np.abs(speed) > CREEPING_MPS, speed, np.inf)
        steer = np.arctan(PACIFICA.wheelbase_m * curvature)
        return np.column_stack([self.pose, speed, self.accel[:, 0], steer])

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
    def nose(self) -> Floats:
        return self.axle + PACIFICA.axle_to_front_m * self.forward

    @cached_property
    def boxes(self) -> Floats:
        size = np.tile([PACIFICA.length_m, PACIFICA.width_m], (len(self), 1))
        return np.column_stack([self.centre, self.heading, size])

    @cached_property
    def corners(self) -> Floats:
        return corners(self.boxes)


def frame_times(frames: int) -> Floats:
    return np.arange(frames, dtype=np.float64) * FRAME_S


def axle_poses(centres: Floats) -> Floats:
    """The rear axle's x, y and heading, from the box centre's."""
    return along(centres, -PACIFICA.axle_to_centre_m)


def along(poses: Floats, distance_m: Floats | float) -> Floats:
    """Poses or boxes moved along their headings. Distances broadcast against the leading axes."""
    heading = poses[..., 2]
    dx, dy = distance_m * np.cos(heading), distance_m * np.sin(heading)
    moved = np.broadcast_to(poses, (*dx.shape, poses.shape[-1])).copy()
    moved[..., 0] += dx
    moved[..., 1] += dy
    return moved


def _forward(values: Floats) -> Floats:
    return np.column_stack([values, np.zeros_like(values)])


def _carried_on(rates: Floats) -> Floats:
    """No step follows the last frame, so its rate continues the trend."""
    return np.pad(rates, (0, 1), "reflect", reflect_type="odd")


def _steps_s(time_s: Floats) -> Floats:
    """The devkit's clock counts whole microseconds."""
    return np.diff(np.round(time_s * 1e6)) / 1e6
