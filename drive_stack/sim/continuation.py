"""Carries tracks on past the end of their recording."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from drive_stack.world.lane import Lane
from drive_stack.world.path import arc_length
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import HEADING, LENGTH, VX, VY, Kind, Light, X, Y
from planners.boxes import Bools, Floats

PARKED_MPS = 0.3
BRAKING_MPS2 = 2.5


def continued(scenario: Scenario, frames: int) -> Tracks:
    """All who are in the last frame keep their speed: vehicles along their lanes."""
    tracks, roadmap = scenario.tracks, scenario.roadmap
    if frames <= tracks.frames:
        return tracks
    times = np.arange(1, frames - tracks.frames + 1) * FRAME_S
    last = tracks.states[-1].copy()
    speeds = np.hypot(last[:, VX], last[:, VY])
    last[speeds < PARKED_MPS, VX:] = 0.0
    states = np.repeat(last[None], len(times), axis=0)
    states[..., :HEADING] += times[:, None, None] * last[:, VX:]
    present = np.repeat(tracks.present[-1:], len(times), axis=0)

    driving = np.flatnonzero(present[0] & (tracks.kinds == Kind.VEHICLE) & (speeds >= PARKED_MPS))
    match = roadmap.match(last[driving, :HEADING], last[driving, HEADING], cars_only=True)
    on_lane = (np.abs(match.d) < 2.5) & (np.abs(match.heading_error) < 0.6) & (match.overshoot < 5)
    for i in np.flatnonzero(on_lane):
        column, lane = driving[i], roadmap.lane_list[match.lane[i]]
        reach = match.s[i] + speeds[column] * times[-1]
        points, red_at = _road_ahead(roadmap, lane, reach, scenario.lights[-1])
        present[:, column] = _follow(states[:, column], points, match.s[i], match.d[i], red_at)
    states[~present] = 0.0
    return Tracks(
        tracks.names,
        tracks.kinds,
        np.concatenate([tracks.states, states]),
        np.concatenate([tracks.present, present]),
    )


def _road_ahead(
    roadmap: RoadMap, lane: Lane, reach_m: float, lights: Mapping[str, Light]
) -> tuple[Floats, float]:
    """The straightest way on from the start of a lane, and the station of its first red light."""
    points, length, red_at = [lane.path.points], lane.path.length, np.inf
    while length < reach_m and (onward := roadmap.successors(lane)):
        lane = min(onward, key=lambda successor: abs(successor.turn_rad))
        if lights.get(lane.id) is Light.RED:
            red_at = min(red_at, length + lane.stop_line_m)
        points.append(lane.path.points[1:])
        length += lane.path.length
    return np.vstack(points), red_at


def _follow(states: Floats, points: Floats, s: float, d: float, red_at: float) -> Bools:
    """Moves one vehicle's states onto a road. Returns when it is still on that road."""
    times = np.arange(1, len(states) + 1) * FRAME_S
    speed = np.full(len(times), np.hypot(*states[0, VX:]))
    room = red_at - s - states[0, LENGTH] / 2 - 1.0
    if room > speed[0] ** 2 / (4 * BRAKING_MPS2):
        stopped_s = room / speed[0] + speed[0] / (2 * BRAKING_MPS2)
        speed = np.clip(BRAKING_MPS2 * (stopped_s - times), 0.0, speed)
    stations, along = s + np.cumsum(speed) * FRAME_S, arc_length(points)

    def at(where: Floats) -> Floats:
        return np.array([np.interp(where, along, points[:, axis]) for axis in (X, Y)])

    inside = np.clip(stations, 0.0, along[-1])
    dx, dy = at(inside + 2.0) - at(inside - 2.0)
    heading = np.arctan2(dy, dx)
    forward = np.array([np.cos(heading), np.sin(heading)])
    left = np.array([-forward[1], forward[0]])
    states[:, :HEADING] = (at(inside) + (stations - inside) * forward + d * left).T
    states[:, HEADING], states[:, VX:] = heading, (speed * forward).T
    return np.asarray(stations <= along[-1])
