"""Goals along the road: speeds, gaps and waits."""

from __future__ import annotations

from dataclasses import replace

from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, STANDOFF_M, Following
from drive_stack.world.plan import Do, Outcome
from schedulingdsl import Planner, Role

NOTCH_MPS = 2.0  # What "faster" must at least mean, and what a bare Accelerate adds.
NOTCH_SPARE_MPS = 0.8
SLOWEST_MPS = 0.5
NOTCH_S, NOTCH_SPARE_S = 0.5, 0.2
SPEED_TOLERANCE_MPS, GAP_TOLERANCE_M = 0.35, 1.5
HOLD_S = 1.1
CATCHING_UP_MPS = 6.0


class ReachSpeed(Goal):
    def begin(self, start: Moment) -> None:
        step, speed = self.step, start.situation.speed
        self._before, self._start = self.driver.wished_speed, speed
        self._sign = -1 if step.do is Do.SLOWER else 1
        self._open_ended = step.to is None and step.by is None
        change = NOTCH_MPS + NOTCH_SPARE_MPS if step.by is None else step.by
        self._target = max(speed + self._sign * change, SLOWEST_MPS) if step.to is None else step.to
        if step.do is Do.SLOWER:
            self._target = min(self._target, speed)

    def select(self, planner: Planner, now: Moment) -> None:
        driver, limit = self.driver, now.view.speed_limit
        driver.select(planner)
        driver.supervisor.stop_blending()
        if not self.under_way:
            self.under_way, set_speed = True, driver.set_speed(now.view)
            held_back = self._open_ended and self._sign > 0 and set_speed > self._target
            driver.wished_speed = driver.wished_speed if held_back else self._target
            if self._target > limit + SPEED_TOLERANCE_MPS:
                self.note = (
                    f"the speed limit here is {limit * 3.6:.0f} km/h, so I will keep to that"
                )

    def check(self, now: Moment) -> Ending | None:
        speed, limit = now.view.speed, now.view.speed_limit
        self.reached = abs(speed - min(self._target, limit)) < SPEED_TOLERANCE_MPS
        self.driver.hurrying = self.under_way and self._target > self._start
        if self._open_ended:
            self.reached |= self._sign * (speed - self._target) > 0.1 - NOTCH_SPARE_MPS
        return self.held(now, HOLD_S) if self.under_way else None

    def abandon(self) -> None:
        self.driver.wished_speed = self._before


class ReachGap(Goal):
    def begin(self, start: Moment) -> None:
        step, lead = self.step, start.situation.car(Role.FRONT)
        self._before, self._had_lead = self.driver.following, lead is not None
        gap, speed = lead.gap_m if lead else 0.0, max(start.situation.speed, 1.0)
        self._sign = 1 if step.do is Do.WIDER_GAP else -1
        self._headway_s = gap / speed + self._sign * NOTCH_S
        self._gap_m = gap + step.by if step.by is not None else step.to
        spare_s = self._sign * NOTCH_SPARE_S - STANDOFF_M / speed
        headway_s = max(self._headway_s + spare_s, SHORTEST_HEADWAY_S)
        self._following = Following(self._before.headway_s, self._gap_m)
        if self._gap_m is None:
            self._following = Following(headway_s)

    def select(self, planner: Planner, now: Moment) -> None:
        self.driver.select(planner)
        self.driver.supervisor.stop_blending()
        self.driver.following, self.under_way = replace(self._following, eager=True), True

    def check(self, now: Moment) -> Ending | None:
        lead, speed = now.situation.car(Role.FRONT), now.view.speed
        if lead is None or not self._had_lead:
            if self.step.to is not None:
                self.driver.following = self._before = self._following
            return Ending(Outcome.REFUSED, "there is no vehicle ahead to keep a gap to")
        if not self.under_way:
            return None
        self.driver.least_speed = lead.speed + CATCHING_UP_MPS
        smallest = STANDOFF_M + SHORTEST_HEADWAY_S * speed
        if self._gap_m is None:
            self.reached = (
                self._sign * (lead.gap_m - (self._headway_s + self._sign * 0.05) * speed) > 0
            )
            self.reached |= self._sign < 0 and lead.gap_m < smallest + 0.5
        else:
            self.reached = abs(lead.gap_m - max(self._gap_m, smallest)) < GAP_TOLERANCE_M
            if self._gap_m < smallest - GAP_TOLERANCE_M and not self.note:
                self.note = f"the smallest safe gap is {smallest:.0f} m, so I will keep to that"
        if ending := self.held(now, HOLD_S):
            self.driver.following = self._following
            # Holding a gap takes the lead's speed, which may be above the set one.
            if self.driver.set_speed(now.view) < lead.speed + 1.0:
                self.driver.wished_speed = lead.speed + 1.0
        return ending

    def abandon(self) -> None:
        self.driver.following = self._before


class Wait(Goal):
    def begin(self, start: Moment) -> None:
        self._elapsed_s = self._travelled_m = 0.0

    def check(self, now: Moment) -> Ending | None:
        self._elapsed_s += now.view.present.dt
        self._travelled_m += now.view.speed * now.view.present.dt
        if self.step.meters is not None and self.driver.parked:
            return Ending(Outcome.REFUSED, "we are stopped, so that distance would never pass")
        self.under_way = True
        waited = self._elapsed_s >= (self.step.seconds or 0.0)
        return DONE if waited and self._travelled_m >= (self.step.meters or 0.0) else None


class FreeScript(Goal):
    """A script without a plan. It is over when its last line is, so it never ends by itself."""

    def begin(self, start: Moment) -> None:
        self.driver.parked = False

    def select(self, planner: Planner, now: Moment) -> None:
        driver, limit = self.driver, now.view.speed_limit
        driver.select(planner)
        if notch := {Planner.ACCELERATE: NOTCH_MPS, Planner.DECELERATE: -NOTCH_MPS}.get(planner):
            driver.wished_speed = min(max(min(driver.set_speed(now.view), limit) + notch, 0), limit)

    def check(self, now: Moment) -> Ending | None:
        target = min(self.driver.set_speed(now.view), now.view.speed_limit)
        self.reached = abs(now.view.speed - target) < SPEED_TOLERANCE_MPS
        return None
