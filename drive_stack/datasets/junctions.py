"""Tells from geometry alone which lanes lie in a junction, and which run side by side."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.path import SPACING_M
from drive_stack.world.roadmap import PARALLEL_RAD
from drive_stack.world.side import TURN_RAD
from planners.boxes import Bools, Floats, wrap

CROSSING_RAD = math.radians(30)
WIDEST_TURN_M = 40.0  # The radius beyond which a curve is a bend or a slip road.
LONGEST_CROSSING_M = 80.0
SAME_POINT_M = 1.0
NEXT_LANE_M = 6.0


def junction_lanes(lanes: Sequence[Lane]) -> set[str]:
    """The ids of lanes where streams cross or turn off, and of those that pass level with them."""
    lanes = [lane for lane in lanes if lane.path.length < LONGEST_CROSSING_M]
    if not lanes:
        return set()
    for_cars = np.array([lane.kind is LaneKind.ROAD for lane in lanes])
    turn = np.array([lane.turn_rad for lane in lanes])
    radius = np.array([lane.path.length for lane in lanes]) / np.maximum(np.abs(turn), 1e-9)
    turning = for_cars & (np.abs(turn) > TURN_RAD) & (radius < WIDEST_TURN_M)

    branches = level(lanes, 0, SAME_POINT_M) | level(lanes, -1, SAME_POINT_M)
    turns_off = branches & turning & (np.abs(turn[:, None] - turn) > TURN_RAD)
    inside = _crossed(lanes, for_cars) | turns_off.any(axis=0) | turns_off.any(axis=1)

    start_level, end_level = level(lanes, 0, NEXT_LANE_M), level(lanes, -1, NEXT_LANE_M)
    while True:
        enters, leaves = start_level[:, inside].any(axis=1), end_level[:, inside].any(axis=1)
        grown = inside | (enters & leaves) | (turning & (enters | leaves))
        if grown.sum() == inside.sum():
            return {lane.id for lane, is_inside in zip(lanes, inside, strict=True) if is_inside}
        inside = grown


def level(lanes: Sequence[Lane], end: int, within_m: float) -> Bools:
    """Which pairs of lanes start (`end` 0) or finish (-1) abreast, heading the same way."""
    points = np.array([lane.path.points[end] for lane in lanes])
    heading = np.array([lane.path.heading[end] for lane in lanes])
    a, b = cKDTree(points).query_pairs(within_m, output_type="ndarray").T
    apart = points[b] - points[a]
    along = apart[:, 0] * np.cos(heading[a]) + apart[:, 1] * np.sin(heading[a])
    abreast = (np.abs(wrap(heading[a] - heading[b])) < PARALLEL_RAD) & (np.abs(along) < 2.5)
    pairs = np.zeros((len(lanes), len(lanes)), dtype=bool)
    pairs[a, b] = pairs[b, a] = abreast
    return pairs


def _crossed(lanes: Sequence[Lane], for_cars: Bools) -> Bools:
    """Whether another lane for cars cuts across each, away from its ends."""
    paths = [lane.path for lane in lanes]
    owner = np.repeat(np.arange(len(paths)), [len(path.s) for path in paths])
    heading: Floats = np.concatenate([path.heading for path in paths])
    to_end = np.concatenate([np.minimum(path.s, path.length - path.s) for path in paths])
    tree = cKDTree(np.vstack([path.points for path in paths]))
    pairs = tree.query_pairs(0.75 * SPACING_M, output_type="ndarray")
    own, other = np.vstack([pairs, pairs[:, ::-1]]).T
    across = np.abs(np.sin(heading[own] - heading[other])) > math.sin(CROSSING_RAD)
    across &= (owner[own] != owner[other]) & for_cars[owner[other]] & (to_end[own] > SAME_POINT_M)
    return np.isin(np.arange(len(paths)), owner[own[across]])
