"""Contacts, whose fault they are, and the time left before one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from drive_stack.evaluation.scores.motion import Motion, along
from drive_stack.world.scenario import Tracks
from drive_stack.world.scene import BOX, HEADING, LENGTH, VX, VY, WIDTH, Kind, X, Y
from planners.boxes import Bools, Floats, Ints, overlap, wrap
from planners.vehicle import PACIFICA

STOPPED_MPS = 0.05
AHEAD_RAD, BEHIND_RAD = math.radians(30), math.radians(150)
TTC_STOPPED_MPS = 0.005
TTC_HORIZON_S = 3.0
TTC_TIMES_S = np.arange(1, 30) / 10


class Impact(StrEnum):
    """The devkit's classes of collision. The first that fits applies."""

    STOPPED_EGO = "stopped_ego"
    STOPPED_TRACK = "stopped_track"
    REAR = "rear"
    FRONT = "front"
    LATERAL = "lateral"


@dataclass(frozen=True)
class Collision:
    """The first contact with one track."""

    frame: int
    track: int  # Its column.
    kind: Kind
    impact: Impact
    at_fault: bool


def find_collisions(motion: Motion, tracks: Tracks, in_one_lane: Bools) -> tuple[Collision, ...]:
    """In order of time."""
    frames, columns = contacts(motion.boxes, tracks)
    first = np.sort(np.unique(columns, return_index=True)[1])
    found = []
    for frame, track in zip(frames[first].tolist(), columns[first].tolist(), strict=True):
        kind = Kind(tracks.kinds[track])
        impact = _impact(motion, frame, kind, tracks.states[frame, track])
        drove_into = impact in (Impact.STOPPED_TRACK, Impact.FRONT)
        at_fault = drove_into or (impact is Impact.LATERAL and not in_one_lane[frame])
        found.append(Collision(frame, track, kind, impact, at_fault))
    return tuple(found)


def contacts(boxes: Floats, tracks: Tracks, first_frame: int = 0) -> tuple[Ints, Ints]:
    """Which of some boxes, one a frame, touch which tracks. In order of time."""
    rows, columns = _within(boxes, tracks, first_frame, 0.0)
    touching = overlap(boxes[rows], tracks.states[first_frame + rows, columns, BOX])
    return rows[touching], columns[touching]


def collision_score(collisions: Sequence[Collision]) -> float:
    """A road user costs everything, and an object half."""
    costs = [0.5 if hit.kind >= Kind.CONE else 1.0 for hit in collisions if hit.at_fault]
    return max(0.0, 1.0 - sum(costs))


def time_to_collision(
    motion: Motion, tracks: Tracks, collisions: Sequence[Collision], exposed: Bools
) -> Floats:
    """By frame, with all keeping speed and heading. Those alongside count while `exposed`."""
    top_speed = np.abs(tracks.states[..., VX:]).sum(axis=-1).max(initial=0.0)
    reach_m = TTC_HORIZON_S * (motion.speed.max() + top_speed)
    frames, columns = _within(motion.boxes, tracks, 0, reach_m)
    hit_in = np.full(len(tracks.kinds), len(motion))
    hit_in[[hit.track for hit in collisions]] = [hit.frame for hit in collisions]
    states = tracks.states[frames, columns]
    counted = in_the_way(bearing(motion.pose[frames], states), exposed[frames])
    counted &= (frames < hit_in[columns]) & (motion.speed[frames] > TTC_STOPPED_MPS)

    frames, states = frames[counted], states[counted]
    sides = [
        (motion.boxes[frames], motion.speed[frames]),
        (states[:, BOX], np.hypot(states[:, VX], states[:, VY])),
    ]
    close = overlap(*(_swept(boxes, speed * TTC_HORIZON_S) for boxes, speed in sides))
    touching = overlap(
        *(along(boxes[close, None], speed[close, None] * TTC_TIMES_S) for boxes, speed in sides)
    )
    ttc_s = np.full(len(motion), np.inf)
    np.minimum.at(ttc_s, frames[close], np.where(touching, TTC_TIMES_S, np.inf).min(axis=1))
    ttc_s[[hit.frame for hit in collisions if hit.at_fault]] = 0.0
    return ttc_s


def bearing(poses: Floats, states: Floats) -> Floats:
    """The unsigned angle between each pose's heading and the way to a track's centre."""
    way = np.arctan2(states[..., Y] - poses[..., Y], states[..., X] - poses[..., X])
    return np.abs(wrap(way - poses[..., HEADING]))


def in_the_way(bearings: Floats, exposed: Bools) -> Bools:
    return (bearings < AHEAD_RAD) | (exposed & (bearings <= BEHIND_RAD))


def _impact(motion: Motion, frame: int, kind: Kind, state: Floats) -> Impact:
    if motion.speed[frame] <= STOPPED_MPS:
        return Impact.STOPPED_EGO
    if kind >= Kind.CONE or math.hypot(state[VX], state[VY]) <= STOPPED_MPS:
        return Impact.STOPPED_TRACK
    if bearing(motion.pose[frame], state) > BEHIND_RAD:
        return Impact.REAR
    bumper = np.array([*motion.nose[frame], motion.heading[frame], 0.0, PACIFICA.width_m])
    return Impact.FRONT if overlap(bumper, state[BOX]) else Impact.LATERAL


def _swept(boxes: Floats, distance_m: Floats) -> Floats:
    swept = along(boxes, distance_m / 2)
    swept[:, LENGTH] += distance_m
    return swept


def _within(boxes: Floats, tracks: Tracks, first_frame: int, gap_m: float) -> tuple[Ints, Ints]:
    """Every pair of a box and a track that could be as close as `gap_m`, and some others."""
    frames = slice(first_frame, first_frame + len(boxes))
    states = tracks.states[frames]
    boxes = boxes[: len(states), None]
    sizes = states[..., LENGTH] + states[..., WIDTH] + boxes[..., LENGTH] + boxes[..., WIDTH]
    apart = np.maximum(*(np.abs(states[..., axis] - boxes[..., axis]) for axis in (X, Y)))
    rows, columns = np.nonzero(tracks.present[frames] & (apart <= gap_m + sizes / 2))
    return rows, columns
