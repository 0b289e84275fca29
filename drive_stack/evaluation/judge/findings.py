"""What the judge finds out about a drive: when steps ran, and what went wrong."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from drive_stack.world.plan import Step


class Cause(StrEnum):
    """Why a plan was not realized."""

    NONE = "none"
    COLLISION = "collision"
    CUT_OFF = "cut_off"
    UNASKED_LANE_CHANGE = "unasked_lane_change"
    UNASKED_STOP = "unasked_stop"
    NOT_KEPT = "not_kept"
    WRONG_WAY_AT_JUNCTION = "wrong_way_at_junction"
    NO_LEAD = "no_lead"
    NOT_DONE = "not_done"


class Failure(NamedTuple):
    frame: int
    cause: Cause
    sentence: str


class Attempt(NamedTuple):
    """A step that was reached. It starts in the frame in which the one before it was done."""

    step: Step
    start: int
    done: int | None

    def covers(self, frame: int) -> bool:
        return self.start <= frame and (self.done is None or frame <= self.done)
