"""What the car is trying to do now: the selected planner and the passenger's standing wishes."""

from __future__ import annotations

import math
from dataclasses import replace

from drive_stack.inner import access
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, Following
from drive_stack.inner.lineup import lineup_speed
from drive_stack.inner.proposal import Proposal
from drive_stack.inner.router import Router
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import LANE_CHANGE, SIDE_OF
from drive_stack.inner.supervisor import Request, Supervisor
from drive_stack.inner.view import View
from drive_stack.world.side import Side
from planners.pace import Mode
from schedulingdsl import Planner

LEAST_HELD_MPS = 5.0
OWN_LANE_CHOICE_S = 30.0  # How long the passenger's choice of lane outranks the route's.
MERGE_M, MERGE_S = 60.0, 10.0  # How long before its lane ends the car starts looking for a gap.
CONTROLLED_STOP = Mode(0.0, 0.0, 2.5)

RATES_MPS2 = {  # Speeding up and slowing down.
    Planner.CRUISE: (1.8, 1.0),
    Planner.ACCELERATE: (1.8, 1.0),
    Planner.DECELERATE: (1.0, 1.9),
}


class Driver:
    def __init__(self, router: Router, supervisor: Supervisor, settings: Settings) -> None:
        self.router, self.supervisor, self.settings = router, supervisor, settings
        self.requested = Planner.CRUISE
        self.wished_speed: float | None = None
        self.following = Following(settings.headway_s)
        self.parked = False  # Stopped at the passenger's word, until another moves the car.
        self.least_speed = 0.0  # What the step in hand needs, even above the set speed.
        self.hurrying = False  # The step in hand needs all the room there is ahead.
        self.lining_up = False  # The step in hand needs a gap in the next lane,
        self.towards: Side | None = None  # on this side, if that is known.
        self._selected = False
        self._pace = Planner.CRUISE
        self._starting_speed: float | None = None
        self._changes_before = 0
        self._lane_chosen_s = -math.inf

    def set_speed(self, view: View) -> float:
        if self._starting_speed is None:
            self._starting_speed = view.speed
        if self.wished_speed is not None:
            return self.wished_speed
        if self.settings.cruise is Cruise.HOLD:
            return max(self._starting_speed, LEAST_HELD_MPS)
        if math.isnan(view.corridor.posted[view.here]):
            return max(self._starting_speed, self.settings.default_speed_mps)
        return math.inf  # The corridor's own cap holds the car to each limit as it comes.

    def select(self, planner: Planner) -> None:
        self.requested, self.parked = planner, self.parked and planner in _HALTS
        self._selected = True
        self._pace = planner if planner in RATES_MPS2 else Planner.CRUISE
        if planner in SIDE_OF:
            self._changes_before = self.supervisor.changes

    def relax(self) -> None:
        """Back to Cruise between scripts and steps. A parked car stays parked."""
        self.requested = self._pace = Planner.CRUISE
        self.least_speed, self.hurrying = 0.0, False
        self.lining_up = self._selected = False

    @property
    def change_completed(self) -> bool:
        return self.supervisor.changes > self._changes_before

    @property
    def wants_change(self) -> bool:
        pending = self.requested in SIDE_OF and not self.change_completed
        return pending or self.requested is Planner.PULL_OVER

    @property
    def planner(self) -> Planner:
        """The one that is driving."""
        if side := self.supervisor.changing:
            return LANE_CHANGE[side]
        if self.supervisor.halting:
            return self.requested
        return Planner.STOP if self.parked else self._pace

    def drive(self, view: View, situation: Situation) -> Proposal:
        set_speed = max(self.set_speed(view), self.least_speed)
        speed, rates = set_speed, RATES_MPS2[self._pace]
        towards = SIDE_OF.get(self.requested, self.towards)
        if self.lining_up and self._selected and towards and situation.has_lane(towards):
            speed = lineup_speed(self._pace, situation, towards) or set_speed
            rates = RATES_MPS2[Planner.ACCELERATE][0], RATES_MPS2[Planner.DECELERATE][1]
        following = replace(self.following, may_pull_out=self.lining_up)
        if self._presses_on and not following.eager:
            following = replace(following, headway_s=SHORTEST_HEADWAY_S, eager=self.hurrying)
        request = Request(Mode(speed, *rates), following, set_speed)
        if self.parked:
            return self.halt()

        side = SIDE_OF.get(self.requested) if not self.change_completed else None
        if self.requested is Planner.PULL_OVER and situation.has_lane(situation.kerb):
            side = None if access.refusal(view, situation.kerb) else situation.kerb
        if side:
            self._lane_chosen_s = view.present.clock_s
        stop, at_kerb = self.requested in _HALTS, self.requested is Planner.PULL_OVER
        change = side or (None if stop else self._side_for_road(view))
        request = replace(request, change=change, stop=stop, at_kerb=at_kerb)
        return self.supervisor.drive(request)

    @property
    def _presses_on(self) -> bool:
        """Whether to follow at the smallest safe gap, as when making for a gap beside."""
        return (
            self._pace is Planner.ACCELERATE
            or self.hurrying
            or (self.lining_up and self.wants_change)
        )

    def halt(self) -> Proposal:
        """A stop in lane, wherever the car is."""
        return self.supervisor.drive(Request(CONTROLLED_STOP, self.following, set_speed=0.0))

    def _side_for_road(self, view: View) -> Side | None:
        """The lane change that a lane's end or the route calls for."""
        corridor = view.corridor
        if corridor.end is not None and corridor.end - view.s < MERGE_M + MERGE_S * view.speed:
            return corridor.merge
        if self.lining_up or view.present.clock_s < self._lane_chosen_s + OWN_LANE_CHOICE_S:
            return None
        side = self.router.side_for_route(corridor, view.centre_s)
        return side if side and access.lane_exists(view, side) else None


_HALTS = (Planner.STOP, Planner.PULL_OVER)
