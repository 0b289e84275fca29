"""The two ways in which a lane change fails a plan: nobody asked for it, or it cut someone off."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from drive_stack.evaluation.judge.course import Course, LaneChange
from drive_stack.evaluation.judge.findings import Attempt, Cause, Failure
from drive_stack.evaluation.judge.needs import needed
from drive_stack.evaluation.judge.spans import frames_in, runs
from drive_stack.evaluation.judge.steps import WAYS, sides
from drive_stack.evaluation.judge.traffic import NOBODY, nearest, speeds
from drive_stack.evaluation.scores import Collision
from drive_stack.world.plan import Do
from drive_stack.world.scenario import Tracks
from drive_stack.world.side import Side
from planners.boxes import Floats

AFTERMATH_S = 3.0
BRAKING_SPAN_S = 0.5
HARD_BRAKING_MPS2 = 3.0
ROUNDING_MPS2 = 1e-6
SAME_PLACE_M = 2.0
STRAY_S = 0.5


def unasked_changes(course: Course, attempts: Sequence[Attempt], said: int) -> Iterator[Failure]:
    """Lane changes, and spells outside the lane that reach no other, begun since `said`."""
    departures = list(_strays(course))
    for before, change in zip([None, *course.changes], course.changes, strict=False):
        aborts = before and not before.completed and before.side is not change.side
        if not aborts:
            departures.append((change.start, change.crossing, change.side))
    for start, frame, side in departures:
        if start >= said and not _wanted(course, attempts, frame, side):
            sentence = f"The car left its lane to the {side} {course.at(frame)}, unasked."
            yield Failure(frame, Cause.UNASKED_LANE_CHANGE, sentence)


def cut_offs(course: Course, collisions: Sequence[Collision], said: int) -> Iterator[Failure]:
    names = course.tracks.names
    for change in course.changes:
        if change.crossing <= said:
            continue
        window = range(change.start, min(change.end + frames_in(AFTERMATH_S) + 1, len(course)))
        for hit in collisions:
            if hit.frame in window:
                sentence = f"The lane change led to contact with {names[hit.track]}"
                yield Failure(hit.frame, Cause.CUT_OFF, f"{sentence} {course.at(hit.frame)}.")
        for track in _followers(course, change):
            braking = _braking(course.tracks, track, window)
            recorded = _recorded_braking(course, track, window)[: len(braking)]
            forced = braking > np.maximum(recorded, HARD_BRAKING_MPS2) + ROUNDING_MPS2
            if forced.any():
                frame, hardest = window[forced.argmax()], braking[forced].max()
                sentence = f"The lane change made {names[track]} brake at {hardest:.1f} m/s²"
                yield Failure(frame, Cause.CUT_OFF, f"{sentence} {course.at(frame)}.")


def _wanted(course: Course, attempts: Sequence[Attempt], frame: int, side: Side) -> bool:
    attempt = next((each for each in attempts if each.covers(frame)), None)
    if attempt and side in sides(course, attempt.step):
        already = side.sign * (course.lanes_left[frame - 1] - course.lanes_left[attempt.start])
        if already <= 0 or attempt.step.do is Do.PULL_OVER:
            return True
    return needed(course, frame - 1, side, WAYS.get(attempt.step.do) if attempt else None)


def _strays(course: Course) -> Iterator[tuple[int, int, Side]]:
    """The frames before and after the centre passes an edge, where no lane change follows."""
    marked = np.array([not (lane.connector or lane.junction) for lane in course.lanes])
    for change in course.changes:
        marked[change.start : change.end + 1] = False
    for side in Side:
        for run in runs(course.past_edge(side)):
            if marked[run].sum() > frames_in(STRAY_S):
                yield run.start - 1, run.start, side


def _followers(course: Course, change: LaneChange) -> list[int]:
    behind = nearest(course, range(change.crossing, change.end + 1), ahead=False).track
    return list(np.unique(behind[behind != NOBODY]))


def _recorded_braking(course: Course, track: int, window: range) -> Floats:
    """What the track did undisturbed: at the same time or, as it may be late, the same place."""
    recording = course.scenario.tracks
    frames = max(recording.frames, window.stop) + frames_in(BRAKING_SPAN_S) + 1
    braking = np.nan_to_num(_braking(recording, track, range(frames)))
    now = np.array(window)
    apart = course.tracks.states[now, track, None, :2] - recording.states[:, track, :2]
    earlier = np.arange(recording.frames) <= now[:, None]
    distance = np.where(earlier, np.hypot(apart[..., 0], apart[..., 1]), np.inf)
    there = np.where(distance.min(axis=1) < SAME_PLACE_M, distance.argmin(axis=1), now)
    # A late track stands between two recorded frames.
    either_side = np.maximum(there + np.array([[-1], [0], [1]]) * (there != now), 0)
    return np.asarray(np.maximum(braking[now], braking[either_side].max(axis=0)))


def _braking(tracks: Tracks, track: int, window: range) -> Floats:
    """The speed lost in the half second from each frame, as a rate."""
    speed, span = speeds(tracks, track, window.stop)[window.start :], frames_in(BRAKING_SPAN_S)
    return (speed[:-span] - speed[span:]) / BRAKING_SPAN_S
