"""The six signals that nuPlan bounds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.scores.motion import Motion
from drive_stack.evaluation.scores.smoothing import savgol
from planners.boxes import Bools, Floats
from planners.vehicle import PACIFICA

ACCEL_WINDOW, JERK_WINDOW, YAW_WINDOW = 8, 15, 5
BOUNDS = {
    "lon_accel": (-4.05, 2.40),
    "lat_accel": (-4.89, 4.89),
    "lon_jerk": (-4.13, 4.13),
    "jerk": (-8.37, 8.37),
    "yaw_rate": (-0.95, 0.95),
    "yaw_accel": (-1.93, 1.93),
}


class Comfort(NamedTuple):
    """Smoothed signals by frame. `jerk` is the rate of change of the acceleration's norm."""

    lon_accel: Floats
    lat_accel: Floats
    lon_jerk: Floats
    jerk: Floats
    yaw_rate: Floats
    yaw_accel: Floats

    def within_bounds(self) -> Bools:
        signals = np.column_stack(self)
        low, high = np.array([BOUNDS[name] for name in self._fields]).T
        return np.asarray(((low < signals) & (signals < high)).all(axis=1))


def comfort_signals(motion: Motion) -> Comfort:
    step_s, heading = motion.step_s, np.unwrap(motion.heading)
    lon_accel = savgol(centre_accel(motion), ACCEL_WINDOW, 2)
    norm = savgol(np.linalg.norm(motion.accel, axis=1), ACCEL_WINDOW, 2)
    return Comfort(
        lon_accel=lon_accel,
        lat_accel=savgol(motion.accel[:, 1], ACCEL_WINDOW, 2),
        lon_jerk=savgol(lon_accel, JERK_WINDOW, 2, 1, step_s),
        jerk=savgol(norm, JERK_WINDOW, 2, 1, step_s),
        yaw_rate=savgol(heading, YAW_WINDOW, 2, 1, step_s),
        yaw_accel=savgol(heading, YAW_WINDOW, 3, 2, step_s),
    )


def centre_accel(motion: Motion) -> Floats:
    """The devkit's forward acceleration of the box centre, which is not rigid-body physics."""
    return motion.accel[:, 0] + PACIFICA.axle_to_centre_m * (motion.yaw_rate**2 + motion.yaw_accel)
