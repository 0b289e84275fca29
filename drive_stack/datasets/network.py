"""Completes a network of lanes whose format gives no more than their shapes and successors."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components

from drive_stack.datasets.junctions import NEXT_LANE_M, SAME_POINT_M, junction_lanes, level
from drive_stack.world.lane import Lane
from drive_stack.world.path import SPACING_M, arc_length

CRACK_M = 0.3  # Gaps between surfaces up to twice this wide are flaws of the drawing.


def without_slivers(lanes: Sequence[Lane]) -> list[Lane]:
    """Drops lanes too short to have a direction, joining up those before and after them."""
    slivers = {lane.id: lane for lane in lanes if arc_length(lane.centreline)[-1] < SPACING_M / 2}

    def onward(lane: Lane, passed: frozenset[str] = frozenset()) -> Iterable[str]:
        for id_ in lane.successors:
            if id_ not in slivers:
                yield id_
            elif id_ not in passed:
                yield from onward(slivers[id_], passed | {id_})

    kept = [lane for lane in lanes if lane.id not in slivers]
    if not kept:
        raise ValueError("it has no lanes")
    return [replace(lane, successors=tuple(dict.fromkeys(onward(lane)))) for lane in kept]


def classified(lanes: Sequence[Lane], motorway: Collection[str]) -> list[Lane]:
    """With junctions, connectors and groups marked. What crosses a motorway does so by a bridge."""
    junctions = junction_lanes([lane for lane in lanes if lane.id not in motorway])
    branching = (level(lanes, 0, SAME_POINT_M) | level(lanes, -1, SAME_POINT_M)).any(axis=1)
    kinds = np.array([lane.kind for lane in lanes])
    side_by_side = level(lanes, 0, NEXT_LANE_M) & level(lanes, -1, NEXT_LANE_M)
    count, labels = connected_components(side_by_side & (kinds[:, None] == kinds))
    marked = list(lanes)
    for label in range(count):
        members = np.flatnonzero(labels == label).tolist()
        first = lanes[members[0]]
        members.sort(key=lambda i, first=first: -_offset(lanes[i], first))
        for index, i in enumerate(members):
            junction = lanes[i].id in junctions
            connector = junction or bool(branching[i])
            marked[i] = replace(
                lanes[i], group=first.id, index=index, junction=junction, connector=connector
            )
    return marked


def surface(shapes: Sequence[shapely.Geometry]) -> list[shapely.Polygon]:
    """The area that shapes cover together, with the cracks between them closed."""
    valid = shapely.make_valid(np.array(shapes, dtype=object))
    grown = shapely.union_all(shapely.buffer(valid, CRACK_M, join_style="mitre"))
    closed = shapely.buffer(grown, -CRACK_M, join_style="mitre")
    return [part for part in shapely.get_parts(closed) if not part.is_empty]


def _offset(lane: Lane, reference: Lane) -> float:
    """How far a lane's middle lies to the left of another lane."""
    return float(reference.path.project(lane.path.points[math.floor(len(lane.path.s) / 2)])[1])
