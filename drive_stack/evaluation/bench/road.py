"""The road that a car would follow, with the lanes beside it, as tables by station."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from scipy.ndimage import median_filter

from drive_stack.datasets.recording import EPISODE_S
from drive_stack.evaluation.judge.course import LEAST_HALF_WIDTH_M, UNPOSTED_LIMIT_MPS
from drive_stack.evaluation.lanes import carry_on, misfit
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.path import Path, arc_length
from drive_stack.world.roadmap import Access, RoadMap
from drive_stack.world.scenario import Scenario
from drive_stack.world.side import Side
from planners.boxes import Floats, Ints

OWN, LANES = 2, 5  # Lanes count from the right: the followed one, and two to each side.
STATION_M = 2.0
REACH_M = 2 * EPISODE_S * UNPOSTED_LIMIT_MPS  # A recorded drive, and an episode from its end.
OFF_ROUTE_M2 = 0.5  # Where lanes overlap, one off the route must fit this much better.
KERBS = (Access.NOTHING, Access.SHOULDER, Access.BIKE_LANE)


def lanes_under(scenario: Scenario, poses: Floats) -> list[Lane]:
    """The lane of each row of x, y and heading."""
    roadmap, route = scenario.roadmap, set(scenario.route)
    nearest = roadmap.match(poses[:, :2], poses[:, 2], cars_only=True).lane
    lanes = [roadmap.lane_list[i] for i in np.unique(nearest)]
    lanes += [lane for lane in roadmap.lane_list if lane.group in route]
    lanes = [lane for lane in lanes if lane.kind is LaneKind.ROAD]
    costs = [misfit(lane, poses) + OFF_ROUTE_M2 * (lane.group not in route) for lane in lanes]
    return [lanes[i] for i in np.argmin(costs, axis=0)]


def lanes_through(scenario: Scenario, lane: Lane) -> tuple[Lane, ...]:
    """Those before a lane, and enough after it for an episode: on the route, else straightest."""
    lanes = [lane]

    def unseen(*, ahead: bool) -> list[Lane]:
        """A road that comes round to itself ends there, so that every place has one station."""
        beyond = carry_on(scenario, lanes[-1 if ahead else 0], ahead=ahead)
        return list(takewhile(lambda each: each not in lanes, beyond))

    while sum(each.path.length for each in lanes[1:]) < REACH_M and (more := unseen(ahead=True)):
        lanes += more
    return (*reversed(unseen(ahead=False)), *lanes)


class Road:
    """Two-dimensional tables are by lane and station. `index` finds a station's column."""

    def __init__(self, roadmap: RoadMap, lanes: Sequence[Lane]) -> None:
        points = np.vstack([lane.centreline for lane in lanes])
        ends_m = arc_length(points)[np.cumsum([len(lane.centreline) for lane in lanes]) - 1]
        self.path, self.kerb = Path(points), roadmap.driving_side
        starts_m = np.append(0.0, ends_m[:-1])
        self._s = np.arange(0.0, self.path.length + STATION_M, STATION_M)
        under = starts_m.searchsorted(self._s, "right") - 1
        self.limit_mps = _limits(lanes)[under]
        self.junction = np.array([lane.junction for lane in lanes])[under]
        centreline = np.column_stack(self.path.place(self._s)[:2])
        self.no_stopping = self.junction | roadmap.on_crosswalk(centreline)

        shape = LANES, len(self._s)
        self.centre_m, self.half_width_m = np.zeros(shape), np.zeros(shape)
        self.exists, self.kerbside = np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool)
        self.open_to = {side: np.zeros(shape, dtype=bool) for side in Side}
        widths = np.array([np.median(lane.half_widths) for lane in lanes])
        self.exists[OWN], self.half_width_m[OWN] = True, widths[under].clip(LEAST_HALF_WIDTH_M)
        for side in Side:
            for lane in (OWN, OWN + side.sign):
                self._look_beside(roadmap, lane, side)

    def index(self, s: Floats) -> Ints:
        return np.asarray((s / STATION_M + 0.5).astype(np.int64).clip(0, len(self._s) - 1))

    def _look_beside(self, roadmap: RoadMap, lane: int, side: Side) -> None:
        if not self.exists[lane].any():
            return
        x, y, heading = self.path.place(self._s, self.centre_m[lane])
        beside = roadmap.beside(np.column_stack([x, y]), heading, self.half_width_m[lane], side)
        # A neighbour can go unmatched at one station, where its segments join.
        access, next_ = median_filter(beside.access, 3), lane + side.sign
        if side is self.kerb:
            self.kerbside[lane] = self.exists[lane] & np.isin(access, KERBS)
        self.exists[next_] = self.exists[lane] & (access <= Access.SOLID_LINE)
        crossable = self.exists[lane] & (access == Access.OPEN)
        self.open_to[side][lane] = self.open_to[side.other][next_] = crossable
        if (known := self.exists[next_] & (beside.access == access)).any():
            centre_m, far_edge_m = (
                np.interp(self._s, self._s[known], values[known])
                for values in (beside.centre_m, beside.far_edge_m)
            )
            self.centre_m[next_] = self.centre_m[lane] + side.sign * centre_m
            self.half_width_m[next_] = (far_edge_m - centre_m).clip(LEAST_HALF_WIDTH_M)


def _limits(lanes: Sequence[Lane]) -> Floats:
    """As for the judge, a connector with no limit of its own keeps that of the lane before it."""
    limits = [UNPOSTED_LIMIT_MPS]
    for lane in lanes:
        limits.append(lane.speed_limit_mps or (limits[-1] if lane.connector else limits[0]))
    return np.array(limits[1:])
