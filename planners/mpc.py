"""One MPC for every mode: a kinematic bicycle in a lane's Frenet frame, with soft constraints.

A solve is one Gauss-Newton step from the reference, condensed into a small dense QP (a real-time
iteration). It keeps nothing between calls, so any number of candidates can be tried in a tick.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import casadi as ca
import numpy as np

from planners.boxes import Floats
from planners.pace import STAGE_S, STAGES
from planners.vehicle import Vehicle

S, D, ANGLE, SPEED, ACCEL, STEER = range(6)
"""Columns of a state. The first three place the rear axle relative to the lane."""

COMFORT_BRAKING_MPS2 = 3.3
MAX_ACCEL_MPS2 = 1.9
COMFORT_JERK_MPS3 = 1.9
SURGE_MPS2 = 2.15  # Speeding up and steering briskly share this much.
COMFORT_LATERAL_MPS2 = 3.8
MAX_JERK_MPS3 = 12.0
MAX_STEER_RATE = 0.7  # rad/s

# Each kind of soft constraint has one slack for each block of stages, and a price for a unit of it.
BLOCKS = 4
TRAFFIC, EDGES, LIMIT, COMFORT = range(4)
SLACK_PRICES = (400.0, 150.0, 60.0, 25.0)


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
        self._start = np.zeros(6)
        self._reference = np.zeros((STAGES + 1, 6))
        self._stages = np.zeros((len(Stage._fields), STAGES + 1))
        self._states = np.zeros((STAGES + 1, 6))
        self._slacks = np.zeros((len(SLACK_PRICES), BLOCKS))
        # The buffer works on the arrays above in place, and does not keep its function alive.
        self._function = _solver(vehicle)
        self._buffer, self._run = self._function.buffer()
        for i, array in enumerate([self._start, self._reference, self._stages]):
            self._buffer.set_arg(i, array.data)  # type: ignore[call-arg]
        for i, array in enumerate([self._states, self._slacks]):
            self._buffer.set_res(i, array.data)  # type: ignore[call-arg]

    def solve(self, start: Floats, reference: Floats, stages: Stage) -> Solution | None:
        """None if the solver fails, or if an input is not finite, on which solvers can hang."""
        self._start[:], self._reference[:], self._stages[:] = start, reference, stages
        if not np.isfinite(self._start.sum() + self._reference.sum() + self._stages.sum()):
            return None
        self._run()
        states = self._states.copy()
        if self._buffer.ret() or not np.isfinite(states.sum()):
            return None
        return Solution(states, float(self._slacks[TRAFFIC].max()))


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


def _offset(x: ca.SX, stage: Stage, reach_m: float) -> ca.SX:
    """The offset of a point ahead of the rear axle, under which the lane has curved away."""
    return ca.SX(x[D] + reach_m * ca.sin(x[ANGLE]) - stage.curvature * reach_m**2 / 2)


@cache
def _solver(vehicle: Vehicle) -> ca.Function:
    start, reference = ca.SX.sym("start", 6), ca.SX.sym("reference", 6, STAGES + 1)
    stages = ca.SX.sym("stages", STAGES + 1, len(Stage._fields))
    inputs = ca.SX.sym("inputs", 2, STAGES)
    slacks = ca.SX.sym("slacks", BLOCKS, len(SLACK_PRICES))
    unknowns = ca.vertcat(ca.vec(inputs), ca.vec(slacks))

    x, u = ca.SX.sym("x", 6), ca.SX.sym("u", 2)

    def tangent(expression: ca.SX, about: ca.SX, state: ca.SX, k: int) -> ca.SX:
        """`expression` of x and u, to first order about a reference state and zero input."""
        both = ca.vertcat(x, u)
        value, slope = ca.substitute(
            [expression, ca.jacobian(expression, both)], [both], [ca.vertcat(about, 0, 0)]
        )
        return value + slope @ ca.vertcat(state - about, inputs[:, k])

    states, residuals, constraints = [start], [], []
    for k in range(STAGES):
        stage, target = Stage(*ca.horzsplit(stages[k + 1, :])), reference[:, k + 1]
        curvature = (Stage(*ca.horzsplit(stages[k, :])).curvature + stage.curvature) / 2
        about = reference[:, k] if k else start
        states.append(tangent(step(vehicle, x, u, curvature), about, states[-1], k))
        residuals.append(tangent(errors(vehicle, x, u, target, stage), target, states[-1], k))
        kinds, excess = zip(*excesses(vehicle, x, u, stage, k + 1), strict=True)
        give = [0 if kind is None else slacks[k * BLOCKS // STAGES, kind] for kind in kinds]
        constraints.append(tangent(ca.vertcat(*excess), target, states[-1], k) - ca.vertcat(*give))

    prices = np.repeat(SLACK_PRICES, BLOCKS)
    residual = ca.vertcat(*residuals, np.sqrt(prices) * ca.vec(slacks))
    constraint = ca.vertcat(*constraints)
    jacobian, rows = ca.jacobian(residual, unknowns), ca.jacobian(constraint, unknowns)
    residual, constraint = ca.substitute(
        [residual, constraint], [unknowns], [ca.SX.zeros(unknowns.shape)]
    )
    gradient = jacobian.T @ residual + np.concatenate([np.zeros(2 * STAGES), prices])
    given = [start, reference, stages]
    terms: list[ca.SX] = [jacobian.T @ jacobian, gradient, rows, -constraint]
    condense = ca.Function("condense", given, terms, {"cse": True})
    expand = ca.Function("expand", [*given, unknowns], [ca.horzcat(*states), slacks])
    return _chain(condense, expand)


def _chain(condense: ca.Function, expand: ca.Function) -> ca.Function:
    """Building the QP, solving it and rolling out its answer, as one call."""
    shapes = {"h": condense.sparsity_out(0), "a": condense.sparsity_out(2)}
    qp = ca.conic("qp", "daqp", shapes, {"error_on_fail": False})
    given = condense.mx_in()
    hessian, gradient, rows, upper = condense(*given)
    rates = np.tile([MAX_JERK_MPS3, MAX_STEER_RATE], STAGES)
    slacks = BLOCKS * len(SLACK_PRICES)
    lowest, highest = np.append(-rates, np.zeros(slacks)), np.append(rates, np.full(slacks, 1e4))
    answer = qp(h=hessian, g=gradient, a=rows, lba=-1e9, uba=upper, lbx=lowest, ubx=highest)["x"]
    # A nested solver's status is out of reach, but a failed one leaves its constraints broken.
    broken = ca.mmax(ca.vertcat(rows @ answer - upper, lowest - answer)) > 1e-3
    return ca.Function("mpc", given, list(expand(*given, ca.if_else(broken, np.nan, 1) * answer)))
