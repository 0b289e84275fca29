"""Goals tied to a place: stopping, moving off, and junctions."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from drive_stack.inner import access
from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.halting import at_rest
from drive_stack.inner.steps import HALTS
from drive_stack.inner.view import View
from drive_stack.world.plan import Do, Outcome
from drive_stack.world.side import Side, Turn
from planners.boxes import Floats
from schedulingdsl import Planner

MOVING_MPS = 2.2
TURNING_MPS, BRAKING_MPS2 = 6.0, 3.0
BEND_CURVATURE = 1 / 300
BEND_RAD = 0.25

_TURNS = {Do.TURN_LEFT: Turn.LEFT, Do.TURN_RIGHT: Turn.RIGHT, Do.STRAIGHT: Turn.STRAIGHT}


class Halt(Goal):
    def begin(self, start: Moment) -> None:
        self._at_kerb = self.step.do is Do.PULL_OVER

    def select(self, planner: Planner, now: Moment) -> None:
        # Once it has been granted, the stop is seen through.
        if not self.under_way:
            # A speed of zero is a stop, whichever planner its script has in mind.
            super().select(Planner.STOP if self.step.do is Do.SPEED else planner, now)

    def check(self, now: Moment) -> Ending | None:
        driver = self.driver
        self.under_way = driver.supervisor.halting
        if self._at_kerb and not self.under_way and access.fenced_off(now.view, now.situation.kerb):
            return Ending(Outcome.REFUSED, "a solid line is between us and the kerb")
        driver.needs.lining_up = self._at_kerb and now.situation.has_lane(now.situation.kerb)
        asked = driver.parked or driver.requested in HALTS
        self.reached = asked and not driver.supervisor.changing
        self.reached &= at_rest(now.view, at_kerb=self._at_kerb)
        driver.parked |= self.reached
        return DONE if self.reached else None


class Resume(Goal):
    def begin(self, start: Moment) -> None:
        if self.driver.set_speed(start.view) < MOVING_MPS + 0.5:
            self.driver.wishes = replace(self.driver.wishes, speed=None)

    def select(self, planner: Planner, now: Moment) -> None:
        self.driver.select(planner)
        self.under_way = True

    def check(self, now: Moment) -> Ending | None:
        self.reached = self.under_way and now.view.speed > MOVING_MPS
        return DONE if self.reached else None


class PassJunction(Goal):
    def begin(self, start: Moment) -> None:
        self._exit: Floats | None = None

    def check(self, now: Moment) -> Ending | None:
        view = now.view
        if self.driver.parked:
            return Ending(Outcome.REFUSED, "we are stopped, so the junction would never come")
        if self._exit is None:
            junction = view.corridor.next_junction(view.s)
            spans = [span for span in (junction, _next_bend(view)) if span]
            if not spans:
                self.note = "I see no junction or bend ahead yet"
                return None
            # A bend that leads into a junction is part of it.
            end = junction[1] if junction and junction[0] < min(spans)[1] + 5 else min(spans)[1]
            self._exit, self.note = view.corridor.path.points[view.corridor.path.index(end)], ""
        self.patient = True
        return DONE if _past(view, self._exit) else None


class TakeTurn(Goal):
    def begin(self, start: Moment) -> None:
        self._turn = _TURNS[self.step.do]
        self._entry: Floats | None = None
        self._side: Side | None = None
        self._corridor = start.view.corridor

    def side(self, now: Moment) -> Side | None:
        return self._side

    def check(self, now: Moment) -> Ending | None:
        view, driver = self.driver.supervisor.view, self.driver
        if self._entry is None:
            return self._aim(view)
        entry_s = float(view.corridor.path.project(self._entry)[0])
        if view.corridor is not self._corridor:
            self._corridor = view.corridor
            self._side = driver.router.side_for_turn(view.corridor, entry_s)
        driver.needs.lining_up = self._side is not None
        self.patient = self._side is None and not driver.parked
        self.under_way = self.patient
        if self._side and view.centre_s > entry_s:
            return Ending(Outcome.GAVE_UP, "I could not reach the turning lane in time")
        if self._side is None and driver.requested is not Planner.CRUISE:
            driver.select(Planner.CRUISE)
        junction = view.corridor.next_junction(entry_s + 1.0)
        self.reached = junction is None or view.s - view.vehicle.rear_overhang_m > junction[1]
        if self.reached:
            driver.router.forget_turn()
        return DONE if self.reached else None

    def abandon(self) -> None:
        super().abandon()
        self.driver.router.forget_turn()

    def _aim(self, view: View) -> Ending | None:
        corridor, router = view.corridor, self.driver.router
        junction = corridor.next_junction(view.centre_s)
        if junction and junction[0] < view.centre_s:
            junction = corridor.next_junction(junction[1])
        if junction is None:
            if corridor.roadmap.successors(corridor.lanes[-1]):
                self.note = "I see no junction ahead yet"
                return None
            return Ending(Outcome.REFUSED, "there is no junction ahead")
        room = junction[0] - view.s
        too_fast = view.speed**2 - TURNING_MPS**2 > 2 * BRAKING_MPS2 * room
        if too_fast and self._turn is not Turn.STRAIGHT:
            return Ending(Outcome.REFUSED, "we are too close to the junction to turn safely")
        if not router.take_turn(corridor, junction[0], self._turn):
            return Ending(Outcome.REFUSED, f"the next junction has no way {self._turn}")
        self._entry, self.note = corridor.path.points[corridor.path.index(junction[0])], ""
        self._corridor, self._side = corridor, router.side_for_turn(corridor, junction[0])
        return None


def _past(view: View, point: Floats) -> bool:
    return view.s - view.vehicle.rear_overhang_m > float(view.corridor.path.project(point)[0])


def _next_bend(view: View) -> tuple[float, float] | None:
    path = view.corridor.path
    bending = np.abs(path.curvature) > BEND_CURVATURE
    edges = np.flatnonzero(np.diff(bending, prepend=False, append=False)).reshape(-1, 2)
    for first, last in (edges - (0, 1)).tolist():
        if path.s[last] > view.s and abs(path.heading[last] - path.heading[first]) > BEND_RAD:
            return float(path.s[first]), float(path.s[last])
    return None
