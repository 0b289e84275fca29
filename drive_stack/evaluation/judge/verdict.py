"""Goes through a plan's steps in order, then looks for the first thing that spoiled it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from drive_stack.evaluation.judge.course import Course
from drive_stack.evaluation.judge.findings import Attempt, Cause, Failure
from drive_stack.evaluation.judge.lane_changes import cut_offs, unasked_changes
from drive_stack.evaluation.judge.pace import lapses, unasked_stops
from drive_stack.evaluation.judge.steps import ROUNDING, completion
from drive_stack.evaluation.scores import Assessment
from drive_stack.world.plan import Plan
from drive_stack.world.scenario import Drive, Scenario


@dataclass(frozen=True)
class Verdict:
    cause: Cause  # Of the earliest failure.
    sentence: str
    done_at_s: tuple[float | None, ...]  # For each step of the plan.

    @property
    def realized(self) -> bool:
        return self.cause is Cause.NONE


def judge(
    scenario: Scenario, drive: Drive, plan: Plan, said_at_s: float, assessment: Assessment
) -> Verdict:
    """Judges the drive from when the plan was asked for to its end."""
    said = int(drive.time_s.searchsorted(said_at_s - ROUNDING))
    done_at_s: list[float | None] = [None] * len(plan)
    if said == len(drive.time_s):
        return Verdict(Cause.NOT_DONE, "The drive ended before the words.", tuple(done_at_s))

    course = Course(scenario, drive)
    attempts, failures, start = [], list(_collisions(course, assessment, said)), said
    for i, step in enumerate(plan):
        done = completion(course, step, start, assessment.series.in_one_lane)
        if isinstance(done, Failure):
            attempts.append(Attempt(step, start, None))
            failures.append(done)
            break
        attempts.append(Attempt(step, start, done))
        done_at_s[i], start = float(drive.time_s[done]), done
    failures += cut_offs(course, assessment.collisions, said)
    failures += unasked_changes(course, attempts, said)
    failures += unasked_stops(course, attempts, said)
    failures += lapses(course, attempts)

    if not failures:
        sentence = "Every step was done." if plan else "The car drove on in its lane."
        return Verdict(Cause.NONE, sentence, tuple(done_at_s))
    earliest = min(failures, key=lambda failure: failure.frame)
    return Verdict(earliest.cause, earliest.sentence, tuple(done_at_s))


def _collisions(course: Course, assessment: Assessment, said: int) -> Iterator[Failure]:
    for hit in assessment.collisions:
        if hit.at_fault and hit.frame >= said:
            sentence = f"The car hit {course.tracks.names[hit.track]} {course.at(hit.frame)}."
            yield Failure(hit.frame, Cause.COLLISION, sentence)
