"""The speeds and gaps that steps ask for, as bands that a measure must be in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.judge.course import STOPPED_MPS, Course
from drive_stack.world.plan import Do, Step
from planners.boxes import Floats

SPEED_STEPS = frozenset({Do.FASTER, Do.SLOWER, Do.SPEED})
GAP_STEPS = frozenset({Do.GAP, Do.WIDER_GAP, Do.CLOSER_GAP})
SPEED_TOLERANCE_MPS, SPEED_CHANGE_MPS = 0.5, 2.0
GAP_TOLERANCE_M, HEADWAY_CHANGE_S = 2.0, 0.5
SAFE_GAP_M, SAFE_HEADWAY_S = 2.0, 0.6
HELD_S = 1.0


class Target(NamedTuple):
    miss: Floats  # By frame: 0 in the band, negative below it, NaN with nothing to measure.
    tolerance: float
    held_s: float


def wanted_speed(course: Course, step: Step, start: int) -> float:
    """What a speed step asks for, whatever the limit."""
    if step.to is not None:
        return step.to
    change = SPEED_CHANGE_MPS if step.by is None else step.by
    before = float(course.motion.speed[start])
    return max(before - change, 0.0) if step.do is Do.SLOWER else before + change


def speed_target(course: Course, step: Step, start: int) -> Target:
    speed, limit, wanted = course.motion.speed, course.limit_mps, wanted_speed(course, step, start)
    if step.to is not None or step.by is not None:
        miss = _beyond(speed - np.minimum(wanted, limit), SPEED_TOLERANCE_MPS)
    elif step.do is Do.FASTER:
        least = np.minimum(wanted, limit - SPEED_TOLERANCE_MPS)
        miss = speed - np.clip(speed, least, limit + SPEED_TOLERANCE_MPS)
    else:
        miss = np.maximum(speed - max(wanted, STOPPED_MPS), 0.0)
    return Target(miss, SPEED_TOLERANCE_MPS, HELD_S)


def gap_target(course: Course, step: Step, start: int, gap_m: Floats) -> Target:
    """Changes are measured from the first frame of the step in which there is a car to follow."""
    speed = np.maximum(course.motion.speed, STOPPED_MPS)
    safe_m = SAFE_GAP_M + SAFE_HEADWAY_S * course.motion.speed
    start += int(np.isfinite(gap_m[start:]).argmax())
    if step.do is Do.GAP:
        wanted_m = gap_m[start] + (step.by or 0.0) if step.to is None else step.to
        miss = _beyond(gap_m - np.maximum(wanted_m, safe_m), GAP_TOLERANCE_M)
        return Target(miss, GAP_TOLERANCE_M, HELD_S)
    headway_s = gap_m[start] / speed[start]
    if step.do is Do.WIDER_GAP:
        miss = np.minimum(gap_m - (headway_s + HEADWAY_CHANGE_S) * speed, 0.0)
    else:
        most_m = np.maximum((headway_s - HEADWAY_CHANGE_S) * speed, safe_m + GAP_TOLERANCE_M)
        miss = np.maximum(gap_m - most_m, 0.0)
    return Target(miss, GAP_TOLERANCE_M, 0.0)


def _beyond(error: Floats, tolerance: float) -> Floats:
    return error - np.clip(error, -tolerance, tolerance)
