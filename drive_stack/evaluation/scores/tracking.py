"""nuPlan's LQR tracker and bicycle, which turn planned poses into the motion that is scored.

They differ from the car in `planners` on purpose: this one can reverse, has no limit on its
acceleration, and ignores how far it lags behind the plan.
"""

from __future__ import annotations

import math

import numpy as np

from drive_stack.world.scenario import FRAME_S
from planners.boxes import Floats, wrap
from planners.vehicle import PACIFICA, Control, VehicleState

HORIZON = 10  # Frames for which each command is taken to hold.
SPEED_GAIN = 10 / 11  # The LQR's answer for Q = 10 and R = 1 over one second.
LATERAL_WEIGHTS = np.array([1.0, 10.0, 0.0])  # Offset, heading error, steering angle; R = 1.
STOPPING_MPS, STOPPING_GAIN = 0.2, 0.5
JERK_PENALTY, CURVATURE_RATE_PENALTY, CURVATURE_PENALTY = 1e-4, 1e-2, 1e-10
MAX_STEER_RAD = math.pi / 3


class Tracker:
    """Follows rear-axle poses that are 0.1 s apart, reading speed and curvature from them."""

    def __init__(self, poses: Floats) -> None:
        self._poses = poses
        moves, heading = np.diff(poses, axis=0), poses[:-1, 2]
        # Turns a first value and its rates of change into a value for each step.
        integrate = np.tri(len(moves)) * FRAME_S
        integrate[:, 0] = 1.0
        ahead_m = moves[:, 0] * np.cos(heading) + moves[:, 1] * np.sin(heading)
        jerk = np.diff(np.eye(len(moves))[1:], axis=0)
        self._speed = integrate @ _fit(integrate * FRAME_S, ahead_m, JERK_PENALTY * jerk.T @ jerk)
        penalties = np.diag([CURVATURE_PENALTY] + [CURVATURE_RATE_PENALTY] * (len(moves) - 1))
        turning = integrate * self._speed[:, None] * FRAME_S
        self._curvature = integrate @ _fit(turning, wrap(moves[:, 2]), penalties)

    def follow(self, start: VehicleState) -> Floats:
        """A row of `VehicleState` for each pose, with no replanning."""
        states = [start]
        for index in range(len(self._poses) - 1):
            states.append(self.step(states[-1], index))
        return np.array(states)

    def step(self, state: VehicleState, index: int, step_s: float = FRAME_S) -> VehicleState:
        """The state that follows one which should be at the pose with this index."""
        ahead = np.minimum(index + np.arange(HORIZON + 1), len(self._speed) - 1)
        wanted_mps = float(self._speed[ahead[-1]])
        if max(wanted_mps, state.speed) <= STOPPING_MPS:
            return _bicycle(state, STOPPING_GAIN * (wanted_mps - state.speed), 0.0, step_s)
        accel = SPEED_GAIN * (wanted_mps - state.speed)

        x, y, heading = self._poses[index]
        offset_m = (state.y - y) * math.cos(heading) - (state.x - x) * math.sin(heading)
        error = np.array([offset_m, math.remainder(state.heading - heading, math.tau), state.steer])
        response = np.zeros(3)  # Of the error, to a steering rate of 1.
        for step, curvature in enumerate(self._curvature[ahead[:-1]]):
            travel_m = (state.speed + accel * step * FRAME_S) * FRAME_S
            dynamics = np.eye(3) + np.diag([travel_m, travel_m / PACIFICA.wheelbase_m], 1)
            error = dynamics @ error - [0.0, travel_m * curvature, 0.0]
            response = dynamics @ response + [0.0, 0.0, FRAME_S]
        error[1:] = wrap(error[1:])
        weighted = LATERAL_WEIGHTS * response
        return _bicycle(state, accel, float(-weighted @ error / (weighted @ response + 1)), step_s)


def _fit(model: Floats, observed: Floats, penalty: Floats) -> Floats:
    return np.asarray(np.linalg.pinv(model.T @ model + penalty) @ model.T @ observed)


def _bicycle(state: VehicleState, accel: float, steer_rate: float, dt: float) -> VehicleState:
    accel = state.accel + (accel - state.accel) * dt / (dt + PACIFICA.accel_lag_s)
    steer = state.steer + steer_rate * dt * dt / (dt + PACIFICA.steer_lag_s)
    coasted = PACIFICA.advance(state, Control(state.accel, state.steer), dt)
    steer = min(max(steer, -MAX_STEER_RAD), MAX_STEER_RAD)
    return coasted._replace(speed=state.speed + accel * dt, accel=accel, steer=steer)
