"""One MPC for every mode: a kinematic bicycle in a lane's Frenet frame, with soft constraints.

A solve is one Gauss-Newton step from the reference, condensed into a small dense QP (a real-time
iteration). It keeps nothing between calls, so any number of candidates can be tried in a tick.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import casadi as ca
import numpy as np

from planners.boxes import Floats, Ints
from planners.pace import STAGE_S, STAGES
from planners.qp import InPlace, SoftQp
from planners.vehicle import Vehicle

S, D, ANGLE, SPEED, ACCEL, STEER = range(6)
"""Columns of a state. The first three place the rear axle relative to the lane."""

COMFORT_BRAKING_MPS2 = 3.3
MAX_ACCEL_MPS2 = 1.9
COMFORT_JERK_MPS3 = 1.9
SURGE_MPS2 = 2.15  # Speeding up and steering briskly share this much.
COMFORT_LATERAL_MPS2 = 3.8
RATE_LIMITS = 12.0, 0.7  # On the inputs: jerk in m/s3, and steering rate in rad/s.

# Each kind of soft constraint has one slack for each block of stages, and a price for a unit of it.
BLOCKS = 4
TRAFFIC, EDGES, LIMIT, COMFORT = range(4)
SLACK_PRICES = (400.0, 150.0, 60.0, 25.0)
_MOST_TERMS = 22  # A stage's errors and excesses together.


class Weights(NamedTuple):
    """Each multiplies an error before it is squared."""

    station: float = 0.25
    speed: float = 1.0
    accel: float = 1.0
    jerk: float = 0.45
    offset: float = 2.2
    drift: float = 0.9
    lateral_jerk: float = 0.3
    yaw_accel: float = 3.2
    steer_rate: float = 2.0


class Stage(NamedTuple):
    """What the road asks at each stage. Offsets bound the car's centreline, not its sides."""

    curvature: Any
    centre_offset: Any  # Where the middle of the car should be.
    max_station: Any
    max_speed: Any
    min_offset: Any
    max_offset: Any


@dataclass(frozen=True, eq=False)
class Solution:
    states: Floats  # (STAGES + 1, 6)
    intrusion_m: float  # How far the plan runs past what it should stay behind.


class Mpc:
    def __init__(self, vehicle: Vehicle) -> None:
        function, self._rows, give = _linearization(vehicle)
        self._linearize = InPlace(function)
        self._qp = SoftQp(np.tile(RATE_LIMITS, STAGES), give, np.repeat(SLACK_PRICES, BLOCKS))
        # For each stage: a state, the stage's inputs and 1, as affine functions of all the inputs.
        self._before = np.zeros((STAGES + 1, 9, 2 * STAGES + 1))
        self._before[:-1, 6:8, :-1] = np.eye(2 * STAGES).reshape(STAGES, 2, -1)
        self._before[:, -1, -1] = 1.0
        self._after = self._before[:-1].copy()
        dynamics = self._linearize.outputs[0].reshape(STAGES, 6, 9)
        self._steps = list(zip(dynamics, self._before[:-1], self._before[1:, :6], strict=True))

    def solve(self, start: Floats, reference: Floats, stages: Stage) -> Solution | None:
        """None if the solver fails, or if an input is not finite, on which solvers can hang."""
        dynamics, terms = self._linearize(start, reference, stages)
        if not np.isfinite(dynamics.sum() + terms.sum()):
            return None
        states = self._before[:, :6]
        states[0, :, -1] = start
        for stage, before, after in self._steps:
            stage.dot(before, out=after)
        self._after[:, :6] = states[1:]
        terms = (terms.reshape(STAGES, -1, 9) @ self._after).reshape(-1, 2 * STAGES + 1)
        if answer := self._qp.solve(*(terms.take(rows, axis=0) for rows in self._rows)):
            inputs, slacks = answer
            intrusion_m = slacks.reshape(-1, BLOCKS)[TRAFFIC].max()
            return Solution(states[..., :-1] @ inputs + states[..., -1], float(intrusion_m))
        return None


def step(vehicle: Vehicle, state: ca.SX, inputs: ca.SX, curvature: ca.SX) -> ca.SX:
    """The state one stage on under constant jerk and steering rate, by the midpoint rule."""

    def rate(x: ca.SX) -> ca.SX:
        along = x[SPEED] * ca.cos(x[ANGLE]) / ca.fmax(1 - curvature * x[D], 0.3)
        turning = x[SPEED] * ca.tan(x[STEER]) / vehicle.wheelbase_m - curvature * along
        return ca.vertcat(along, x[SPEED] * ca.sin(x[ANGLE]), turning, x[ACCEL], inputs)

    return state + STAGE_S * rate(state + STAGE_S / 2 * rate(state))


def errors(vehicle: Vehicle, x: ca.SX, inputs: ca.SX, reference: ca.SX, stage: Stage) -> ca.SX:
    """The weighted errors of one stage, whose squares are its cost."""
    w, speed = Weights(), reference[SPEED]
    yaw_accel_per_rate = speed / vehicle.wheelbase_m
    steering = ca.norm_2(
        ca.vertcat(
            w.steer_rate,
            w.yaw_accel * yaw_accel_per_rate,
            w.lateral_jerk * yaw_accel_per_rate * speed,
        )
    )
    return ca.vertcat(
        w.station * (x[S] - reference[S]),
        w.speed * (x[SPEED] - speed),
        w.accel * (x[ACCEL] - reference[ACCEL]),
        w.jerk * inputs[0],
        w.offset * (_offset(x, stage, vehicle.axle_to_centre_m) - stage.centre_offset),
        w.drift * (speed + 2.0) * (x[ANGLE] - reference[ANGLE]),
        steering * inputs[1],
    )


def excesses(
    vehicle: Vehicle, x: ca.SX, inputs: ca.SX, stage: Stage, k: int
) -> list[tuple[int | None, ca.SX]]:
    """Expressions to keep at or below zero, each with the kind of slack that softens it."""
    rows: list[tuple[int | None, ca.SX]] = [
        (TRAFFIC, x[S] - stage.max_station),
        (LIMIT, -x[SPEED]),
        (None, x[ACCEL] - MAX_ACCEL_MPS2),
        (COMFORT, -COMFORT_BRAKING_MPS2 - x[ACCEL]),
    ]
    if k <= STAGES // 4:
        rows += [(COMFORT, 0.3 * (sign * inputs[0] - COMFORT_JERK_MPS3)) for sign in (-1, 1)]
    if k <= STAGES // 2:
        yaw_rate = x[SPEED] * ca.tan(x[STEER]) / vehicle.wheelbase_m
        yaw_accel = x[SPEED] * inputs[1] / vehicle.wheelbase_m
        swing = vehicle.axle_to_centre_m * (yaw_rate**2 + yaw_accel)
        rows.append((COMFORT, 0.3 * (x[ACCEL] + swing - SURGE_MPS2)))
    if k % 2 == 0:  # These change slowly, so every other stage will do.
        front = _offset(x, stage, vehicle.axle_to_front_m)
        lateral = x[SPEED] ** 2 * ca.tan(x[STEER]) / vehicle.wheelbase_m
        rows += [
            (LIMIT, x[SPEED] - stage.max_speed),
            (EDGES, front - stage.max_offset),
            (EDGES, stage.min_offset - front),
            (None, -vehicle.max_brake_mps2 - x[ACCEL]),
        ]
        for sign in (-1, 1):
            rows.append((EDGES, 0.1 * (sign * lateral - COMFORT_LATERAL_MPS2)))
            rows.append((None, sign * x[STEER] - vehicle.max_steer_rad))
    return rows


def block_of(stage: int) -> int:
    return stage * BLOCKS // STAGES


def _offset(x: ca.SX, stage: Stage, reach_m: float) -> ca.SX:
    """The offset of a point ahead of the rear axle, under which the lane has curved away."""
    offset: ca.SX = x[D] + reach_m * ca.sin(x[ANGLE]) - stage.curvature * reach_m**2 / 2
    return offset


@cache
def _linearization(vehicle: Vehicle) -> tuple[ca.Function, tuple[Ints, Ints], Floats]:
    """Each stage's dynamics, errors and excesses, to first order about the reference.

    With them come which of those terms are errors and which excesses, and the slack of each excess.
    """
    start, reference = ca.SX.sym("start", 6), ca.SX.sym("reference", 6, STAGES + 1)
    stages = ca.SX.sym("stages", STAGES + 1, len(Stage._fields))
    x, u = ca.SX.sym("x", 6), ca.SX.sym("u", 2)

    def tangent(expression: ca.SX, about: ca.SX) -> ca.SX:
        """A column for each row of `expression`: its coefficients of x, u and 1."""
        both, at = ca.vertcat(x, u), ca.vertcat(about, 0, 0)
        value, slope = ca.substitute([expression, ca.jacobian(expression, both)], [both], [at])
        return ca.SX(ca.densify(ca.horzcat(slope, value - slope @ at).T))

    dynamics, terms, give = [], [], []
    error_rows, excess_rows = list[int](), list[int]()
    for k in range(STAGES):
        stage, target = Stage(*ca.horzsplit(stages[k + 1, :])), reference[:, k + 1]
        curvature = (Stage(*ca.horzsplit(stages[k, :])).curvature + stage.curvature) / 2
        dynamics.append(tangent(step(vehicle, x, u, curvature), reference[:, k] if k else start))
        error = errors(vehicle, x, u, target, stage)
        kinds, excess = zip(*excesses(vehicle, x, u, stage, k + 1), strict=True)
        padding = ca.SX(_MOST_TERMS - error.numel() - len(excess), 1)
        terms.append(tangent(ca.vertcat(error, *excess, padding), target))
        rows = iter(range(k * _MOST_TERMS, (k + 1) * _MOST_TERMS))
        error_rows += islice(rows, error.numel())
        excess_rows += islice(rows, len(excess))
        give += [-1 if kind is None else kind * BLOCKS + block_of(k) for kind in kinds]
    outputs = [ca.horzcat(*dynamics), ca.horzcat(*terms)]
    function = ca.Function("linearize", [start, reference, stages], outputs, {"cse": True})
    softened = np.equal.outer(give, range(BLOCKS * len(SLACK_PRICES))).astype(float)
    return function, (np.array(error_rows), np.array(excess_rows)), softened
