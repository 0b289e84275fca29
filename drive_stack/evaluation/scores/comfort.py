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
    """As the devkit filters them, and NAVSIM from its second version."""
    # The devkit's shift to the box centre, which is not rigid-body physics.
    turning = PACIFICA.axle_to_centre_m * (motion.yaw_rate**2 + motion.yaw_accel)
    return _signals(motion, motion.accel[:, 0] + turning, ACCEL_WINDOW, JERK_WINDOW)


def whole_plan_signals(motion: Motion) -> Comfort:
    """As NAVSIM's first version filters them: at the rear axle, with one fit to the whole plan."""
    return _signals(motion, motion.accel[:, 0], len(motion), len(motion))


def accel_norm(motion: Motion) -> Floats:
    return savgol(np.linalg.norm(motion.accel, axis=1), ACCEL_WINDOW, 2)


def _signals(motion: Motion, forward: Floats, accel_window: int, jerk_window: int) -> Comfort:
    step_s, heading = motion.step_s, np.unwrap(motion.heading)
    return Comfort(
        lon_accel=savgol(forward, accel_window, 2),
        lat_accel=savgol(motion.accel[:, 1], accel_window, 2),
        lon_jerk=savgol(savgol(forward, ACCEL_WINDOW, 2), jerk_window, 2, 1, step_s),
        jerk=savgol(accel_norm(motion), jerk_window, 2, 1, step_s),
        yaw_rate=savgol(heading, YAW_WINDOW, 2, 1, step_s),
        yaw_accel=savgol(heading, YAW_WINDOW, 3, 2, step_s),
    )
