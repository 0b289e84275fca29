"""The others, as seen along the lane that the car is in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.judge.course import LEAST_HALF_WIDTH_M, Course
from drive_stack.evaluation.lanes import SIGHT_M
from drive_stack.world.scenario import Tracks
from drive_stack.world.scene import HEADING, LENGTH, VX, Kind
from drive_stack.world.side import Side
from planners.boxes import Bools, Floats, Ints
from planners.vehicle import PACIFICA

NOBODY = -1
PARKED_MPS = 0.5


class Sighting(NamedTuple):
    """By frame and track. Both distances are NaN for those out of sight."""

    ahead_m: Floats  # Centre to centre along the lane; negative behind.
    offset_m: Floats
    oncoming: Bools


class Nearest(NamedTuple):
    """By frame."""

    track: Ints
    gap_m: Floats  # Bumper to bumper; NaN with nobody there.


def sight(course: Course, frames: range) -> Sighting:
    """Everyone at some frames. The other frames hold nobody."""
    tracks = course.tracks
    shape = len(course), len(tracks.kinds)
    seen = Sighting(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape, dtype=bool))
    for stretch in course.stretches:
        during = np.intersect1d(stretch.frames, frames).astype(np.int64)
        apart = tracks.states[during, :, :HEADING] - course.motion.centre[during, None]
        rows, columns = np.nonzero(tracks.present[during] & (np.abs(apart) < SIGHT_M).all(axis=-1))
        rows, path = during[rows], stretch.path
        states = tracks.states[rows, columns]
        s, seen.offset_m[rows, columns] = path.project(states[:, :HEADING])
        seen.ahead_m[rows, columns] = s - course.station_m[rows]
        heading = path.heading[path.indices(s)]
        along_mps = states[:, VX] * np.cos(heading) + states[:, VX + 1] * np.sin(heading)
        seen.oncoming[rows, columns] = along_mps < -PARKED_MPS
    return seen


def nearest(course: Course, frames: range, *, ahead: bool) -> Nearest:
    """The closest vehicle or cyclist whose centre is in the car's lane, ahead or behind."""
    tracks, seen = course.tracks, sight(course, frames)
    half_width_m = np.maximum(sum(map(course.edge_m, Side)) / 2, LEAST_HALF_WIDTH_M)
    away_m = seen.ahead_m if ahead else -seen.ahead_m
    in_lane = (np.abs(seen.offset_m) < half_width_m[:, None]) & (away_m > 0) & ~seen.oncoming
    in_lane &= np.isin(tracks.kinds, (Kind.VEHICLE, Kind.BICYCLE))
    found = Nearest(np.full(len(course), NOBODY), np.full(len(course), np.nan))
    if len(rows := np.flatnonzero(in_lane.any(axis=1))):
        gaps_m = away_m - (tracks.states[: len(course), :, LENGTH] + PACIFICA.length_m) / 2
        found.track[rows] = np.where(in_lane, gaps_m, np.inf)[rows].argmin(axis=1)
        found.gap_m[rows] = gaps_m[rows, found.track[rows]]
    return found


def speeds(tracks: Tracks, track: int, frames: int) -> Floats:
    """A track's speed in the first so many frames; NaN where it is absent."""
    speed = np.full(frames, np.nan)
    seen = np.flatnonzero(tracks.present[:frames, track])
    speed[seen] = np.linalg.norm(tracks.states[seen, track, VX:], axis=1)
    return speed
