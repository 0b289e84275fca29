"""Finds the lanes that a recorded vehicle drove through."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.path import arc_length
from drive_stack.world.roadmap import HEADING_WEIGHT_M, RoadMap
from planners.boxes import Floats, Ints, wrap

STRIDE_M = 1.0
REACH_M = 4.0  # A pose that fits no lane better than this is off the lanes.
SKIPPED_M = 4.0  # Lanes this short can pass between two poses.
LANE_CHANGE_COST = 10.0  # In the unit of a pose's misfit, square metres.
JUMP_COST = 60.0


class Leg(NamedTuple):
    group: str
    last_frame: int


class RouteFinder:
    """Where lanes overlap, no single pose tells them apart. The cheapest joined sequence does."""

    def __init__(self, roadmap: RoadMap) -> None:
        self._roadmap = roadmap
        self._lanes = [lane for lane in roadmap.lane_list if lane.kind is LaneKind.ROAD]
        self._tree = shapely.STRtree([shapely.LineString(lane.centreline) for lane in self._lanes])

    def legs(self, poses: Floats) -> list[Leg]:
        """The lane groups along rows of x, y and heading, in order."""
        _, frames = np.unique(arc_length(poses) // STRIDE_M, return_index=True)
        last_frames = np.append(frames[1:], len(poses)) - 1
        poses = poses[frames]
        near = self._tree.query(shapely.multipoints(poses[:, :2]), "dwithin", REACH_M)
        lanes = [self._lanes[i] for i in np.sort(near)]
        misfit = np.reshape([_misfit(lane, poses) for lane in lanes], (len(lanes), len(poses))).T
        on_lanes = (misfit < REACH_M**2).any(axis=1)
        if not on_lanes.any():
            return []
        onward = {lane.id: self._onward(lane) for lane in lanes}
        switch = np.array([[_switch_cost(a, b, onward[a.id]) for b in lanes] for a in lanes])
        driven = [lanes[i] for i in _cheapest_sequence(misfit[on_lanes], switch)]

        legs: list[Leg] = []
        steps = pairwise([driven[0], *driven])
        for (before, lane), frame in zip(steps, last_frames[on_lanes].tolist(), strict=True):
            for passed in [*onward[before.id].get(lane.id, ()), lane]:
                if legs and legs[-1].group == passed.group:
                    legs.pop()
                legs.append(Leg(passed.group, frame))
        return legs

    def _onward(self, lane: Lane, reach_m: float = SKIPPED_M) -> dict[str, tuple[Lane, ...]]:
        """The lanes that begin within reach of this one's end, each with those on the way there."""
        found: dict[str, tuple[Lane, ...]] = {}
        successors = self._roadmap.successors(lane)
        for short in (next_ for next_ in successors if next_.path.length < reach_m):
            further = self._onward(short, reach_m - short.path.length)
            found |= {id_: (short, *between) for id_, between in further.items()}
        return found | {successor.id: () for successor in successors}


def _misfit(lane: Lane, poses: Floats) -> Floats:
    path = lane.path
    s, d = path.project(poses[:, :2])
    overshoot = s - np.clip(s, 0.0, path.length)
    turned = HEADING_WEIGHT_M * wrap(poses[:, 2] - path.heading[path.indices(s)])
    return np.asarray(d**2 + overshoot**2 + turned**2)


def _switch_cost(lane: Lane, to: Lane, onward: dict[str, tuple[Lane, ...]]) -> float:
    if to is lane or to.id in onward:
        return 0.0
    sideways = lane.group == to.group or not (lane.junction or to.junction)
    return LANE_CHANGE_COST if sideways else JUMP_COST


def _cheapest_sequence(costs: Floats, switch: Floats) -> list[int]:
    """Viterbi's algorithm over costs by step and state, and costs from state to state."""
    total = costs[0]
    origins: list[Ints] = []
    for row in costs[1:]:
        options = total[:, None] + switch
        origins.append(options.argmin(axis=0))
        total = options.min(axis=0) + row
    states = [int(total.argmin())]
    for origin in reversed(origins):
        states.append(int(origin[states[-1]]))
    return states[::-1]
