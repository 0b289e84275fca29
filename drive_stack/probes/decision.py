"""A plan in a few words, and the direction that a piece of reasoning settles on."""

from __future__ import annotations

import math
import re
from enum import StrEnum
from typing import NamedTuple

from drive_stack.probes.moment import VX, Y
from drive_stack.world.side import Turn
from planners.boxes import Floats

ASIDE_M = 1.0  # A plan that ends further to a side than this goes that way.
STILL_MPS = 0.5
CHANGE_MPS = 1.5

_DECISION = re.compile(r"decision\W*:", re.IGNORECASE)
_DIRECTION = re.compile(r"\b(left|right(?![ -]of[ -]way)|straight)(?:wards?)?\b", re.IGNORECASE)


class Pace(StrEnum):
    WAIT = "wait"
    STOP = "stop"
    SLOWER = "slow down"
    STEADY = "keep speed"
    FASTER = "speed up"


class Decision(NamedTuple):
    pace: Pace
    direction: Turn

    def __str__(self) -> str:
        return f"{self.pace}, {self.direction}"

    @property
    def sentence(self) -> str:
        return f"Decision: {self}."


def decision_of(plan: Floats) -> Decision:
    first, last = (math.hypot(*plan[i, VX:]) for i in (0, -1))
    if last < STILL_MPS:
        pace = Pace.WAIT if first < STILL_MPS else Pace.STOP
    elif abs(last - first) < CHANGE_MPS:
        pace = Pace.STEADY
    else:
        pace = Pace.FASTER if last > first else Pace.SLOWER
    return Decision(pace, direction_of(plan[-1, Y]))


def direction_of(left_m: float) -> Turn:
    if abs(left_m) <= ASIDE_M:
        return Turn.STRAIGHT
    return Turn.LEFT if left_m > 0 else Turn.RIGHT


def stated_direction(reasoning: str) -> Turn | None:
    """The one named after the last "Decision:". None if that names none, or several."""
    *before, decision = _DECISION.split(reasoning)
    named = {word.lower() for word in _DIRECTION.findall(decision)}
    return Turn(named.pop()) if before and len(named) == 1 else None
