"""Progress along the road that the recorded driver took."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from drive_stack.evaluation.areas import Lanes, areas_of
from drive_stack.evaluation.scores.occupancy import lanes_driven, stations
from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import RoadMap
from planners.boxes import Floats

LEAST_PROGRESS_M = 2.0


def progress_ratio(roadmap: RoadMap, centres: Floats, expert: Floats | None) -> float:
    """The ego's progress over the expert's, at most 1. It is 1 with no expert on a lane."""
    if expert is None or not (route := expert_lanes(roadmap, expert)):
        return 1.0
    own, experts = (progress_m(roadmap, route, points) for points in (centres, expert[:, :2]))
    if own < -LEAST_PROGRESS_M:
        return 0.0
    return min(1.0, max(own, LEAST_PROGRESS_M) / max(experts, LEAST_PROGRESS_M))


def expert_lanes(roadmap: RoadMap, expert: Floats) -> list[Lane]:
    """The lane by which the expert entered each lane group."""
    distinct: list[Lanes] = []
    for lanes in filter(None, lanes_driven(roadmap, expert)):
        if not (distinct and set(distinct[-1]) & set(lanes)):
            distinct.append(lanes)
    return [next(same)[0] for _, same in groupby(distinct, key=lambda lanes: lanes[0].group)]


def progress_m(roadmap: RoadMap, route: Sequence[Lane], points: Floats) -> float:
    """Distance along the route's centrelines, counted only inside their groups and in order."""
    groups = [{lane.group for lane in lanes} for lanes in areas_of(roadmap).lanes_at(points)]
    leg, last = 0, 0
    total = -_station(route[0], points[0])
    for frame in range(1, len(points)):
        holding = (i for i in range(leg, len(route)) if route[i].group in groups[frame])
        if (reached := next(holding, None)) is None:
            continue
        if reached > leg:
            total += _handover_m(route[leg : reached + 1])
        leg, last = reached, frame
    return total + _station(route[leg], points[last])


def _handover_m(lanes: Sequence[Lane]) -> float:
    """What to add to a station on the last lane to measure it from the start of the first."""
    first, last = lanes[0], lanes[-1]
    total = _station(first, first.centreline[-1]) - _station(last, first.centreline[-1])
    for before, skipped, after in zip(lanes, lanes[1:], lanes[2:], strict=False):
        total += _station(skipped, after.centreline[0]) - _station(skipped, before.centreline[-1])
    return total


def _station(lane: Lane, point: Floats) -> float:
    return float(stations(lane, np.atleast_2d(point))[0])
