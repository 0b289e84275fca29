"""Carries out one instruction: its steps in order, each under the script written for it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from drive_stack.inner import access
from drive_stack.inner.driver import Driver
from drive_stack.inner.goals import goal_for
from drive_stack.inner.goals.goal import DONE, Ending, Goal, Moment
from drive_stack.inner.goals.places import TURNING_MPS
from drive_stack.inner.goals.script import FreeScript
from drive_stack.inner.interface import Order, Progress
from drive_stack.inner.lineup import hopeless
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import SIDE_OF, UNSCRIPTED, planners_for, side_for
from drive_stack.inner.supervisor import PLACE_TO_STOP
from drive_stack.world.plan import LANE_CHANGES, TURNS, Do, Outcome, Step
from schedulingdsl import Flag, Monitor, ScriptError, parse

FRESH_S = 1.0  # A script written longer than this before its step began
LINGER_S = 0.5  # is rewritten after this.
STUCK_S = 1.5
QUIET_S, HELD_BACK_S = 1.0, 6.0  # How long before a wait, and slow progress, are explained.

_REPEATABLE = LANE_CHANGES | TURNS | {Do.OVERTAKE, Do.STOP, Do.PULL_OVER}


@dataclass
class _Attempt:
    """The step in hand."""

    goal: Goal
    script: str = ""
    monitor: Monitor | None = None
    script_s: float = 0.0  # When the script came into force.
    trying_s: float = 0.0
    last_reason: str = ""


class Task:
    def __init__(self, order: Order, driver: Driver, heard: Situation, last: Task | None) -> None:
        """Takes over from the last task. A passenger who repeats themselves undoes nothing."""
        self.number = order.task
        self._plan, self._driver = order.plan, driver
        self._heard: Situation | None = heard
        self._index = 0
        self._ending: Ending | None = None
        self._attempt: _Attempt | None = None
        self._written: dict[int, tuple[str, float]] = {}  # By step: a script, and when it came.
        step = self._step
        if last and last._attempt and step and step == last._step and step.do in _REPEATABLE:
            self._attempt, self._heard = replace(last._attempt, trying_s=0.0), None
        elif last and last._attempt:
            last._attempt.goal.abandon()
            driver.relax()

    def receive(self, order: Order, clock_s: float) -> None:
        if order.script and order.step >= self._index:
            self._written[order.step] = order.script, clock_s

    def update(self, now: Moment) -> Situation:
        """Moves the task on by a tick. Returns the situation as its script saw it."""
        if self._attempt is None and not self._ending and self._may_begin(now):
            start = Moment(now.view, self._heard or now.situation)
            self._attempt, self._heard = _Attempt(goal_for(self._step, self._driver, start)), None
        if (attempt := self._attempt) is None:
            return now.situation
        goal, ending = attempt.goal, attempt.goal.check(now)
        if isinstance(goal, FreeScript) and attempt.monitor:
            ending = goal.ending(attempt.monitor, now)
        facts = {
            Flag.TARGET_REACHED: goal.reached,
            Flag.LANE_CHANGE_COMPLETED: self._driver.change_completed,
        }
        flags = now.situation.flags | {flag for flag, holds in facts.items() if holds}
        now = Moment(now.view, replace(now.situation, flags=flags))
        if ending := ending or self._out_of_patience(attempt, now):
            self._end_step(goal, ending)
        else:
            self._look_ahead(now.situation)
            self._take_script(attempt, now)
            self._run_script(attempt, now)
        return now.situation

    def progress(self, now: Moment, binding: str) -> Progress:
        if self._ending:
            return Progress(
                self.number, self._index, self._ending.outcome, reason=self._ending.reason
            )
        if (attempt := self._attempt) is None:
            return Progress(self.number, self._index)
        goal, wait = attempt.goal, self._why_waiting(attempt, now)
        reason = f"waiting, because {wait}" if wait else goal.note
        slow = goal.under_way and attempt.trying_s > HELD_BACK_S and not goal.reached
        if not reason and slow and binding not in ("", PLACE_TO_STOP):
            reason = f"I am held back by {binding}"
        attempt.last_reason = wait or reason or attempt.last_reason
        return Progress(
            self.number,
            self._index,
            needs_script=self._needs_script(attempt, now),
            side=goal.side(now),
            script=attempt.script,
            line=attempt.monitor.line if attempt.monitor else 0,
            reason=reason,
        )

    @property
    def _step(self) -> Step | None:
        return self._plan[self._index] if self._plan else None

    def _may_begin(self, now: Moment) -> bool:
        """A lane change in progress is finished first, unless it is what the step asks for."""
        side, step = self._driver.supervisor.changing, self._step
        if side is None or step is None:
            return side is None
        crossed = now.view.corridor is self._driver.supervisor.view.corridor
        serves = step.do is Do.OVERTAKE or (step.do in LANE_CHANGES and not crossed)
        return serves and side_for(step, now.situation) in (None, side)

    def _look_ahead(self, situation: Situation) -> None:
        """A turn may come right after this junction, too soon to brake for afterwards."""
        step, later = self._step, self._plan[self._index + 1 : self._index + 2]
        passing = step and (step.do in TURNS or step.do is Do.AFTER_JUNCTION)
        near = situation.flags & {Flag.JUNCTION_AHEAD, Flag.IN_JUNCTION}
        if passing and near and later and later[0].do in (Do.TURN_LEFT, Do.TURN_RIGHT):
            self._driver.needs.most_speed = TURNING_MPS

    def _in_manoeuvre(self, attempt: _Attempt) -> bool:
        changing = self._driver.supervisor.changing is not None
        return attempt.monitor is not None and (attempt.goal.under_way or changing)

    def _needs_script(self, attempt: _Attempt, now: Moment) -> bool:
        driver, monitor, step = self._driver, attempt.monitor, self._step
        if step is None or step.do in UNSCRIPTED or self._in_manoeuvre(attempt):
            return False
        age_s = now.view.present.clock_s - attempt.script_s
        if monitor is None or monitor.failed or age_s > driver.settings.script_horizon_s:
            return True
        if not driver.needs.lining_up:
            return False
        side, denied = driver.needs.towards, driver.supervisor.denial and age_s > STUCK_S
        # A script that has ended asks for no more, though the step may need another lane change.
        spent = monitor.finished and not driver.wants_change
        return spent or bool(side and denied and hopeless(now.situation, side))

    def _take_script(self, attempt: _Attempt, now: Moment) -> None:
        """The script in force stays until its successor has arrived."""
        text, written_s = self._written.pop(self._index, ("", 0.0))
        if not text or self._in_manoeuvre(attempt):
            return
        try:
            script = parse(text)
        except ScriptError as error:
            attempt.last_reason = f"the script is invalid: {error}"
            return
        driver, clock_s = self._driver, now.view.present.clock_s
        attempt.monitor, attempt.script, attempt.script_s = Monitor(script), text, clock_s
        if clock_s - written_s > FRESH_S:
            attempt.script_s -= driver.settings.script_horizon_s - LINGER_S
        sides = (SIDE_OF[line.planner] for line in script.lines if line.planner in SIDE_OF)
        driver.needs.towards = attempt.goal.side(now) or next(sides, None)
        driver.select(None)

    def _run_script(self, attempt: _Attempt, now: Moment) -> None:
        goal, step = attempt.goal, self._step
        planner = attempt.monitor and attempt.monitor.step(now.view.present.clock_s, now.situation)
        if planner and (step is None or planner in planners_for(step, goal.side(now))):
            goal.select(planner, now)

    def _why_waiting(self, attempt: _Attempt, now: Moment) -> str:
        driver, side = self._driver, attempt.goal.side(now)
        if driver.supervisor.denial or driver.supervisor.changing:
            return driver.supervisor.denial
        if not (driver.needs.lining_up and attempt.monitor) or attempt.trying_s < QUIET_S:
            return ""
        if side and not now.situation.has_lane(side):
            return access.bar(now.view, side, slice(now.view.here, now.view.here + 1))
        return f"there is no gap in the {side or 'next'} lane yet"

    def _out_of_patience(self, attempt: _Attempt, now: Moment) -> Ending | None:
        """A manoeuvre that is under way gets twice as long."""
        supervisor, step = self._driver.supervisor, self._step
        attempt.trying_s += now.view.present.dt * (not attempt.goal.patient)
        busy = supervisor.changing or supervisor.halting
        if attempt.trying_s < self._driver.settings.give_up_s * (2 if busy else 1):
            return None
        unheard = attempt.monitor is None and step is not None and step.do not in UNSCRIPTED
        fallback = "no script arrived" if unheard else "it has taken too long"
        return Ending(Outcome.GAVE_UP, attempt.last_reason or fallback)

    def _end_step(self, goal: Goal, ending: Ending) -> None:
        if ending is not DONE:
            goal.abandon()
        self._driver.relax()
        self._attempt = None
        if ending is DONE and self._index + 1 < len(self._plan):
            self._index += 1
        else:
            self._ending = Ending(ending.outcome, ending.reason or goal.note)
