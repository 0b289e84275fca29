"""Carries out one instruction: its steps in order, each under the script written for it."""

from __future__ import annotations

from dataclasses import replace

from drive_stack.inner import access
from drive_stack.inner.driver import Driver
from drive_stack.inner.goals import goal_for
from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.halting import at_rest
from drive_stack.inner.interface import Order, Progress
from drive_stack.inner.lineup import hopeless
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import SIDE_OF, UNSCRIPTED, planners_for
from drive_stack.inner.supervisor import PLACE_TO_STOP
from drive_stack.world.plan import TURNS, Do, Outcome, Step
from schedulingdsl import Flag, Monitor, Planner, ScriptError, parse

FRESH_S = 1.0  # A script written longer than this before its step began is soon rewritten.
HELD_BACK_S = 6.0
STUCK_S = 1.5
LINGER_S = 0.5


class Task:
    def __init__(self, order: Order, driver: Driver, heard: Situation) -> None:
        self.number = order.task
        self.ending: Ending | None = None
        self._plan, self._driver = order.plan, driver
        self._heard: Situation | None = heard
        self._index = 0
        self._goal: Goal | None = None
        self._written: dict[int, tuple[str, float]] = {}  # By step: a script, and when it came.
        self._script = ""
        self._monitor: Monitor | None = None
        self._script_s = self._trying_s = 0.0
        self._last_reason = ""

    def receive(self, order: Order, clock_s: float) -> None:
        if order.script and order.step >= self._index:
            self._written[order.step] = order.script, clock_s

    def abandon(self) -> None:
        if self._goal and not self.ending:
            self._goal.abandon()
        self._driver.relax()

    def update(self, now: Moment) -> Situation:
        """Moves the task on by a tick. Returns the situation as its script saw it."""
        driver = self._driver
        # A lane change left over from the last instruction is finished first.
        if self.ending or (self._goal is None and driver.supervisor.changing):
            return now.situation
        if self._goal is None:
            start = Moment(now.view, self._heard or now.situation)
            self._goal, self._heard = goal_for(self._step, driver, start), None
        goal = self._goal
        ending = goal.check(now) or self._script_ending(now) or self._patience(goal, now)
        facts = {
            Flag.TARGET_REACHED: goal.reached,
            Flag.LANE_CHANGE_COMPLETED: driver.change_completed,
        }
        flags = now.situation.flags | {flag for flag, holds in facts.items() if holds}
        now = Moment(now.view, replace(now.situation, flags=flags))
        if ending:
            self._end_step(ending)
        else:
            self._take_script(goal, now)
            self._run_script(goal, now)
        return now.situation

    def progress(self, now: Moment, binding: str) -> Progress:
        goal, monitor, step = self._goal, self._monitor, self._step
        if self.ending:
            return Progress(
                self.number, self._index, self.ending.outcome, reason=self.ending.reason
            )
        if goal is None:
            return Progress(self.number, self._index)
        held_up = (
            binding if goal.under_way and self._trying_s > HELD_BACK_S and not goal.reached else ""
        )
        held_up = "" if held_up == PLACE_TO_STOP else held_up
        denial = self._driver.supervisor.denial if self._driver.requested != Planner.CRUISE else ""
        waiting = denial or self._why_script_waits(goal, now)
        reason = f"waiting, because {waiting}" if waiting else goal.note
        reason = reason or (f"I am held back by {held_up}" if held_up else "")
        self._last_reason = waiting or reason or self._last_reason
        age_s = now.view.present.clock_s - self._script_s
        spent = monitor is None or monitor.failed or age_s > self._driver.settings.script_horizon_s
        # A script that has ended asks for no more, though the step may need another lane change.
        idle = self._driver.lining_up and not self._driver.wants_change
        spent = spent or (idle and monitor is not None and monitor.finished)
        towards = self._driver.towards
        if towards and self._driver.supervisor.denial and age_s > STUCK_S:
            spent = spent or (self._driver.lining_up and hopeless(now.situation, towards))
        scripted = step is not None and step.do not in UNSCRIPTED
        return Progress(
            self.number,
            self._index,
            needs_script=scripted and spent and not self._in_manoeuvre(goal),
            side=goal.side(now),
            script=self._script,
            line=monitor.line if monitor else 0,
            reason=reason,
        )

    @property
    def _step(self) -> Step | None:
        return self._plan[self._index] if self._plan else None

    def _in_manoeuvre(self, goal: Goal) -> bool:
        busy = goal.under_way or self._driver.supervisor.changing is not None
        return busy and self._monitor is not None

    def _take_script(self, goal: Goal, now: Moment) -> None:
        """The script in force stays until its successor has arrived."""
        text, written_s = self._written.pop(self._index, ("", 0.0))
        if not text or self._in_manoeuvre(goal):
            return
        try:
            script = parse(text)
        except ScriptError as error:
            self._last_reason = f"the script is invalid: {error}"
            return
        self._monitor, self._script = Monitor(script), text
        clock_s, horizon_s = now.view.present.clock_s, self._driver.settings.script_horizon_s
        stale = clock_s - written_s > FRESH_S
        self._script_s = clock_s - horizon_s + LINGER_S if stale else clock_s
        lining_up = self._driver.lining_up
        self._driver.relax()
        self._driver.lining_up = lining_up
        sides = [SIDE_OF[line.planner] for line in script.lines if line.planner in SIDE_OF]
        self._driver.towards = goal.side(now) or next(iter(sides), None)

    def _run_script(self, goal: Goal, now: Moment) -> None:
        if self._monitor is None:
            return
        planner = self._monitor.step(now.view.present.clock_s, now.situation)
        if planner and (self._step is None or planner in planners_for(self._step, goal.side(now))):
            goal.select(planner, now)

    def _why_script_waits(self, goal: Goal, now: Moment) -> str:
        side, driver = goal.side(now), self._driver
        lining_up = driver.lining_up and self._monitor and not driver.supervisor.changing
        if not lining_up or self._trying_s < 1.0:
            return ""
        if side and not now.situation.has_lane(side):
            return access.bar(now.view, side, slice(now.view.here, now.view.here + 1))
        return f"there is no gap in the {side or 'next'} lane yet"

    def _script_ending(self, now: Moment) -> Ending | None:
        """A script without a plan is over when its last line has been carried out."""
        monitor, driver = self._monitor, self._driver
        if self._step is not None or monitor is None:
            return None
        if monitor.failed:
            return Ending(Outcome.GAVE_UP, f"line {monitor.line + 1} of the script failed")
        side = SIDE_OF.get(driver.requested)
        if driver.supervisor.changing:
            return None
        if side and not driver.change_completed:
            refusal = access.refusal(now.view, side)
            return Ending(Outcome.REFUSED, refusal) if refusal else None
        if monitor.finished and driver.requested in (Planner.STOP, Planner.PULL_OVER):
            driver.parked = at_rest(now.view, at_kerb=driver.requested is Planner.PULL_OVER)
            return DONE if driver.parked else None
        return DONE if monitor.finished else None

    def _patience(self, goal: Goal, now: Moment) -> Ending | None:
        step, driver = self._step, self._driver
        if step is None:
            self._trying_s = (self._trying_s + now.view.present.dt) * bool(driver.supervisor.denial)
        elif not (goal.under_way and (step.do in UNSCRIPTED or step.do in TURNS)):
            self._trying_s += now.view.present.dt
        busy = driver.supervisor.changing or (goal.under_way and step and step.do in _HALTS)
        if self._trying_s < driver.settings.give_up_s * (2 if busy else 1):
            return None
        unscripted = self._monitor is None and step is not None and step.do not in UNSCRIPTED
        fallback = "no script arrived" if unscripted else "it has taken too long"
        return Ending(Outcome.GAVE_UP, self._last_reason or fallback)

    def _end_step(self, ending: Ending) -> None:
        note = self._goal.note if self._goal else ""
        if ending is not DONE:
            self.abandon()
        self._driver.relax()
        self._goal, self._monitor, self._script, self._last_reason = None, None, "", ""
        self._trying_s = 0.0
        if ending is DONE and self._index + 1 < len(self._plan):
            self._index += 1
        else:
            self.ending = Ending(ending.outcome, ending.reason or note)


_HALTS = (Do.STOP, Do.PULL_OVER)
