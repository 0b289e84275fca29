"""Lanes, how they join, and the areas and lines around them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import cKDTree

from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.path import resample
from drive_stack.world.side import Side
from planners.boxes import Bools, Floats, Ints, wrap

HEADING_WEIGHT_M = 4.0  # When matching a pose to a lane, a radian counts as this far.
PARALLEL_RAD = 0.35
NARROWEST_LANE_M = 2.2
PROBE_M = 1.4  # How far beyond a lane's edge to look for the next one.
SEAM_M = 0.9  # Lanes whose edges are further apart than this are not neighbours.
OUTLASTS_M = 20.0
ACROSS_ROAD_M = np.arange(3.0, 30.0, 3.0)  # Where to look for oncoming lanes.
SIDE_VOTERS = 200


class Access(IntEnum):
    """What lies beside a lane."""

    OPEN = 0
    SOLID_LINE = 1
    ONCOMING = 2
    BIKE_LANE = 3
    SHOULDER = 4
    NOTHING = 5


class Match(NamedTuple):
    """For each of several poses, the lane that fits it best."""

    lane: Ints  # Indexes `RoadMap.lane_list`.
    s: Floats
    d: Floats
    heading_error: Floats
    half_widths: Floats
    overshoot: Floats  # How far the pose lies before the lane's start or after its end.


class Beside(NamedTuple):
    """For each of several poses, what lies on one side of its lane."""

    access: Ints
    lane: Ints  # Meaningless where access is NOTHING or ONCOMING, as are the offsets.
    centre_m: Floats  # Distance to that lane's centreline.
    far_edge_m: Floats


class RoadMap:
    """A road network. Neighbours follow from geometry, as few formats declare them all.

    `solid_lines` holds every line not to be crossed, kerbs included. `drivable` adds to the lanes'
    own area. A `clipped` map is a cut-out, so its outer lanes lead on rather than end.
    """

    def __init__(
        self,
        lanes: Iterable[Lane],
        *,
        solid_lines: Sequence[Floats] = (),
        drivable: Sequence[shapely.Polygon] = (),
        intersections: Sequence[shapely.Polygon] = (),
        crosswalks: Sequence[shapely.Polygon] = (),
        driving_side: Side | None = None,
        clipped: bool = True,
    ) -> None:
        self.lane_list = tuple(lanes)
        self.lanes = {lane.id: lane for lane in self.lane_list}
        self.solid_lines = tuple(solid_lines)
        self.drivable = tuple(drivable)
        self.intersections = tuple(intersections)
        self.crosswalks = tuple(crosswalks)
        self.clipped = clipped
        self._given_side = driving_side
        self._before: dict[str, list[Lane]] = {lane.id: [] for lane in self.lane_list}
        for lane in self.lane_list:
            for successor in self.successors(lane):
                self._before[successor.id].append(lane)
        self._ends: dict[str, Side | None] = {}

    def successors(self, lane: Lane) -> list[Lane]:
        return [self.lanes[id_] for id_ in lane.successors if id_ in self.lanes]

    def predecessors(self, lane: Lane) -> list[Lane]:
        return self._before[lane.id]

    def match(self, points: Floats, headings: Floats, *, cars_only: bool = False) -> Match:
        """The lanes nearest to poses in both position and heading, however far that is."""
        samples = self._car_samples if cars_only else self._samples
        _, i = samples.tree.query(_embed(points, headings))
        heading, away = samples.heading[i], points - samples.points[i]
        cos, sin = np.cos(heading), np.sin(heading)
        s = samples.s[i] + away[:, 0] * cos + away[:, 1] * sin
        d = away[:, 1] * cos - away[:, 0] * sin
        overshoot = np.maximum(np.maximum(-s, s - samples.lane_length[i]), 0.0)
        error = wrap(headings - heading)
        return Match(samples.lane[i], s, d, error, samples.half_widths[i], overshoot)

    def beside(self, points: Floats, headings: Floats, half_width: Floats, side: Side) -> Beside:
        """What lies next to centreline poses whose lane reaches `half_width` to that side."""
        outward = side.sign * np.column_stack([-np.sin(headings), np.cos(headings)])
        reach = half_width + PROBE_M
        probes = points + outward * reach[:, None]
        near, far = (1, 0) if side is Side.LEFT else (0, 1)

        same = self.match(probes, headings)
        centre = reach - side.sign * same.d
        kind = self._kinds[same.lane]
        found = _parallel(same) & (centre - same.half_widths[:, near] < half_width + SEAM_M)
        found &= centre > np.where(kind == LaneKind.ROAD, NARROWEST_LANE_M, half_width)
        opposite = self.match(probes, headings + np.pi)
        its_centre = reach + side.sign * opposite.d
        oncoming = _parallel(opposite) & (its_centre > half_width / 2)
        oncoming &= its_centre - opposite.half_widths[:, far] < half_width + SEAM_M
        two_way = oncoming & (np.abs(its_centre - centre) < SEAM_M)
        solid = self._on_solid_line(points + outward * (centre / 2)[:, None])

        choices = {
            Access.BIKE_LANE: found & (kind == LaneKind.BIKE),
            Access.SHOULDER: found & (kind == LaneKind.SHOULDER),
            Access.SOLID_LINE: found & solid,
            Access.OPEN: found & ~two_way,
            Access.ONCOMING: oncoming,
        }
        access = np.select(list(choices.values()), list(choices), Access.NOTHING)
        return Beside(access, same.lane, centre, centre + same.half_widths[:, far])

    def merges_to(self, lane: Lane) -> Side | None:
        """The side on which the road goes on, for a lane that ends before its neighbour does."""
        if lane.successors or lane.kind is LaneKind.BIKE:  # A successor may lie beyond the map.
            return None
        if lane.id not in self._ends:
            self._ends[lane.id] = next((s for s in Side if self._outlasted(lane, s)), None)
        return self._ends[lane.id]

    def leaves_map(self, lane: Lane) -> bool:
        """Whether the lane runs off the edge of a clipped map."""
        return self.clipped and not self.successors(lane) and self.merges_to(lane) is None

    def paved(self, points: Floats) -> Bools:
        """Whether points between lanes are on the drivable area."""
        return _inside(self._drivable_tree, points)

    def on_crosswalk(self, points: Floats) -> Bools:
        return _inside(self._crosswalk_tree, points)

    @cached_property
    def driving_side(self) -> Side:
        """As given; otherwise away from where oncoming lanes mostly lie, and right without any."""
        if self._given_side is not None:
            return self._given_side
        samples = self._car_samples
        outside = np.array([not lane.junction for lane in self.lane_list])[samples.lane]
        chosen = np.flatnonzero(outside)[:: max(len(outside) // SIDE_VOTERS, 1)]
        points, headings = samples.points[chosen], samples.heading[chosen]
        leftward = np.column_stack([-np.sin(headings), np.cos(headings)])
        votes = 0.0
        for offset_m in np.concatenate([ACROSS_ROAD_M, -ACROSS_ROAD_M]):
            opposite = self.match(points + offset_m * leftward, headings + np.pi, cars_only=True)
            hits = _parallel(opposite) & (np.abs(opposite.d) < opposite.half_widths[:, 0])
            votes += hits.sum() / offset_m
        return Side.LEFT if votes < 0 else Side.RIGHT

    def _outlasted(self, lane: Lane, side: Side) -> bool:
        path = lane.path
        tail = slice(path.index(path.length - 2 * OUTLASTS_M), None, 4)
        half_width = lane.half_widths[tail, 0 if side is Side.LEFT else 1]
        beside = self.beside(path.points[tail], path.heading[tail], half_width, side)
        open_ = np.flatnonzero(beside.access == Access.OPEN)
        if not len(open_):
            return False
        neighbour = self.lane_list[int(beside.lane[open_[-1]])]
        left_m = neighbour.path.length - float(neighbour.path.project(path.points[-1])[0])
        while left_m < OUTLASTS_M and (onward := self.successors(neighbour)):
            neighbour = onward[0]
            left_m += neighbour.path.length
        return left_m >= OUTLASTS_M

    def _on_solid_line(self, points: Floats) -> Bools:
        if not self.solid_lines:
            return np.zeros(len(points), dtype=bool)
        distance, _ = self._solid_tree.query(points, distance_upper_bound=SEAM_M)
        return np.asarray(np.isfinite(distance))

    @cached_property
    def _solid_tree(self) -> cKDTree:
        return cKDTree(np.vstack([resample(line) for line in self.solid_lines]))

    @cached_property
    def _drivable_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.drivable)

    @cached_property
    def _crosswalk_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.crosswalks)

    @cached_property
    def _kinds(self) -> Ints:
        return np.array([lane.kind for lane in self.lane_list])

    @cached_property
    def _samples(self) -> _Samples:
        return _Samples(dict(enumerate(self.lane_list)))

    @cached_property
    def _car_samples(self) -> _Samples:
        roads = {i: lane for i, lane in enumerate(self.lane_list) if lane.kind is LaneKind.ROAD}
        return self._samples if len(roads) == len(self.lane_list) else _Samples(roads)


class _Samples:
    """The centreline samples of many lanes in one search tree."""

    def __init__(self, lanes: dict[int, Lane]) -> None:
        paths = [lane.path for lane in lanes.values()]
        counts = [len(path.s) for path in paths]
        self.lane = np.repeat(list(lanes), counts)
        self.lane_length = np.repeat([path.length for path in paths], counts)
        self.points = np.vstack([path.points for path in paths])
        self.heading = np.concatenate([path.heading for path in paths])
        self.s = np.concatenate([path.s for path in paths])
        self.half_widths = np.vstack([lane.half_widths for lane in lanes.values()])
        self.tree = cKDTree(_embed(self.points, self.heading), balanced_tree=False)


def _inside(areas: shapely.STRtree, points: Floats) -> Bools:
    inside = np.zeros(len(points), dtype=bool)
    inside[areas.query(shapely.points(points), "intersects")[0]] = True
    return inside


def _embed(points: Floats, headings: Floats) -> Floats:
    return np.column_stack(
        [points, HEADING_WEIGHT_M * np.cos(headings), HEADING_WEIGHT_M * np.sin(headings)]
    )


def _parallel(match: Match) -> Bools:
    return (np.abs(match.heading_error) < PARALLEL_RAD) & (match.overshoot < 1.0)
