"""Goals along the road: speeds, gaps and waits."""

from __future__ import annotations

from dataclasses import replace

from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, STANDOFF_M, Following
from drive_stack.inner.situation import Car
from drive_stack.world.plan import Do, Outcome
from schedulingdsl import Planner, Role

NOTCH_MPS = 2.0  # What "faster" must at least mean, and what a bare Accelerate adds.
NOTCH_S = 0.5
SPARE_MPS, SPARE_S = 0.8, 0.2  # A notch is aimed this far past,
SURE_MPS, SURE_S = 0.1, 0.05  # and is reached this far past.
SLOWEST_MPS = 0.5
QUEUING_MPS = (
    2.5  # Below this, the present speed says nothing of how the passenger wants to travel.
)
SPEED_TOLERANCE_MPS, GAP_TOLERANCE_M = 0.35, 1.5
HOLD_S = 1.1
CATCHING_UP_MPS, KEEPING_UP_MPS = 6.0, 1.0


class ReachSpeed(Goal):
    def begin(self, start: Moment) -> None:
        step, self._from = self.step, start.situation.speed
        self._sign = -1 if step.do is Do.SLOWER else 1
        self._open_ended = step.to is None and step.by is None
        change = self._sign * (NOTCH_MPS + SPARE_MPS if step.by is None else step.by)
        self._target = max(self._from + change, SLOWEST_MPS) if step.to is None else step.to

    def select(self, planner: Planner, now: Moment) -> None:
        driver, limit = self.driver, now.view.speed_limit
        driver.select(planner)
        driver.supervisor.stop_blending()
        if self.under_way:
            return
        self.under_way = True
        # A car that traffic holds back is not given a lower set speed by "faster".
        loose = self.step.do is Do.FASTER and (self._open_ended or self._from < QUEUING_MPS)
        self._open_ended |= loose
        if not (loose and driver.set_speed(now.view) > self._target):
            driver.wishes = replace(driver.wishes, speed=self._target)
        if self._target > limit + SPEED_TOLERANCE_MPS:
            self.note = f"the speed limit here is {limit * 3.6:.0f} km/h, so I will keep to that"

    def check(self, now: Moment) -> Ending | None:
        if self.step.do is Do.SLOWER and self._from < QUEUING_MPS:
            return Ending(Outcome.REFUSED, "we are barely moving; tell me a speed to keep to")
        speed, limit = now.view.speed, now.view.speed_limit
        self.driver.needs.hurrying = self.under_way and self._target > self._from
        self.reached = abs(speed - min(self._target, limit)) < SPEED_TOLERANCE_MPS
        if self._open_ended:
            self.reached |= (
                self._sign * (speed - self._from) > (self.step.by or NOTCH_MPS) + SURE_MPS
            )
        return self.held(now, HOLD_S) if self.under_way else None


class ReachGap(Goal):
    def begin(self, start: Moment) -> None:
        step, speed, before = self.step, start.situation.speed, self.driver.following
        self._lead = start.situation.car(Role.FRONT)
        gap = self._lead.gap_m if self._lead else 0.0
        self._gap_m = step.to if step.by is None else gap + step.by
        self._sign = 1 if step.do is Do.WIDER_GAP else -1
        self._closing = step.do is Do.CLOSER_GAP or (self._gap_m is not None and self._gap_m < gap)
        self._queuing = speed < QUEUING_MPS
        self._headway_s = gap / max(speed, QUEUING_MPS) + self._sign * NOTCH_S
        if self._gap_m is not None:
            self._following = Following(before.headway_s, self._gap_m)
        elif self._queuing:
            self._following = _headway(before.headway_s + self._sign * (NOTCH_S + SPARE_S))
        else:
            aim_s = self._headway_s + self._sign * SPARE_S - STANDOFF_M / speed
            self._following = _headway((min if self._closing else max)(aim_s, before.headway_s))

    def select(self, planner: Planner, now: Moment) -> None:
        driver, self.under_way = self.driver, True
        driver.select(planner)
        driver.supervisor.stop_blending()
        driver.wishes = replace(driver.wishes, following=replace(self._following, eager=True))

    def check(self, now: Moment) -> Ending | None:
        driver, lead = self.driver, now.situation.car(Role.FRONT) if self._lead else None
        if lead is None and self.step.to is None:
            return Ending(Outcome.REFUSED, "there is no vehicle ahead to keep a gap to")
        if lead is None or driver.parked or (self._queuing and self._gap_m is None):
            self.note = "I will keep that gap once we are following someone"
            return self._settle()
        if not self.under_way:
            return None
        # Finding a gap takes more than the lead's speed, unless the passenger has named their own.
        may_speed_up = self.step.do is not Do.WIDER_GAP and driver.wishes.speed is None
        gaining = CATCHING_UP_MPS if self._closing else KEEPING_UP_MPS
        driver.needs.least_speed = (lead.speed + gaining) * may_speed_up
        self.reached = self._reached(lead, now.view.speed)
        if not self.held(now, HOLD_S):
            return None
        if may_speed_up and driver.set_speed(now.view) < lead.speed + KEEPING_UP_MPS:
            driver.wishes = replace(driver.wishes, speed=lead.speed + KEEPING_UP_MPS)
        return self._settle()

    def _reached(self, lead: Car, speed: float) -> bool:
        smallest = STANDOFF_M + SHORTEST_HEADWAY_S * speed
        if self._gap_m is None:
            past_s = self._sign * (lead.gap_m / max(speed, SLOWEST_MPS) - self._headway_s)
            return past_s > SURE_S or (
                self._closing and lead.gap_m < smallest + GAP_TOLERANCE_M / 3
            )
        if self._gap_m < smallest - GAP_TOLERANCE_M and not self.note:
            self.note = f"the smallest safe gap is {smallest:.0f} m, so I will keep to that"
        return abs(lead.gap_m - max(self._gap_m, smallest)) < GAP_TOLERANCE_M

    def _settle(self) -> Ending:
        self.driver.wishes = replace(self.driver.wishes, following=self._following)
        return DONE


class Wait(Goal):
    def begin(self, start: Moment) -> None:
        self._elapsed_s = self._travelled_m = 0.0
        self.patient = True

    def check(self, now: Moment) -> Ending | None:
        self._elapsed_s += now.view.present.dt
        self._travelled_m += now.view.speed * now.view.present.dt
        if self.step.meters is not None and self.driver.parked:
            return Ending(Outcome.REFUSED, "we are stopped, so that distance would never pass")
        waited = self._elapsed_s >= (self.step.seconds or 0.0)
        return DONE if waited and self._travelled_m >= (self.step.meters or 0.0) else None


def _headway(seconds: float) -> Following:
    return Following(max(seconds, SHORTEST_HEADWAY_S))
