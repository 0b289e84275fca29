"""The two ends of the scale: an agent that only follows its priors, and our own planner."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from drive_stack.errors import InputError
from drive_stack.inner.driver import CONTROLLED_STOP
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.stopping import stop_trajectory
from drive_stack.probes.answer import format_answer
from drive_stack.probes.decision import decision_of
from drive_stack.probes.moment import HISTORY_S, PLAN_S, VY, relative_motion
from drive_stack.probes.perturbations import MOVING_MPS
from drive_stack.probes.query import Priors, Query
from drive_stack.probes.reasoning import reason
from planners import lqr
from planners.boxes import Floats
from planners.vehicle import PACIFICA, VehicleState

DECIMALS = 3  # The smallest offset of the sweep moves a slow car's plan by centimetres.


class Extrapolator:
    """Keeps the velocity that it is told, and the sideways acceleration of its history."""

    def answer(self, query: Query) -> str:
        history, times = query.priors.history, PLAN_S[:, None]
        velocity, accel = np.array(_told_velocity(query.priors)), np.zeros(2)
        if history:
            accel[1] = (history[-1][VY] - history[-2][VY]) / (HISTORY_S[-1] - HISTORY_S[-2])
        plan = np.hstack([velocity * times + accel * times**2 / 2, velocity + accel * times])
        return format_answer(plan, decision_of(plan).sentence * query.reasoning, DECIMALS)


class Stack:
    """One tick of the inner loop, which sees the map and the tracks in place of their image.

    It believes the velocity that it is told. Its car cannot slip, so a sideways part turns it.
    """

    def answer(self, query: Query) -> str:
        if not query.view:
            origin = VehicleState(0.0, 0.0, 0.0, 0.0)
            told = _believing(origin, query.priors)
            plan = _plan(stop_trajectory(told, CONTROLLED_STOP.decel, PACIFICA), origin)
            return format_answer(plan, decision_of(plan).sentence * query.reasoning, DECIMALS)
        if not (moment := query.view.moment):
            raise InputError("stack plans from a map and tracks, which a photograph lacks")
        ego = moment.scene.ego
        scene = replace(
            moment.scene, ego=_believing(ego, query.priors) if query.priors.ego else ego
        )
        route = moment.route if query.priors.navigation else ()
        plan = _plan(InnerLoop(moment.roadmap, route).step(scene).path, ego)
        return format_answer(plan, reason(moment, plan) if query.reasoning else "", DECIMALS)


def _told_velocity(priors: Priors) -> tuple[float, float]:
    return priors.ego or (priors.history[-1][2:] if priors.history else (0.0, 0.0))


def _believing(ego: VehicleState, priors: Priors) -> VehicleState:
    vx, vy = _told_velocity(priors)
    heading = ego.heading + math.atan2(vy, max(vx, MOVING_MPS))
    return ego._replace(heading=heading, speed=math.hypot(vx, vy))


def _plan(path: Floats, ego: VehicleState) -> Floats:
    times = path[:, lqr.TIME] - path[0, lqr.TIME]
    states = np.column_stack([np.interp(PLAN_S, times, column) for column in path[:, lqr.X :].T])
    return relative_motion(states, ego)
