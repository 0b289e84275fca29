"""Which lanes the devkit takes a point or a car to be in. A match is kept while it is valid."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import shapely

from drive_stack.evaluation.areas import Lanes, areas_of
from drive_stack.evaluation.lanes import misfit
from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import HEADING_WEIGHT_M, RoadMap
from planners.boxes import Bools, Floats

CONNECTOR_REACH_M = 5.0  # A car that cuts a corner keeps its connector up to this far from it.
AGAINST_M2 = (HEADING_WEIGHT_M * np.pi / 2) ** 2


def lanes_driven(roadmap: RoadMap, poses: Floats) -> list[Lanes]:
    """For each x, y and heading: one lane, or the connectors that it may be following, or none."""
    areas = areas_of(roadmap)
    in_intersection = areas.intersections.holds(poses[:, :2])
    driven: list[Lanes] = []
    lanes: Lanes = ()
    under = areas.lanes_at(poses[:, :2])
    for frame, holding in enumerate(under if areas.like_nuplan else _best_first(under, poses)):
        before, lanes = lanes, _kept(lanes, holding)
        if not lanes:
            lanes = _fresh(holding)
            on_connector = lanes[0].connector if lanes else in_intersection[frame]
            if frame > 1 and before and before[0].connector and on_connector:
                point = shapely.Point(poses[frame, :2])
                close = (c for c in before if c.polygon.distance(point) < CONNECTOR_REACH_M)
                lanes = tuple(close) or lanes
            elif not on_connector:
                lanes = lanes[:1]
        driven.append(lanes)
    for frame in reversed(range(len(driven) - 1)):
        if len(driven[frame]) > 1:
            driven[frame] = _in_hindsight(driven[frame], driven[frame + 1])
    return driven


def in_one_lane(roadmap: RoadMap, holding: Sequence[Lanes]) -> Bools:
    """Whether a car is within one lane or linked ones, given the lanes at each frame's corners."""
    answers: dict[tuple[Lanes, ...], bool] = {}
    inside = []
    candidates: Lanes = ()
    for frame in range(len(holding) // 4):
        matched = []
        for lanes in holding[4 * frame : 4 * frame + 4]:
            matched.append(_kept(candidates, lanes) or _fresh(lanes))
            if frame == 1:  # The devkit shares matches among the corners in this frame alone.
                candidates = tuple(dict.fromkeys(candidates + matched[-1]))
        candidates = tuple(dict.fromkeys(lane for lanes in matched for lane in lanes))
        key = tuple(matched)
        if key not in answers:
            answers[key] = all(matched) and _linked(roadmap, matched)
        inside.append(answers[key])
    return np.array(inside)


def visits(driven: Sequence[Lanes]) -> Iterator[tuple[Lane, list[int]]]:
    """Each lane in turn, with the frames spent in it. Frames in no lane do not end a visit."""
    on_lane = (frame for frame, lanes in enumerate(driven) if lanes)
    for lane, frames in groupby(on_lane, key=lambda frame: driven[frame][0]):
        yield lane, list(frames)


def stations(lane: Lane, points: Floats) -> Floats:
    """Distances along the map's own centreline, which stop at its ends."""
    line = shapely.linestrings(lane.centreline)
    return np.asarray(shapely.line_locate_point(line, shapely.points(points)))


def _kept(candidates: Lanes, holding: Lanes) -> Lanes:
    kept = tuple(lane for lane in candidates if lane in holding)
    if kept or len(candidates) != 1:
        return kept
    return tuple(lane for id_ in candidates[0].successors for lane in holding if lane.id == id_)


def _fresh(holding: Lanes) -> Lanes:
    return tuple(lane for lane in holding if not lane.connector) or holding


def _best_first(under: list[Lanes], poses: Floats) -> Iterator[Lanes]:
    """Where lanes overlap as nuPlan's never do, drops those that run against the car."""
    shared = {lane for lanes in under if len(lanes) > 1 for lane in lanes}
    costs = {lane: misfit(lane, poses) for lane in shared}
    for frame, lanes in enumerate(under):
        if len(lanes) > 1:
            ranked = sorted(lanes, key=lambda lane: costs[lane][frame])
            lanes = tuple(lane for lane in ranked if costs[lane][frame] < AGAINST_M2) or lanes
        yield lanes


def _in_hindsight(lanes: Lanes, after: Lanes) -> Lanes:
    if len(after) < len(lanes) and all(lane in lanes for lane in after):
        return after
    if after and not after[0].connector:
        return tuple(lane for lane in lanes if after[0].id in lane.successors) or lanes
    return lanes


def _linked(roadmap: RoadMap, corners: Sequence[Lanes]) -> bool:
    """Whether the corners share a lane, or one lane is no more than a link away from them all."""
    front_left, rear_left, rear_right, front_right = (set(lanes) for lanes in corners)
    if front_left & rear_left & rear_right & front_right:
        return True
    after_left, after_right = (
        lanes.union(*map(roadmap.successors, lanes)) for lanes in (rear_left, rear_right)
    )
    before_left, before_right = (
        lanes.union(*map(roadmap.predecessors, lanes)) for lanes in (front_left, front_right)
    )
    rear_linked = rear_left & after_right or rear_right & after_left
    return bool(rear_linked and after_left & after_right & before_left & before_right)
