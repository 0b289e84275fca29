"""The goal of a script that runs without a plan: to carry out its last line."""

from __future__ import annotations

from dataclasses import replace

from drive_stack.inner import access
from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.goals.pace import NOTCH_MPS, SPEED_TOLERANCE_MPS
from drive_stack.inner.halting import at_rest
from drive_stack.inner.steps import HALTS, SIDE_OF
from drive_stack.world.plan import Outcome
from schedulingdsl import Monitor, Planner

_NOTCHES = {Planner.ACCELERATE: NOTCH_MPS, Planner.DECELERATE: -NOTCH_MPS}


class FreeScript(Goal):
    def begin(self, start: Moment) -> None:
        self.driver.parked = False

    def select(self, planner: Planner, now: Moment) -> None:
        driver, limit = self.driver, now.view.speed_limit
        driver.select(planner)
        if planner in _NOTCHES:
            speed = min(driver.set_speed(now.view), limit) + _NOTCHES[planner]
            driver.wishes = replace(driver.wishes, speed=min(max(speed, 0.0), limit))

    def check(self, now: Moment) -> Ending | None:
        target = min(self.driver.set_speed(now.view), now.view.speed_limit)
        self.reached = abs(now.view.speed - target) < SPEED_TOLERANCE_MPS
        self.patient = not self.driver.supervisor.denial
        return None

    def abandon(self) -> None:
        """A set speed that a script changed stays changed."""
        self.driver.supervisor.withdraw()

    def ending(self, monitor: Monitor, now: Moment) -> Ending | None:
        driver = self.driver
        if monitor.failed:
            return Ending(Outcome.GAVE_UP, f"line {monitor.line + 1} of the script failed")
        if driver.supervisor.changing:
            return None
        if (side := SIDE_OF.get(driver.requested)) and not driver.change_completed:
            refusal = access.refusal(now.view, side)
            return Ending(Outcome.REFUSED, refusal) if refusal else None
        if monitor.finished and driver.requested in HALTS:
            driver.parked = at_rest(now.view, at_kerb=driver.requested is Planner.PULL_OVER)
            return DONE if driver.parked else None
        return DONE if monitor.finished else None
