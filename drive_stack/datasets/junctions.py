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
from planners.boxes import Bools, wrap

CROSSING_RAD = math.radians(30)
WIDEST_TURN_M = 40.0  # The radius beyond which a curve is a bend or a slip road.
SAME_POINT_M = 1.0
NEXT_LANE_M = 6.0
STAGGER_M = 2.5


def junction_lanes(lanes: Sequence[Lane]) -> set[str]:
    """The ids of lanes where streams cross or turn off, and of those that pass level with them."""
    if not lanes:
        return set()
    for_cars = np.array([lane.kind is LaneKind.ROAD for lane in lanes])
    turn = np.array([lane.turn_rad for lane in lanes])
    radius = np.array([lane.path.length for lane in lanes]) / np.maximum(np.abs(turn), 1e-9)
    turning = for_cars & (np.abs(turn) > TURN_RAD) & (radius < WIDEST_TURN_M)
    parting = turning[:, None] & for_cars & (np.abs(turn[:, None] - turn) > TURN_RAD)
    start_level, end_level = level(lanes, 0, NEXT_LANE_M), level(lanes, -1, NEXT_LANE_M)

    turns_off = parting & branches(lanes)
    free_turn = (parting & start_level).any(axis=1) & (parting & end_level).any(axis=1)
    inside = _crossed(lanes) | turns_off.any(axis=0) | turns_off.any(axis=1) | free_turn
    while True:
        enters, leaves = start_level[:, inside].any(axis=1), end_level[:, inside].any(axis=1)
        grown = inside | (enters & leaves) | (turning & (enters | leaves))
        if grown.sum() == inside.sum():
            return {lane.id for lane, is_inside in zip(lanes, inside, strict=True) if is_inside}
        inside = grown


def branches(lanes: Sequence[Lane]) -> Bools:
    """Which pairs of lanes fork from one point or merge in one."""
    return level(lanes, 0, SAME_POINT_M) | level(lanes, -1, SAME_POINT_M)


def level(lanes: Sequence[Lane], end: int, within_m: float) -> Bools:
    """Which pairs of lanes start (`end` 0) or finish (-1) abreast, heading the same way."""
    points = np.array([lane.path.points[end] for lane in lanes])
    heading = np.array([lane.path.heading[end] for lane in lanes])
    a, b = cKDTree(points).query_pairs(within_m, output_type="ndarray").T
    apart = points[b] - points[a]
    along = apart[:, 0] * np.cos(heading[a]) + apart[:, 1] * np.sin(heading[a])
    abreast = (np.abs(wrap(heading[a] - heading[b])) < PARALLEL_RAD) & (np.abs(along) < STAGGER_M)
    pairs = np.zeros((len(lanes), len(lanes)), dtype=bool)
    pairs[a, b] = pairs[b, a] = abreast
    return pairs


def near_cross_traffic(lanes: Sequence[Lane], within_m: float, stride: int = 1) -> list[Bools]:
    """For every `stride`th sample of each lane, whether another lane for cars runs across it."""
    headings = [lane.path.heading[::stride] for lane in lanes]
    counts = [len(samples) for samples in headings]
    owner, heading = np.repeat(np.arange(len(lanes)), counts), np.concatenate(headings)
    for_cars = np.repeat([lane.kind is LaneKind.ROAD for lane in lanes], counts)
    tree = cKDTree(np.vstack([lane.path.points[::stride] for lane in lanes]))
    a, b = tree.query_pairs(within_m, output_type="ndarray").T
    across = np.abs(np.sin(heading[a] - heading[b])) > math.sin(CROSSING_RAD)
    across &= owner[a] != owner[b]
    near = np.zeros(len(owner), dtype=bool)
    near[a[across & for_cars[b]]] = near[b[across & for_cars[a]]] = True
    return np.split(near, np.cumsum(counts)[:-1])


def _crossed(lanes: Sequence[Lane]) -> Bools:
    """A lane that only ends or starts on another is not crossed by it."""
    ends = round(SAME_POINT_M / SPACING_M) + 1
    touching = near_cross_traffic(lanes, SPACING_M / math.sqrt(2))
    return np.array([samples[ends:-ends].any() for samples in touching])
