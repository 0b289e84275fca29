"""Where the car's four corners are: within one lane, on the road, or off it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from drive_stack.evaluation.areas import Lanes, areas_of
from drive_stack.evaluation.scores.motion import Motion
from drive_stack.evaluation.scores.occupancy import in_one_lane
from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import RoadMap
from planners.boxes import Bools
from planners.vehicle import PACIFICA

ALLOWANCE_M = 0.3
RAGGED_M = 1.0  # Lanes side by side leave a map within this of each other.


class Footprint(NamedTuple):
    """By frame."""

    in_one_lane: Bools
    corner_out: Bools  # A corner is outside the drivable area, by however little.
    off_road: Bools  # A corner is out by the allowance or more.


def footprint(roadmap: RoadMap, motion: Motion, driven: Sequence[Lanes]) -> Footprint:
    areas, corners = areas_of(roadmap), motion.corners.reshape(-1, 2)
    holding = areas.lanes_at(corners)
    out = np.array([not lanes for lanes in holding])
    out[out] = ~areas.drivable.holds(corners[out])
    if roadmap.clipped and out.any():
        for corner, lane in _over_the_edge(roadmap, motion, out.reshape(-1, 4)):
            holding[corner], out[corner] = (lane,), False

    outside = np.flatnonzero(out)
    points = shapely.points(corners[outside])
    far = np.ones(len(outside), dtype=bool)
    far[areas.drivable.near(points, ALLOWANCE_M)[0]] = False
    off_road = np.zeros(len(motion), dtype=bool)
    for frame, point in zip((outside[far] // 4).tolist(), points[far], strict=True):
        own = (lane.polygon.distance(point) >= ALLOWANCE_M for lane in driven[frame])
        off_road[frame] = off_road[frame] or all(own)
    corner_out = np.isin(np.arange(len(motion)), outside // 4)
    return Footprint(in_one_lane(roadmap, holding), corner_out, off_road)


def _over_the_edge(roadmap: RoadMap, motion: Motion, out: Bools) -> list[tuple[int, Lane]]:
    """Corners that start before a cut-out map does, or finish beyond it, with their lanes."""
    at_start = np.logical_and.accumulate(out).ravel()
    at_end = np.logical_and.accumulate(out[::-1])[::-1].ravel()
    corners = np.flatnonzero(at_start | at_end)
    points, frames = motion.corners.reshape(-1, 2)[corners], corners // 4
    match = roadmap.match(points, motion.heading[frames])
    inwards_m = -np.sign(match.s) * (match.overshoot + RAGGED_M)
    drawn_in = shapely.points(points + inwards_m[:, None] * motion.forward[frames])
    in_line = np.unique(areas_of(roadmap).drivable.near(drawn_in, ALLOWANCE_M)[0])
    just_over = (match.overshoot > 0) & (match.overshoot < PACIFICA.length_m)
    found = []
    for i in in_line[just_over[in_line]]:
        corner, lane = int(corners[i]), roadmap.lane_list[match.lane[i]]
        entering = match.s[i] < 0 and at_start[corner] and not roadmap.predecessors(lane)
        if entering or (match.s[i] > 0 and at_end[corner] and roadmap.leaves_map(lane)):
            found.append((corner, lane))
    return found
