"""What the car is trying to do now: the selected planner, the step's needs, the standing wishes."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from drive_stack.inner import access
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, Following
from drive_stack.inner.lineup import lineup_speed
from drive_stack.inner.proposal import Proposal
from drive_stack.inner.router import Router
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import HALTS, LANE_CHANGE, SIDE_OF
from drive_stack.inner.supervisor import Request, Supervisor
from drive_stack.inner.view import View
from drive_stack.world.side import Side
from planners.pace import Mode
from schedulingdsl import Planner

LEAST_HELD_MPS = 5.0
OWN_LANE_CHOICE_S = 30.0  # How long the passenger's choice of lane outranks the route's.
LANE_END_M, LANE_END_S = 60.0, 10.0  # How long before its lane ends the car seeks a gap.
LEEWAY_MPS = 3.0  # How far above a requested speed the car may go, to merge.
CONTROLLED_STOP = Mode(0.0, 0.0, 2.5)
ACCEL_MPS2, EASING_MPS2, SLOWING_MPS2 = 1.8, 1.0, 1.9


@dataclass(frozen=True)
class Wishes:
    """What the passenger asked for, which outlasts the instruction."""

    speed: float | None = None
    following: Following | None = None


@dataclass
class Needs:
    """What the step in hand calls for, which ends with it."""

    least_speed: float = 0.0  # Even above the set speed.
    most_speed: float = math.inf
    hurrying: bool = False  # All the room there is ahead.
    lining_up: bool = False  # A gap in the next lane,
    towards: Side | None = None  # on this side, if that is known.


class Driver:
    def __init__(self, router: Router, supervisor: Supervisor, settings: Settings) -> None:
        self.router, self.supervisor, self.settings = router, supervisor, settings
        self.wishes, self.needs = Wishes(), Needs()
        self.parked = False  # Stopped at the passenger's word, until another moves the car.
        self._selected: Planner | None = None
        self._starting_speed: float | None = None
        self._changes_before = 0
        self._lane_chosen_s = -math.inf

    @property
    def requested(self) -> Planner:
        return self._selected or Planner.CRUISE

    @property
    def planner(self) -> Planner:
        """The one that is driving."""
        if side := self.supervisor.changing:
            return LANE_CHANGE[side]
        if self.supervisor.halting:
            return self.requested
        if self.parked:
            return Planner.STOP
        return Planner.CRUISE if self.requested in (*SIDE_OF, *HALTS) else self.requested

    @property
    def following(self) -> Following:
        return self.wishes.following or Following(self.settings.headway_s)

    @property
    def change_completed(self) -> bool:
        return self.supervisor.changes > self._changes_before

    @property
    def wants_change(self) -> bool:
        pending = self.requested in SIDE_OF and not self.change_completed
        return pending or self.requested is Planner.PULL_OVER

    def set_speed(self, view: View) -> float:
        if self._starting_speed is None:
            self._starting_speed = view.speed
        if self.wishes.speed is not None:
            return self.wishes.speed
        if self.settings.cruise is Cruise.HOLD:
            return max(self._starting_speed, LEAST_HELD_MPS)
        if math.isnan(view.corridor.posted[view.here]):
            return max(self._starting_speed, self.settings.default_speed_mps)
        return math.inf  # The corridor's own cap holds the car to each limit as it comes.

    def select(self, planner: Planner | None) -> None:
        """None is a script that has yet to choose. A car that needs a gap waits for it parked."""
        self._selected = planner
        if planner is Planner.PULL_OVER or (
            planner and planner not in HALTS and not self.needs.lining_up
        ):
            self.parked = False
        if planner in SIDE_OF:
            self._changes_before = self.supervisor.changes

    def relax(self) -> None:
        """Back to Cruise at the end of a step."""
        self.select(None)
        self.needs = Needs()

    def drive(self, view: View, situation: Situation) -> Proposal:
        side = SIDE_OF.get(self.requested) if not self.change_completed else None
        at_kerb = self.requested is Planner.PULL_OVER
        if (
            at_kerb
            and situation.has_lane(situation.kerb)
            and not access.refusal(view, situation.kerb)
        ):
            side = situation.kerb
        if side:
            self._lane_chosen_s = view.present.clock_s
        elif self.parked:
            return self.halt()

        needs, wishes, stop = self.needs, self.wishes, self.requested in HALTS
        set_speed = min(max(self.set_speed(view), needs.least_speed), needs.most_speed)
        request = Request(
            CONTROLLED_STOP if self.parked else self._mode(situation, set_speed),
            self._following(),
            set_speed,
            most_speed=math.inf if wishes.speed is None else set_speed + LEEWAY_MPS,
            kept_gap=wishes.following,
            change=side or (None if stop else self._side_for_road(view)),
            stop=stop,
            at_kerb=at_kerb,
        )
        proposal = self.supervisor.drive(request)
        self.parked &= not self.supervisor.changing
        return proposal

    def halt(self) -> Proposal:
        """A stop in lane, wherever the car is."""
        return self.supervisor.drive(Request(CONTROLLED_STOP, self.following, set_speed=0.0))

    def _mode(self, situation: Situation, set_speed: float) -> Mode:
        planner, side = self.requested, SIDE_OF.get(self.requested, self.needs.towards)
        if self.needs.lining_up and self._selected and side and situation.has_lane(side):
            speed = lineup_speed(planner, situation, side) or set_speed
            return Mode(speed, ACCEL_MPS2, SLOWING_MPS2)
        return Mode(
            set_speed, ACCEL_MPS2, SLOWING_MPS2 if planner is Planner.DECELERATE else EASING_MPS2
        )

    def _following(self) -> Following:
        """At the smallest safe gap while the car makes for a speed, or for a gap beside."""
        needs, following = self.needs, replace(self.following, may_pull_out=self.needs.lining_up)
        holding_place = needs.lining_up and self.wants_change and not self.wishes.following
        if following.eager or not (
            self.requested is Planner.ACCELERATE or needs.hurrying or holding_place
        ):
            return following
        return Following(SHORTEST_HEADWAY_S, may_pull_out=needs.lining_up, eager=needs.hurrying)

    def _side_for_road(self, view: View) -> Side | None:
        """The lane change that a lane's end or the route calls for."""
        corridor = view.corridor
        if (
            corridor.end is not None
            and corridor.end - view.s < LANE_END_M + LANE_END_S * view.speed
        ):
            return corridor.merge
        if self.needs.lining_up or view.present.clock_s < self._lane_chosen_s + OWN_LANE_CHOICE_S:
            return None
        side = self.router.side_for_route(corridor, view.centre_s)
        return side if side and access.lane_exists(view, side) else None
