"""Reduces a view to the situation that scripts and schedulers read."""

from __future__ import annotations

from collections import Counter

import numpy as np

from drive_stack.inner.access import lane_exists
from drive_stack.inner.halting import STOPPED_MPS
from drive_stack.inner.leads import MARGIN_M
from drive_stack.inner.situation import Car, Situation
from drive_stack.inner.view import View
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side
from schedulingdsl import Flag

JUNCTION_AHEAD_M = 30.0
LANE_M = 3.6
NUDGE_M = 0.4
CARS_EACH_WAY = 3


def survey(view: View) -> Situation:
    corridor = view.corridor
    junction = corridor.next_junction(view.s - view.vehicle.rear_overhang_m)
    to_junction = junction[0] - view.front_s if junction else np.inf
    lanes = {side: lane_exists(view, side) for side in Side}
    facts = {
        Flag.LEFT_LANE: lanes[Side.LEFT],
        Flag.RIGHT_LANE: lanes[Side.RIGHT],
        Flag.IN_JUNCTION: to_junction <= 0,
        Flag.JUNCTION_AHEAD: 0 < to_junction < JUNCTION_AHEAD_M,
        Flag.STOPPED: view.speed < STOPPED_MPS,
    }
    flags = frozenset(flag for flag, holds in facts.items() if holds)
    return Situation(
        view.speed, view.speed_limit, _cars(view), flags, corridor.roadmap.driving_side
    )


def _cars(view: View) -> tuple[Car, ...]:
    """A car is in every lane whose middle it reaches, so one astride a line is in two."""
    flow, vehicle, agents = view.flow, view.vehicle, view.present.agents
    left, right = (_spacing(view, side) for side in Side)
    apart = np.abs(flow.d[:, :1] - np.array([-right, 0.0, left]))
    reach = flow.half_width + vehicle.width_m / 2
    # A parked car that the ego can nudge past leads nobody.
    reach = np.where(view.others.still[flow.rows, None], reach - NUDGE_M, reach + MARGIN_M)
    row, lane = np.nonzero((apart < reach) & (agents.kinds[flow.rows, None] != Kind.PEDESTRIAN))
    ahead = flow.s[row, 0] - view.centre_s
    gap = np.maximum(np.abs(ahead) - flow.half_length[row, 0] - vehicle.length_m / 2, 0.0)

    cars: list[Car] = []
    taken: Counter[tuple[int, bool]] = Counter()
    columns = agents.ids[flow.rows[row]], lane - 1, ahead, gap, flow.speed[row, 0]
    order = np.lexsort((np.abs(ahead), gap))
    for car in map(Car, *(column[order].tolist() for column in columns)):
        taken[place := (car.lane, car.ahead_m > 0)] += 1
        if taken[place] <= CARS_EACH_WAY:
            cars.append(car)
    return tuple(cars)


def _spacing(view: View, side: Side) -> float:
    beside = view.corridor.beside(side)
    known = beside.access[view.here] in (Access.OPEN, Access.SOLID_LINE)
    return float(beside.centre_m[view.here]) if known else LANE_M
