"""Completes a network of lanes whose format gives no more than their shapes and successors."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from scipy.ndimage import binary_opening
from scipy.sparse.csgraph import connected_components
from shapely.ops import substring

from drive_stack.datasets import junctions
from drive_stack.world.lane import Lane, Sign
from drive_stack.world.path import SPACING_M, arc_length
from planners.boxes import Bools, Floats

JOINT_M = 1.5  # Lanes further apart do not join, whatever the file says.
JUNCTION_REACH_M = 7.0
OPEN_ROAD_M = 16.0  # So long a stretch out of reach of cross traffic is not in a junction.
STRIDE = 4
CRACK_M = 0.3  # Gaps between surfaces up to twice this wide are flaws of the drawing.


def joined(lanes: Sequence[Lane]) -> list[Lane]:
    """Without lanes too short to have a direction, and without links that jump."""
    slivers = {lane.id: lane for lane in lanes if arc_length(lane.centreline)[-1] < SPACING_M / 2}
    starts = {lane.id: lane.centreline[0] for lane in lanes}

    def onward(lane: Lane, passed: frozenset[str] = frozenset()) -> Iterable[str]:
        for id_ in lane.successors:
            if id_ in passed or (
                id_ in starts and math.dist(lane.centreline[-1], starts[id_]) > JOINT_M
            ):
                continue
            yield from onward(slivers[id_], passed | {id_}) if id_ in slivers else [id_]

    kept = [lane for lane in lanes if lane.id not in slivers]
    if not kept:
        raise ValueError("it has no lanes")
    return [replace(lane, successors=tuple(dict.fromkeys(onward(lane)))) for lane in kept]


def with_junctions(lanes: Sequence[Lane], motorway: Collection[str]) -> list[Lane]:
    """Marks junctions, cutting any lane that runs far beyond one. Its first piece keeps its id.

    Whatever crosses a motorway lane does so by a bridge.
    """
    ids = junctions.junction_lanes([lane for lane in lanes if lane.id not in motorway])
    inside = [lane for lane in lanes if lane.id in ids]
    reached = junctions.near_cross_traffic(inside, JUNCTION_REACH_M, STRIDE) if inside else []
    pieces = {lane.id: list(_cut(lane, near)) for lane, near in zip(inside, reached, strict=True)}
    return [piece for lane in lanes for piece in pieces.get(lane.id, [lane])]


def grouped(lanes: Sequence[Lane]) -> list[Lane]:
    """Lanes of one kind that start and finish abreast share a group. Branches are connectors."""
    kinds = np.array([lane.kind for lane in lanes])
    starts, ends = (junctions.level(lanes, end, junctions.NEXT_LANE_M) for end in (0, -1))
    count, labels = connected_components(starts & ends & (kinds[:, None] == kinds))
    branches = junctions.branches(lanes)
    marked = list(lanes)
    for label in range(count):
        members = np.flatnonzero(labels == label)
        first = lanes[int(members[0])]
        _, leftward = first.path.project(np.array([_middle(lanes[i]) for i in members.tolist()]))
        for index, i in enumerate(members[np.argsort(-leftward)].tolist()):
            connector = lanes[i].junction or bool(branches[i].any())
            marked[i] = replace(lanes[i], group=first.id, index=index, connector=connector)
    return marked


def surface(shapes: Sequence[shapely.Geometry]) -> list[shapely.Polygon]:
    """The area that shapes cover together, with the cracks between them closed."""
    valid = shapely.make_valid(np.array(shapes, dtype=object))
    grown = shapely.union_all(shapely.buffer(valid, CRACK_M, join_style="mitre"))
    closed = shapely.buffer(grown, -CRACK_M, join_style="mitre")
    return [part for part in shapely.get_parts(closed) if not part.is_empty]


def _cut(lane: Lane, near_cross_traffic: Bools) -> Iterator[Lane]:
    stretch = np.ones(round(OPEN_ROAD_M / (STRIDE * SPACING_M)))
    open_road = binary_opening(~near_cross_traffic, stretch)
    changes = np.flatnonzero(np.diff(open_road))
    if not len(changes):
        yield replace(lane, junction=True)
        return
    knots = [0, *(changes * STRIDE + STRIDE // 2), len(lane.path.s) - 1]
    ids = [lane.id, *(f"{lane.id}.{number + 1}" for number in range(len(changes)))]
    for number, (first, last) in enumerate(pairwise(knots)):
        centreline = lane.path.points[first : last + 1]
        piece = replace(
            lane,
            id=ids[number],
            centreline=centreline,
            left_edge=_alongside(lane.left_edge, centreline),
            right_edge=_alongside(lane.right_edge, centreline),
            successors=tuple(ids[number + 1 : number + 2]) or lane.successors,
            junction=not open_road[(first + last) // (2 * STRIDE)],
        )
        yield replace(piece, sign=Sign.NONE, stop_line_m=0.0) if number else piece


def _alongside(edge: Floats, centreline: Floats) -> Floats:
    line = shapely.LineString(edge)
    ends = shapely.line_locate_point(line, shapely.points(centreline[[0, -1]]))
    return np.asarray(shapely.get_coordinates(substring(line, *ends)))


def _middle(lane: Lane) -> Floats:
    return np.asarray(lane.path.points[len(lane.path.s) // 2])
