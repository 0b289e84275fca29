"""The lane changes that nobody has to ask for: those that a route, a turn or a lane's end needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from drive_stack.evaluation.judge.course import Course
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.roadmap import Access, RoadMap
from drive_stack.world.side import Side, Turn

FORESIGHT_M = 500.0
MOST_LANES = 6
END_PROBE_M = 3.0  # Lanes are compared this far before their end, where they still lie abreast.


def needed(course: Course, frame: int, side: Side, turn: Turn | None) -> bool:
    """Whether the car has to move to one side from where it is at a frame."""
    roadmap, lane, route = course.roadmap, course.lanes[frame], course.scenario.route
    station_m = float(lane.path.project(course.motion.centre[frame])[0])
    if lane.kind is LaneKind.SHOULDER:
        return side is not roadmap.driving_side
    if _ends_towards(roadmap, lane, side, FORESIGHT_M + station_m):
        return True

    def alternatives(last: Lane) -> list[Lane]:
        """The lanes on that side, both here and where the car's own lane stops being of use."""
        here = _lanes_beside(roadmap, lane, station_m, side)
        return [*here, *_lanes_beside(roadmap, last, last.path.length - END_PROBE_M, side)]

    if turn and turn not in _ways(roadmap, lane):
        approaches = _reached(roadmap, lane, lambda next_: not next_.junction)
        return any(turn in _ways(roadmap, other) for a in approaches for other in alternatives(a))

    order = {group: i for i, group in enumerate(route)}

    def furthest(start: Lane) -> tuple[int, Lane]:
        on_route = _reached(roadmap, start, lambda next_: next_.group in order)
        last = max(on_route, key=lambda each: order.get(each.group, -1))
        return order.get(last.group, -1), last

    reach, last = furthest(lane)
    return any(furthest(other)[0] > reach for other in alternatives(last))


def _ends_towards(roadmap: RoadMap, lane: Lane, side: Side, within_m: float) -> bool:
    """Whether every way on from a lane soon ends, beside a lane that goes on."""
    if (within_m := within_m - lane.path.length) < 0:
        return False
    if onward := roadmap.successors(lane):
        return all(_ends_towards(roadmap, next_, side, within_m) for next_ in onward)
    return roadmap.merges_to(lane) is side


def _reached(roadmap: RoadMap, start: Lane, may_enter: Callable[[Lane], bool]) -> list[Lane]:
    lanes = [start]
    for lane in lanes:
        lanes += [n for n in roadmap.successors(lane) if may_enter(n) and n not in lanes]
    return lanes


def _ways(roadmap: RoadMap, lane: Lane) -> set[Turn]:
    """The ways through its next junction that a lane offers."""

    def angles(inside: Lane, passed: tuple[Lane, ...]) -> Iterator[float]:
        onward = [n for n in roadmap.successors(inside) if n.junction and n not in passed]
        beyond = [angle for next_ in onward for angle in angles(next_, (*passed, inside))]
        return (inside.turn_rad + angle for angle in beyond or [0.0])

    approaches = _reached(roadmap, lane, lambda next_: not next_.junction)
    entries = [n for approach in approaches for n in roadmap.successors(approach) if n.junction]
    return {Turn.through(angle) for entry in entries for angle in angles(entry, ())}


def _lanes_beside(roadmap: RoadMap, lane: Lane, station_m: float, side: Side) -> Iterator[Lane]:
    """Going outwards, for as long as they carry traffic the same way."""
    for _ in range(MOST_LANES):
        path, i = lane.path, [lane.path.index(station_m)]
        edge_m = lane.half_widths[i, 0 if side is Side.LEFT else 1]
        beside = roadmap.beside(path.points[i], path.heading[i], edge_m, side)
        if not np.isin(beside.access[0], (Access.OPEN, Access.SOLID_LINE)):
            return
        lane = roadmap.lane_list[beside.lane[0]]
        station_m = float(lane.path.project(path.points[i[0]])[0])
        yield lane
