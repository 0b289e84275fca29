"""The ways in which a car's speed fails a plan: it stops unasked, or lets go of what it reached."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from drive_stack.evaluation.judge.course import Course
from drive_stack.evaluation.judge.findings import Attempt, Cause, Failure
from drive_stack.evaluation.judge.hindrance import cause_to_stop, road_slows, traffic_ahead
from drive_stack.evaluation.judge.spans import first, frames_in, runs
from drive_stack.evaluation.judge.steps import sides
from drive_stack.evaluation.judge.targets import (
    GAP_STEPS,
    SPEED_STEPS,
    SPEED_TOLERANCE_MPS,
    Target,
    gap_target,
    speed_target,
    wanted_speed,
)
from drive_stack.evaluation.judge.traffic import nearest, speeds
from drive_stack.world.plan import Do
from planners.boxes import Bools

HALTS = frozenset({Do.STOP, Do.PULL_OVER})
WAITS = frozenset({Do.WAIT, Do.AFTER_JUNCTION})
SETS_PACE = SPEED_STEPS | GAP_STEPS | HALTS | {Do.CANCEL}
LAPSE_S, LOOK_EVERY_S = 3.0, 1.0
STEADY_MPS = 1.0


def unasked_stops(course: Course, attempts: Sequence[Attempt], said: int) -> Iterator[Failure]:
    for run in runs(course.stopped):
        frame = run.start
        if frame <= said or _stop_serves(course, attempts, frame) or cause_to_stop(course, frame):
            continue
        sentence = f"The car stopped {course.at(frame)}, unasked and with nothing to stop for."
        yield Failure(frame, Cause.UNASKED_STOP, sentence)


def lapses(course: Course, attempts: Sequence[Attempt]) -> Iterator[Failure]:
    """A speed, a gap or a stop lasts until another step changes it."""
    for i, (step, start, done) in enumerate(attempts):
        if done is None:
            return
        later, frame = [each for each in attempts[i + 1 :] if each.step.do not in WAITS], None
        if step.do in HALTS:
            until = later[0].start if later else len(course)
            frame = first(course.motion.speed[:until] > SPEED_TOLERANCE_MPS, done)
        elif step.do in SPEED_STEPS:
            target = speed_target(course, step, start)
            frame = _speed_lapse(course, target, _in_force(course, done, later))
        elif step.do in GAP_STEPS:
            frame = _gap_lapse(course, attempts[i], done, _in_force(course, done, later))
        if frame is not None:
            sentence = f"The step '{step}' was done, but no longer held {course.at(frame)}."
            yield Failure(frame, Cause.NOT_KEPT, sentence)


def _stop_serves(course: Course, attempts: Sequence[Attempt], frame: int) -> bool:
    """Whether the plan asks for a stop, or the stop may be waiting for room to do what it asks."""
    if any(each.covers(frame) and sides(course, each.step) for each in attempts):
        return True
    begun = [each for each in attempts if each.start < frame]
    for step, start, _ in reversed(begun):
        if step.do in SPEED_STEPS:
            return bool(wanted_speed(course, step, start) <= SPEED_TOLERANCE_MPS)
        if step.do in HALTS | GAP_STEPS | {Do.RESUME}:
            return step.do is not Do.RESUME
    return False


def _in_force(course: Course, done: int, later: Sequence[Attempt]) -> Bools:
    """Other manoeuvres may depart from a speed or a gap while they run."""
    in_force = np.arange(len(course)) >= done
    for attempt in later:
        in_force[attempt.start : None if attempt.step.do in SETS_PACE else attempt.done] = False
    return in_force


def _speed_lapse(course: Course, target: Target, in_force: Bools) -> int | None:
    for frames in _misses(target, in_force):
        frame = frames[-1]
        miss = target.miss[frame]
        wanted_mps = course.motion.speed[frame] - miss
        if miss > 0 or not (traffic_ahead(course, frames) or road_slows(course, frame, wanted_mps)):
            return frame
    return None


def _gap_lapse(course: Course, attempt: Attempt, done: int, in_force: Bools) -> int | None:
    """Only behind the same car, while that keeps a steady speed that the ego can match."""
    lead = nearest(course, range(attempt.start, len(course)), ahead=True)
    target = gap_target(course, attempt.step, attempt.start, lead.gap_m)
    lead_mps = speeds(course.tracks, lead.track[done], len(course))
    for frames in _misses(target, in_force & (lead.track == lead.track[done]) & ~course.stopped):
        frame, own_mps = frames[-1], course.motion.speed[done]
        steady = np.ptp(lead_mps[frames]) < STEADY_MPS
        outpaced = lead_mps[frame] > own_mps or road_slows(course, frame, lead_mps[frame])
        if steady and (target.miss[frame] < 0 or not outpaced):
            return frame
    return None


def _misses(target: Target, in_force: Bools) -> Iterator[range]:
    """Spells in which a measure stays well outside its band and comes no nearer to it."""
    span, miss = frames_in(LAPSE_S), np.abs(target.miss)
    for run in runs(in_force & (miss > target.tolerance)):
        for frame in run[span :: frames_in(LOOK_EVERY_S)]:
            if miss[frame] > miss[frame - span] - target.tolerance / 2:
                yield range(frame - span, frame + 1)
