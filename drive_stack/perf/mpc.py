"""The MPC's single Gauss-Newton step, beside IPOPT solving the same problem to convergence.

Each drives the nonlinear model through the same manoeuvres, and pays the cost of every stage.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from statistics import fmean, median
from typing import Any, NamedTuple

import casadi as ca
import numpy as np

from drive_stack.inner.course import Shift
from drive_stack.perf.figures import Figure, Trial
from planners import mpc
from planners.boxes import Floats
from planners.pace import STAGE_S, STAGES, TIMES, Lead, Mode, sketch
from planners.vehicle import PACIFICA

STEPS = 50

Solve = Callable[[Floats, Floats, mpc.Stage], Floats]


class Manoeuvre(NamedTuple):
    """A lane change behind a lead that brakes to a crawl."""

    speed: float
    curvature: float
    lead_m: float
    braking_mps2: float


def measure(trial: Trial) -> Iterator[Figure]:
    rng = np.random.default_rng(trial.seed)
    kinds = np.array([[25, 0.0, 50, 2.0], [14, 0.006, 25, 3.0], [7, -0.03, 15, 1.5]])
    manoeuvres = [Manoeuvre(*row) for row in kinds * rng.uniform(0.8, 1.2, kinds.shape)]
    (our_cost, our_ms), (cost, ms) = (_drive(solve, manoeuvres) for solve in (_ours(), _ipopt()))
    # Our solve is much quicker while no constraint binds, so its median alone would flatter it.
    for name, average in ("p50", median), ("mean", fmean):
        yield Figure(f"solve, {name}", average(our_ms), "ms")
        yield Figure(f"IPOPT, warm started, {name}", average(ms), "ms")
        yield Figure("  as long", average(ms) / average(our_ms), "times", at_least=20)
    yield Figure("closed-loop cost above IPOPT's", 100 * (our_cost / cost - 1), "%", at_most=1)


def _drive(solve: Solve, manoeuvres: list[Manoeuvre]) -> tuple[float, list[float]]:
    """The total cost, and the time of each solve."""
    cost, solves_ms = 0.0, []
    for manoeuvre in manoeuvres:
        state = np.array([0, 0, 0, manoeuvre.speed, 0, _steer(manoeuvre)])
        for step in range(STEPS):
            reference, stages = _problem(manoeuvre, state, step * STAGE_S)
            began = time.perf_counter()
            states = solve(state, reference, stages)
            if step:  # The first has no warm start.
                solves_ms.append((time.perf_counter() - began) * 1e3)
            inputs = ca.SX((states[1] - states[0])[mpc.ACCEL :] / STAGE_S)
            after = mpc.step(PACIFICA, ca.SX(state), inputs, ca.SX(manoeuvre.curvature))
            stage = mpc.Stage(*np.array(stages)[:, 1].tolist())
            cost += float(_stage_cost(after, inputs, ca.SX(reference[1]), stage))
            state = ca.evalf(after).full()[:, 0]
    return cost, solves_ms


def _stage_cost(state: ca.SX, inputs: ca.SX, reference: ca.SX, stage: mpc.Stage) -> ca.SX:
    cost = ca.sumsqr(mpc.errors(PACIFICA, state, inputs, reference, stage)) / 2
    for kind, excess in mpc.excesses(PACIFICA, state, inputs, stage, 2):
        if kind is not None:
            cost += _price(kind, ca.fmax(excess, 0))
    return ca.SX(cost)


def _price(kind: int, slack: ca.SX) -> ca.SX:
    return mpc.SLACK_PRICES[kind] * (slack + slack**2 / 2)


def _steer(manoeuvre: Manoeuvre) -> float:
    return float(np.arctan(PACIFICA.wheelbase_m * manoeuvre.curvature))


def _problem(manoeuvre: Manoeuvre, state: Floats, now_s: float) -> tuple[Floats, mpc.Stage]:
    speed, curvature, lead_m, braking = manoeuvre
    times = now_s + TIMES
    braked_s = np.clip(times - 2.0, 0.0, (speed - 2.0) / braking)
    lost_m = braking * braked_s * (times - 2.0 - braked_s / 2)
    limit, always = lead_m + speed * times - lost_m, np.ones(len(TIMES), dtype=bool)
    lead = Lead("a vehicle", limit, speed - braking * braked_s, always, 2.0, headway_s=1.0)
    pace = sketch(state[mpc.S], state[mpc.SPEED], Mode(speed, 1.5, 1.5), lambda s: speed, [lead])
    shift = Shift(0.0, 3.5)
    centre = shift.offsets(pace.s + PACIFICA.axle_to_centre_m - speed, speed)
    offset = shift.offsets(pace.s - speed, speed)
    angle, ones = np.arctan((centre - offset) / PACIFICA.axle_to_centre_m), np.ones(len(TIMES))
    reference = [pace.s, offset, angle, pace.speed, pace.accel, _steer(manoeuvre) * ones]
    stages = mpc.Stage(curvature * ones, centre, limit - 0.5, speed * ones, -0.6 * ones, 4.1 * ones)
    return np.column_stack(reference), stages


def _ours() -> Solve:
    solver = mpc.Mpc(PACIFICA)

    def solve(start: Floats, reference: Floats, stages: mpc.Stage) -> Floats:
        solution = solver.solve(start, reference, stages)
        return solution.states if solution else reference

    return solve


def _ipopt() -> Solve:
    """By multiple shooting, each solve starting from the last."""
    opti: Any = ca.Opti()  # Its symbols work wherever SX does, which the types do not say.
    states, inputs = opti.variable(6, STAGES + 1), opti.variable(2, STAGES)
    slacks = opti.variable(mpc.BLOCKS, len(mpc.SLACK_PRICES))
    given = (
        opti.parameter(6),
        opti.parameter(STAGES + 1, 6),
        opti.parameter(len(mpc.Stage._fields), STAGES + 1),
    )
    start, reference, stages = given
    cost = ca.sum1(ca.vcat([_price(kind, slacks[:, kind]) for kind in range(slacks.shape[1])]))
    opti.subject_to([states[:, 0] == start, ca.vec(slacks) >= 0])
    for k in range(STAGES):
        before, stage = (mpc.Stage(*ca.vertsplit(stages[:, i])) for i in (k, k + 1))
        x, u, limits = states[:, k + 1], inputs[:, k], np.array(mpc.RATE_LIMITS)
        curvature = (before.curvature + stage.curvature) / 2
        opti.subject_to(x == mpc.step(PACIFICA, states[:, k], u, curvature))
        opti.subject_to(opti.bounded(-limits, u, limits))
        cost += ca.sumsqr(mpc.errors(PACIFICA, x, u, reference[k + 1, :], stage)) / 2
        for kind, excess in mpc.excesses(PACIFICA, x, u, stage, k + 1):
            opti.subject_to(excess <= (0 if kind is None else slacks[mpc.block_of(k), kind]))
    opti.minimize(cost)
    options = {"print_level": 0, "sb": "yes", "warm_start_init_point": "yes", "mu_init": 1e-3}
    opti.solver("ipopt", {"expand": True, "print_time": False}, options)
    function = opti.to_function("ipopt", [*given, opti.x, opti.lam_g], [states, opti.x, opti.lam_g])
    last = [0.0, 0.0]

    def solve(start: Floats, reference: Floats, stages: mpc.Stage) -> Floats:
        planned, *last[:] = function(start, reference, np.array(stages), *last)
        return np.asarray(planned.full()).T

    return solve
