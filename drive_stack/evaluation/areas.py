"""A map's polygons, indexed once for many point queries."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import RoadMap
from planners.boxes import Bools, Floats, Ints

Lanes = tuple[Lane, ...]


class Layer:
    """Polygons that may overlap. Points have shape (n, 2)."""

    def __init__(self, polygons: Sequence[shapely.Polygon]) -> None:
        self._tree = shapely.STRtree(polygons)
        shapely.prepare(self._tree.geometries)

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """The indices of each point and polygon such that the point is strictly inside."""
        point, polygon = self._tree.query(shapely.points(points))
        inside = shapely.contains_xy(self._tree.geometries[polygon], points[point])
        return point[inside], polygon[inside]

    def holds(self, points: Floats) -> Bools:
        held = np.zeros(len(points), dtype=bool)
        held[self.pairs(points)[0]] = True
        return held

    def near(self, shapes: Sequence[shapely.Geometry], within_m: float) -> tuple[Ints, Ints]:
        """The indices of each shape and polygon that are no further apart than this."""
        shape, polygon = self._tree.query(np.array(shapes, dtype=object), "dwithin", within_m)
        return shape, polygon


class Areas:
    """Holds no reference to its map, so that the cache below lets the map go."""

    def __init__(self, roadmap: RoadMap) -> None:
        self.lane_list = lanes = roadmap.lane_list
        self.lanes = Layer([lane.polygon for lane in lanes])
        self.junctions = Layer([lane.polygon for lane in lanes if lane.junction])
        # nuPlan's intersections also cover forks, merges and plain joints.
        mapped = roadmap.intersections
        self.intersections = Layer(mapped) if mapped else self.junctions
        # nuPlan's drivable area covers its lanes, but a connector may jut out of its intersection.
        paving = [lane.polygon for lane in lanes if not (lane.connector and mapped)]
        self.drivable = Layer([*roadmap.drivable, *mapped, *paving])
        joints = [(lane, next_) for lane in lanes for next_ in roadmap.successors(lane)]
        # In nuPlan, lanes and connectors alternate.
        self.like_nuplan = {a.connector != b.connector for a, b in joints} == {True}
        self.crosswalks = Layer(roadmap.crosswalks)

    def lanes_at(self, points: Floats) -> list[Lanes]:
        """The lanes that hold each point, in the map's order."""
        found: list[Lanes] = [()] * len(points)
        point, lane = self.lanes.pairs(points)
        for i, j in sorted(zip(point.tolist(), lane.tolist(), strict=True)):
            found[i] += (self.lane_list[j],)
        return found


_CACHE: WeakKeyDictionary[RoadMap, Areas] = WeakKeyDictionary()


def areas_of(roadmap: RoadMap) -> Areas:
    if roadmap not in _CACHE:
        _CACHE[roadmap] = Areas(roadmap)
    return _CACHE[roadmap]
