"""What all goals share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from drive_stack.inner.driver import Driver
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import side_for
from drive_stack.inner.view import View
from drive_stack.world.plan import Outcome, Step
from drive_stack.world.side import Side
from schedulingdsl import Planner


class Moment(NamedTuple):
    view: View
    situation: Situation


class Ending(NamedTuple):
    outcome: Outcome
    reason: str = ""


DONE = Ending(Outcome.DONE)


class Goal(ABC):
    def __init__(self, step: Step, driver: Driver, start: Moment) -> None:
        self.step, self.driver = step, driver
        self.note = ""  # Something to tell the passenger.
        self.reached = False  # The script's `is_target_reached`.
        self.under_way = False  # A script is not replaced while its target is being pursued.
        self.patient = False  # The step is waiting for the road, and is not given up meanwhile.
        self._held_s = 0.0
        self._wishes_before = driver.wishes
        self.begin(start)

    @abstractmethod
    def begin(self, start: Moment) -> None:
        """Takes the measurements that the step is relative to."""

    @abstractmethod
    def check(self, now: Moment) -> Ending | None: ...

    def side(self, now: Moment) -> Side | None:
        return side_for(self.step, now.situation)

    def select(self, planner: Planner, now: Moment) -> None:
        self.driver.select(planner)

    def abandon(self) -> None:
        """Undoes what an unfinished step has changed."""
        self.driver.wishes = self._wishes_before
        self.driver.supervisor.withdraw()

    def held(self, now: Moment, duration_s: float) -> Ending | None:
        """Done once the target has stayed reached for so long."""
        self._held_s = self._held_s + now.view.present.dt if self.reached else 0.0
        return DONE if self._held_s > duration_s else None
