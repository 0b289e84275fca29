"""Goals across the road."""

from __future__ import annotations

import numpy as np

from drive_stack.inner import access
from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.steps import SIDE_OF
from drive_stack.world.plan import Outcome
from drive_stack.world.side import Side
from schedulingdsl import Planner, Role

OVERTAKING_RANGE_M = 100.0
PASSING_MPS = 7.0  # How much faster than the overtaken car to go, where the limit allows.
PAST_M = 0.5
LOST_AFTER_S = 2.0
CENTRED_M, STRAIGHT_RAD = 0.3, 0.01


class ChangeLane(Goal):
    def begin(self, start: Moment) -> None:
        self._changes = self.driver.supervisor.changes
        self._open = tuple(Side)

    @property
    def changed(self) -> bool:
        return self.driver.supervisor.changes > self._changes

    def side(self, now: Moment) -> Side | None:
        return super().side(now) or (self._open[0] if len(self._open) == 1 else None)

    def select(self, planner: Planner, now: Moment) -> None:
        if planner not in SIDE_OF or not (self.changed or self.driver.supervisor.changing):
            super().select(planner, now)

    def check(self, now: Moment) -> Ending | None:
        self.reached, self.driver.needs.lining_up = self.changed, not self.changed
        if self.changed:
            return DONE
        if self.driver.supervisor.changing:
            return None
        asked = Goal.side(self, now)
        refusals = {side: access.refusal(now.view, side) for side in ([asked] if asked else Side)}
        self._open = tuple(side for side, refusal in refusals.items() if not refusal)
        return None if self._open else Ending(Outcome.REFUSED, " and ".join(refusals.values()))


class Overtake(ChangeLane):
    def begin(self, start: Moment) -> None:
        super().begin(start)
        lead = start.situation.car(Role.FRONT)
        self._lead = lead if lead and lead.gap_m < OVERTAKING_RANGE_M else None
        self._lost_s = 0.0

    def check(self, now: Moment) -> Ending | None:
        if self._lead is None:
            return Ending(Outcome.REFUSED, "there is nothing ahead to overtake")
        view, others = now.view, now.view.others
        rows = np.flatnonzero(view.present.agents.ids == self._lead.id)
        self._lost_s = 0.0 if len(rows) else self._lost_s + view.present.dt
        if self._lost_s > LOST_AFTER_S:
            return Ending(Outcome.GAVE_UP, "the vehicle to overtake has gone")
        ending = super().check(now)
        self.reached = False
        if ending and ending is not DONE:
            return ending
        self.under_way = self.driver.needs.hurrying = self.changed
        if not len(rows):
            return None
        row = rows[0]
        # The passing speed holds from the moment of pulling out, whatever the script selects.
        out = self.changed or self.driver.supervisor.changing
        self.driver.needs.least_speed = float(others.along[row]) + PASSING_MPS if out else 0.0
        tail = view.s - view.vehicle.rear_overhang_m
        self.reached = self.changed and tail > others.s[row] + others.half_length[row] + PAST_M
        if self.changed and others.along[row] > view.speed_limit - 0.5:
            self.note = "passing would take more than the speed limit"
        return DONE if self.reached else None


class Cancel(Goal):
    def begin(self, start: Moment) -> None:
        """The task that this one replaced has already undone its step."""

    def check(self, now: Moment) -> Ending | None:
        view = now.view
        inside = min(map(view.edge, Side)) > view.vehicle.width_m / 2
        centred = abs(view.centre_d) < CENTRED_M or (inside and abs(view.angle) < STRAIGHT_RAD)
        self.reached = not self.driver.supervisor.changing and (centred or self.driver.parked)
        return DONE if self.reached else None
