"""Chooses which lanes to chain: the passenger's turn, else the route, else the straightest way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from drive_stack.inner.corridor import Corridor
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.roadmap import Access, RoadMap
from drive_stack.world.side import Side, Turn

BEHIND_M, AHEAD_M = 80.0, 500.0
RENEW_M = 250.0  # A corridor is replaced when less than this is left of it.
KEPT_CORRIDORS = 16  # Or memory would grow with the distance driven.
LOST_M, LOST_RAD = 6.0, 1.2
ROUTE_BONUS_M = 1.5
PREPARE_M = 150.0  # How long before a fork the route's lane is sought.
APPROACH_M = 8.0  # How far before a junction its lanes are told apart.


class Router:
    def __init__(self, roadmap: RoadMap, route: Sequence[str], unposted_limit_mps: float) -> None:
        self._roadmap, self._unposted_limit_mps = roadmap, unposted_limit_mps
        self._order = {group: i for i, group in reversed(list(enumerate(route)))}
        self._on_route = [lane for lane in roadmap.lane_list if lane.group in self._order]
        self._reach: dict[str, int] = {}
        for lane in sorted(self._on_route, key=lambda lane: -self._order[lane.group]):
            onward = [self._reach.get(id_, -1) for id_ in lane.successors]
            self._reach[lane.id] = max([self._order[lane.group], *onward])
        self._chosen: dict[str, Lane] = {}  # The way on from a lane, where a turn was asked for.
        self._corridors: dict[str, Corridor] = {}

    def find(self, x: float, y: float, heading: float) -> Lane | None:
        """The lane that a car is in. Among overlapping ones, that of the route."""
        match = self._roadmap.match(np.array([[x, y]]), np.array([heading]), cars_only=True)
        nearest = self._roadmap.lane_list[int(match.lane[0])]
        if abs(match.d[0]) + match.overshoot[0] > LOST_M or abs(match.heading_error[0]) > LOST_RAD:
            return None

        def misfit(lane: Lane) -> float:
            s, d, angle = lane.path.locate(x, y, heading)
            outside = max(-s, s - lane.path.length, 0.0)
            return abs(d) + outside + 4 * abs(angle) - ROUTE_BONUS_M * (lane.id in self._reach)

        overlapping = nearest.junction or nearest.connector
        return min([nearest, *(self._on_route if overlapping else ())], key=misfit)

    def corridor(self, lane: Lane) -> Corridor:
        """A corridor through the lane, reused for as long as enough of it lies ahead."""
        if lane.id not in self._corridors:
            behind, ahead = list(self._walk_back(lane)), list(self._walk(lane))
            corridor = Corridor(self._roadmap, behind[::-1] + ahead, self._unposted_limit_mps)
            complete = not self._roadmap.successors(ahead[-1])
            recent = list(dict.fromkeys(self._corridors.values()))[-KEPT_CORRIDORS:]
            self._corridors = {id_: each for id_, each in self._corridors.items() if each in recent}
            for each, start in zip(ahead, corridor.starts[len(behind) :], strict=True):
                left_m = corridor.path.length - start - each.path.length
                if each is lane or complete or left_m > RENEW_M:
                    self._corridors.setdefault(each.id, corridor)
        return self._corridors[lane.id]

    def renew(self, corridor: Corridor, s: float) -> Corridor:
        """The same corridor, unless it is running out or the way ahead has been chosen anew."""
        lane = corridor.lane_at(s)
        current = any(corridor is each for each in self._corridors.values())
        return corridor if current and corridor.path.length - s > RENEW_M else self.corridor(lane)

    def take_turn(self, corridor: Corridor, entry_s: float, turn: Turn) -> bool:
        """Sends every approach lane that allows it that way at the junction. False if none does."""
        self._chosen.clear()
        self._corridors.clear()
        for _, lane in self._approaches(corridor, entry_s):
            ways = [way for way in self._ways(lane) if Turn.through(_angle(way)) is turn]
            if ways:
                way = min(ways, key=lambda way: abs(abs(_angle(way)) - _IDEAL_RAD[turn]))
                self._chosen.update({a.id: b for a, b in pairwise(way)})
        return bool(self._chosen)

    def forget_turn(self) -> None:
        if self._chosen:
            self._chosen.clear()
            self._corridors.clear()

    def side_for_turn(self, corridor: Corridor, entry_s: float) -> Side | None:
        """Towards the nearest lane that takes the chosen turn; None when in one."""
        serving = (
            side for side, ln in self._approaches(corridor, entry_s) if ln.id in self._chosen
        )
        return next(serving, None)

    def side_for_route(self, corridor: Corridor, s: float) -> Side | None:
        """Towards a lane that keeps to the route, when this one is about to leave it."""
        here = int(corridor.starts.searchsorted(s, "right")) - 1
        for lane, start in zip(corridor.lanes[here:], corridor.starts[here:], strict=True):
            if lane.id not in self._reach or start > s + PREPARE_M or self._chosen:
                return None
            if self._reach[lane.id] == self._order[lane.group]:
                reach = self._reach[lane.id]
                group = [each for each in self._on_route if each.group == lane.group]
                better = [each.index for each in group if self._reach[each.id] > reach]
                if not better or lane.connector or start + lane.path.length > s + PREPARE_M:
                    return None
                nearest = min(better, key=lambda index: abs(index - lane.index))
                return Side.LEFT if nearest < lane.index else Side.RIGHT
        return None

    def _approaches(self, corridor: Corridor, entry_s: float) -> list[tuple[Side | None, Lane]]:
        """The lanes that lead side by side to a junction, nearest first."""
        path, i = corridor.path, corridor.path.index(entry_s - APPROACH_M)
        found: list[tuple[float, Side | None, Lane]] = [(0.0, None, corridor.lane_at(path.s[i]))]
        for side in Side:
            reach, half_width = 0.0, corridor.half_width[side][i : i + 1]
            while reach < 25.0:
                x, y, heading = path.place(path.s[i : i + 1], side.sign * reach)
                beside = self._roadmap.beside(np.column_stack([x, y]), heading, half_width, side)
                if beside.access[0] not in (Access.OPEN, Access.SOLID_LINE):
                    break
                reach += float(beside.centre_m[0])
                half_width = beside.far_edge_m - beside.centre_m
                found.append((reach, side, self._roadmap.lane_list[beside.lane[0]]))
        return [(side, lane) for _, side, lane in sorted(found, key=lambda each: each[0])]

    def _ways(self, lane: Lane, before: tuple[Lane, ...] = ()) -> Iterator[tuple[Lane, ...]]:
        """Every way from a lane through the junction just ahead of it, up to the junction's end."""
        way = (*before, lane)
        inside = any(each.junction for each in way)
        onward = [each for each in self._onward(lane) if each not in way]
        if inside and not (onward and all(each.junction for each in onward) and len(way) < 8):
            yield way
        elif inside or sum(each.path.length for each in way[1:]) < 3 * APPROACH_M:
            for successor in onward:
                yield from self._ways(successor, way)

    def _onward(self, lane: Lane) -> list[Lane]:
        return [each for each in self._roadmap.successors(lane) if each.kind is LaneKind.ROAD]

    def _walk(self, lane: Lane) -> Iterator[Lane]:
        seen, length, turned = {lane.id}, 0.0, 0.0
        yield lane
        # A corridor that curled back on itself would give one point two stations.
        while length < AHEAD_M and abs(turned) < 4.0 and (onward := self._onward(lane)):
            lane = self._chosen.get(lane.id) or max(onward, key=self._preference)
            if lane.id in seen:
                return
            seen.add(lane.id)
            length, turned = length + lane.path.length, turned + lane.turn_rad
            yield lane

    def _walk_back(self, lane: Lane) -> Iterator[Lane]:
        length = 0.0
        while length < BEHIND_M and (before := self._roadmap.predecessors(lane)):
            lane = min(before, key=lambda each: (each.id not in self._reach, abs(each.turn_rad)))
            length += lane.path.length
            yield lane

    def _preference(self, lane: Lane) -> tuple[int, float]:
        sideways = abs(float(lane.path.heading.mean() - lane.path.heading[0]))
        return self._reach.get(lane.id, -1), -abs(lane.turn_rad) - sideways


_IDEAL_RAD = {Turn.LEFT: np.pi / 2, Turn.RIGHT: np.pi / 2, Turn.STRAIGHT: 0.0}


def _angle(way: Sequence[Lane]) -> float:
    return sum(lane.turn_rad for lane in way if lane.junction)
