"""Draws a network as a `RoadMap`, and names its lanes for lights and routes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import shapely

from drive_stack.datasets.synthetic.network import CORNER_M, Network, Passage, Turning, Way
from drive_stack.datasets.synthetic.spec import Kerbside
from drive_stack.world.lane import Lane, LaneKind, Sign
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.side import Side
from planners.boxes import Floats

CROSSWALK_M = 4.0
CORNER_POINTS = 16


class Drawing:
    """A group is named `way.segment`, and each of its lanes `way.segment.number`."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._segments = {way: network.segments(way) for way in network.ways if way.lanes}

    def roadmap(self) -> RoadMap:
        network, road = self._network, self._network.road
        lanes = [self._turn_lane(turning) for turning in network.turnings.values()]
        lines = list(self._painted_lines())
        for way, segments in self._segments.items():
            passages = {passage.entry_m: passage for passage in network.passages(way)}
            for segment, (start, _) in enumerate(segments):
                abreast = self._lanes(way, segment, passages.get(start))
                lanes += abreast
                if start not in passages:
                    lines += [abreast[0].left_edge, abreast[-1].right_edge]
        corners = [self._corners(passages[0]) for passages in network.junctions]
        intersections = [shapely.Polygon(np.vstack(four)) for four in corners]
        return RoadMap(
            lanes,
            solid_lines=lines + [corner for four in corners for corner in four],
            drivable=intersections,
            intersections=intersections,
            crosswalks=[self._crosswalk(position) for position in road.crosswalks],
            driving_side=road.drive_on,
        )

    def entered_from(self, passage: Passage) -> list[str]:
        """The ids of the lanes that begin at a stop line."""
        way = passage.way
        if not way.lanes:
            return []
        group = self._group(way, self._segment_at(way, passage.entry_m))
        turns = [t.name for t in self._network.turnings.values() if t.source is passage]
        return [f"{group}.{number}" for number in _through_lanes(way, passage.entry_m)] + turns

    def route(self, start_m: float, turning: Turning | None) -> tuple[str, ...]:
        """The groups from a place on the ego's way to the edge of the map."""

        def groups(way: Way, start_m: float, end_m: float = np.inf) -> list[str]:
            stretches = enumerate(self._segments[way])
            return [self._group(way, i) for i, (a, b) in stretches if b > start_m and a < end_m]

        if turning is None:
            return tuple(groups(self._network.main, start_m))
        source, target = turning.source, turning.target
        before = groups(source.way, start_m, source.entry_m)
        return (*before, turning.name, *groups(target.way, target.exit_m))

    def _lanes(self, way: Way, segment: int, passage: Passage | None) -> list[Lane]:
        """One segment's lanes, from left to right."""
        start, end = self._segments[way][segment]
        numbers = _through_lanes(way, start) if passage else way.lanes_at(start)
        if way.kerb is Side.RIGHT:
            numbers.reverse()
        edges = [_edges(way, number) for number in numbers]
        offsets = [d for left, right in edges for d in ((left + right) / 2, left, right)]
        lines = way.curve.polylines(start, end, offsets).reshape(len(numbers), 3, -1, 2)
        group = self._group(way, segment)
        return [
            Lane(
                f"{group}.{number}",
                centreline,
                left_edge,
                right_edge,
                successors=self._successors(way, segment, number),
                speed_limit_mps=self._network.road.speed_limit,
                kind=_kind(way, number),
                group=group,
                index=index,
                connector=bool(passage),
                junction=bool(passage),
                sign=passage.sign if passage else Sign.NONE,
            )
            for index, (number, (centreline, left_edge, right_edge)) in enumerate(
                zip(numbers, lines, strict=True)
            )
        ]

    def _successors(self, way: Way, segment: int, number: int) -> tuple[str, ...]:
        _, end = self._segments[way][segment]
        turnings = self._network.turnings.values()
        turns = [t for t in turnings if t.source.way is way and t.source.entry_m == end]
        onward = _through_lanes(way, end) if turns else way.lanes_at(end)
        if end == way.curve.length or number not in onward:
            return ()
        straight = f"{self._group(way, segment + 1)}.{number}"
        return (straight, *(turning.name for turning in turns if turning.lane == number))

    def _turn_lane(self, turning: Turning) -> Lane:
        way, curve = turning.target.way, turning.curve
        half_m = way.lane_width_m / 2
        centreline, left_edge, right_edge = curve.polylines(0.0, curve.length, [0, half_m, -half_m])
        onward = self._group(way, self._segment_at(way, turning.target.exit_m))
        return Lane(
            turning.name,
            centreline,
            left_edge,
            right_edge,
            successors=(f"{onward}.{turning.target_lane}",),
            speed_limit_mps=self._network.road.speed_limit,
            connector=True,
            junction=True,
            sign=turning.source.sign,
        )

    def _painted_lines(self) -> Iterator[Floats]:
        """The solid lines between lanes, and the kerb that closes a lane which ends."""
        way = self._network.main
        for line in self._network.road.solid_lines:
            offset = way.offset(sum(line.between) / 2)
            yield way.curve.polylines(line.start, line.end or way.curve.length, [offset])[0]
        if way.lane_end:
            yield way.curve.place(way.lane_end.position, _edges(way, way.lane_end.lane))[:, :2]

    def _corners(self, passage: Passage) -> list[Floats]:
        """A junction's four kerbs, in order round it."""
        network = self._network
        angles = np.linspace(0.0, np.pi / 2, CORNER_POINTS)
        along, away = CORNER_M * np.sin(angles), CORNER_M * (1 - np.cos(angles))
        near, far = passage.entry_m + along, passage.exit_m - along
        right, left, place = network.right_m - away, network.left_m + away, passage.way.curve.place
        arcs = [
            place(near, right),
            place(far, right)[::-1],
            place(far, left),
            place(near, left)[::-1],
        ]
        return [arc[:, :2] for arc in arcs]

    def _crosswalk(self, position: float) -> shapely.Polygon:
        network, half_m = self._network, CROSSWALK_M / 2
        kerbs = [network.left_m, network.right_m]
        left, right = network.main.curve.polylines(position - half_m, position + half_m, kerbs)
        return shapely.Polygon(np.vstack([left, right[::-1]]))

    def _segment_at(self, way: Way, start_m: float) -> int:
        return [start for start, _ in self._segments[way]].index(start_m)

    @staticmethod
    def _group(way: Way, segment: int) -> str:
        return f"{way.name}.{segment}"


def _through_lanes(way: Way, s: float) -> list[int]:
    """A bike lane crosses a junction, and a shoulder does not."""
    return [number for number in way.lanes_at(s) if _kind(way, number) is not LaneKind.SHOULDER]


def _kind(way: Way, number: int) -> LaneKind:
    if number:
        return LaneKind.ROAD
    return LaneKind.BIKE if way.kerbside is Kerbside.BIKE_LANE else LaneKind.SHOULDER


def _edges(way: Way, number: int) -> list[float]:
    """The offsets of a lane's left and right edge."""
    outer = way.offset(number - 0.5) if number else way.kerb_m
    return sorted([outer, way.offset(number + 0.5)], reverse=True)
