"""What gives a car cause to stop, or to drive slower than it was asked to."""

from __future__ import annotations

import numpy as np
import shapely

from drive_stack.evaluation.areas import areas_of
from drive_stack.evaluation.judge.course import Course
from drive_stack.evaluation.judge.spans import frames_in
from drive_stack.evaluation.judge.traffic import PARKED_MPS, sight
from drive_stack.world.lane import Lane, Sign
from drive_stack.world.scene import HEADING, LENGTH, VX, WIDTH, Kind, Light
from planners.boxes import Floats
from planners.vehicle import PACIFICA

REACH_M, REACH_S = 30.0, 4.0
MEMORY_S = 3.0  # A car is still braking for what was there this long ago.
PASSING_ROOM_M = 0.75
CROSSING_TRAFFIC_M = 50.0
CORNERING_MPS2 = 1.0


def cause_to_stop(course: Course, frame: int) -> bool:
    recent = range(max(frame - frames_in(MEMORY_S), 0), frame + 1)
    lanes = _lanes_ahead(course, frame)
    if traffic_ahead(course, recent) or _road_ends(course, frame):
        return True
    lights = {course.scenario.lights_at(i).get(lane.id) for i in recent for lane in lanes}
    if lights - {None, Light.GREEN} or any(lane.sign in (Sign.STOP, Sign.YIELD) for lane in lanes):
        return True
    shared = _crosswalk_ahead(course, frame) or any(
        lane.junction or len(course.roadmap.predecessors(lane)) > 1 for lane in lanes
    )
    states = course.tracks.states[recent]
    near = np.linalg.norm(states[..., :HEADING] - course.motion.centre[frame], axis=-1)
    active = np.linalg.norm(states[..., VX:], axis=-1) > PARKED_MPS
    active |= course.tracks.kinds == Kind.PEDESTRIAN
    company = course.tracks.present[recent] & active & (near < CROSSING_TRAFFIC_M)
    return shared and bool(company.any())


def road_slows(course: Course, frame: int, wanted_mps: float) -> bool:
    """Whether the road ahead is a reason to drive slower than some speed."""
    stretch, station_m = course.stretch_at(frame), course.station_m[frame]
    first, last = (stretch.path.index(station_m + m) for m in (0.0, _reach_m(course)[frame]))
    cornering = wanted_mps**2 * np.abs(stretch.curvature[first : last + 1]).max() > CORNERING_MPS2
    return (
        bool(cornering)
        or _road_ends(course, frame)
        or _crosswalk_ahead(course, frame)
        or any(
            lane.junction or lane.sign or 0 < (lane.speed_limit_mps or 0) < course.limit_mps[frame]
            for lane in _lanes_ahead(course, frame)
        )
    )


def traffic_ahead(course: Course, frames: range) -> bool:
    """Whether anything is in the car's way, or nearly so, in any of some frames."""
    seen, states = sight(course, frames), course.tracks.states[: len(course)]
    room_m = np.abs(seen.offset_m) - (states[..., WIDTH] + PACIFICA.width_m) / 2
    gap_m = seen.ahead_m - states[..., LENGTH] / 2
    in_reach = (seen.ahead_m > 0) & (gap_m < _reach_m(course)[:, None])
    return bool((in_reach & (room_m < PASSING_ROOM_M)).any())


def _reach_m(course: Course) -> Floats:
    return REACH_M + REACH_S * course.motion.speed


def _lanes_ahead(course: Course, frame: int) -> list[Lane]:
    station_m = course.station_m[frame]
    return course.stretch_at(frame).lanes_between(station_m, station_m + _reach_m(course)[frame])


def _road_ends(course: Course, frame: int) -> bool:
    stretch = course.stretch_at(frame)
    near = stretch.path.length - course.station_m[frame] < _reach_m(course)[frame]
    return bool(near) and not course.roadmap.leaves_map(stretch.lanes[-1])


def _crosswalk_ahead(course: Course, frame: int) -> bool:
    stations = course.station_m[frame] + np.arange(_reach_m(course)[frame])
    x, y, _ = course.stretch_at(frame).path.place(stations)
    return bool(len(areas_of(course.roadmap).crosswalks.near([shapely.linestrings(x, y)], 0.0)[0]))
