"""Reduces a view to the situation that scripts and schedulers read."""

from __future__ import annotations

import numpy as np

from drive_stack.inner.access import lane_exists
from drive_stack.inner.situation import Car, Situation
from drive_stack.inner.view import View
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side
from schedulingdsl import Flag

STOPPED_MPS = 0.08
JUNCTION_AHEAD_M = 30.0
LANE_M = 3.6
CARS_EACH_WAY = 2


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
    flow, corridor, agents = view.flow, view.corridor, view.present.agents
    s, d, samples = flow.s[:, 0], flow.d[:, 0], corridor.path.indices(flow.s[:, 0])
    left, right = (corridor.room(side, samples) for side in Side)
    lane = np.ceil(np.maximum(d - left, 0) / LANE_M) - np.ceil(np.maximum(-d - right, 0) / LANE_M)
    # Something standing is in a lane only if it blocks it, so that parked cars lead nobody.
    aside = view.others.still[flow.rows] & (lane == 0)
    aside &= np.abs(d) > flow.half_width[:, 0] + view.vehicle.width_m / 2 - 0.4
    counts = (np.abs(lane) <= 1) & ~aside & (agents.kinds[flow.rows] != Kind.PEDESTRIAN)
    ahead = s - view.centre_s
    gap = np.maximum(np.abs(ahead) - flow.half_length[:, 0] - view.vehicle.length_m / 2, 0.0)

    cars: list[Car] = []
    taken: dict[tuple[int, bool], int] = {}
    columns = agents.ids[flow.rows], lane.astype(int), ahead, gap, flow.speed[:, 0]
    order = np.lexsort((np.abs(ahead), gap))
    for car in map(Car, *(column[order[counts[order]]].tolist() for column in columns)):
        place = car.lane, car.ahead_m > 0
        taken[place] = taken.get(place, 0) + 1
        if taken[place] <= CARS_EACH_WAY:
            cars.append(car)
    return tuple(cars)
