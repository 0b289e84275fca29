"""What the outer loop asks of whatever understands words and writes scripts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from drive_stack.inner.situation import Situation
from drive_stack.world.plan import Plan, Step
from drive_stack.world.side import Side


@dataclass(frozen=True)
class Understanding:
    """An empty plan asks for nothing. With a `question`, the words were unclear."""

    plan: Plan = ()
    question: str = ""


@dataclass(frozen=True)
class Brief:
    """Everything that a script is written from."""

    step: Step
    side: (
        Side | None
    )  # The lane change that the step needs now; None if none, or if either will do.
    situation: Situation


class Interpreter(Protocol):
    def understand(self, text: str) -> Understanding: ...


class Scheduler(Protocol):
    def schedule(self, brief: Brief) -> str:
        """A SchedulingDSL script for the step."""
