"""Follows a trajectory: feed-forward through the actuators' lags, and LQR feedback on the error."""

from __future__ import annotations

import math
from functools import cache

import numpy as np
from scipy.linalg import solve_discrete_are

from planners.boxes import Floats
from planners.vehicle import Control, Vehicle, VehicleState

TIME, X, Y, HEADING, SPEED, ACCEL, STEER = range(7)
"""Columns of a trajectory: a time, then the fields of `VehicleState`."""

SCHEDULED_SPEEDS = np.array([0.5, 2.0, 4.0, 7.0, 11.0, 16.0, 22.0, 30.0, 40.0])
STANDSTILL_MPS, CREEP_MPS = 0.08, 0.4
HOLD_MPS2 = -0.6


class Tracker:
    def __init__(self, vehicle: Vehicle, period_s: float) -> None:
        self._vehicle, self._period_s = vehicle, period_s
        self._along, self._across = _gains(vehicle, period_s)

    def control(self, state: VehicleState, trajectory: Floats, time_s: float) -> Control:
        vehicle, period = self._vehicle, self._period_s
        now, soon = _at(trajectory, time_s), _at(trajectory, time_s + period)
        cos, sin = math.cos(now.heading), math.sin(now.heading)
        offset = (state.y - now.y) * cos - (state.x - now.x) * sin
        angle = math.remainder(state.heading - now.heading, math.tau)

        accel = soon.accel + vehicle.accel_lag_s * (soon.accel - now.accel) / period
        accel -= float(self._along @ (state.speed - now.speed, state.accel - now.accel))
        if state.speed < CREEP_MPS and _at(trajectory, time_s + 1.0).speed < STANDSTILL_MPS:
            accel = min(accel, HOLD_MPS2)

        gain = self._across[np.abs(SCHEDULED_SPEEDS - state.speed).argmin()]
        rate = (soon.steer - now.steer) / period
        rate -= float(gain @ (offset, angle, state.steer - now.steer))
        steer = state.steer + rate * (period + vehicle.steer_lag_s)
        limit = vehicle.max_steer_rad
        return Control(max(accel, -vehicle.max_brake_mps2), min(max(steer, -limit), limit))


def _at(trajectory: Floats, time_s: float) -> VehicleState:
    times = trajectory[:, TIME]
    i = min(max(int(times.searchsorted(time_s, "right")), 1), len(times) - 1)
    share = min(max((time_s - times[i - 1]) / (times[i] - times[i - 1]), 0.0), 1.0)
    before, after = trajectory[i - 1, X:], trajectory[i, X:]
    return VehicleState(*(before + share * (after - before)).tolist())


@cache
def _gains(vehicle: Vehicle, dt: float) -> tuple[Floats, Floats]:
    """Gains on (speed, acceleration) errors, and by speed on (offset, angle, steering) errors."""
    lag = dt / (dt + vehicle.accel_lag_s)
    along = _lqr([[1, dt * (1 - lag)], [0, 1 - lag]], [dt * lag, lag], [2.0, 0.2], 1.0)
    across = [
        _lqr(
            [[1, v * dt, 0], [0, 1, v * dt / vehicle.wheelbase_m], [0, 0, 1]],
            [0, 0, dt],
            [1.0, 10.0, 0.0],
            1.0 + (v**2 / vehicle.wheelbase_m / 4) ** 2,  # Steering rate is priced as lateral jerk.
        )
        for v in SCHEDULED_SPEEDS
    ]
    return along, np.array(across)


def _lqr(dynamics: list[list[float]], input_: list[float], q: list[float], r: float) -> Floats:
    a, b = np.array(dynamics), np.array(input_)[:, None]
    cost = solve_discrete_are(a, b, np.diag(q), np.array([[r]]))
    return np.asarray((b.T @ cost @ a)[0] / (r + (b.T @ cost @ b).item()))
