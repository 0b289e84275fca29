"""The stack with one idea taken out, to show what that idea earns."""

from __future__ import annotations

from dataclasses import replace

from drive_stack.inner.interface import Status
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import LANE_CHANGE
from drive_stack.outer.loop import OuterLoop, Output
from drive_stack.outer.scheduler import Brief, Scheduler
from drive_stack.world.plan import Do
from drive_stack.world.scenario import FRAME_S
from schedulingdsl import Monitor, Planner, parse

FRAMES_A_CHOICE = round(1.0 / FRAME_S)
PLANNERS = {
    Do.FASTER: Planner.ACCELERATE,
    Do.SLOWER: Planner.DECELERATE,
    Do.PULL_OVER: Planner.PULL_OVER,
}


class Unconditional:
    """`true.then(X)`: no reading of the traffic, no condition and no lining up with a gap."""

    def schedule(self, brief: Brief) -> str:
        do, fast = brief.step.do, brief.situation.kerb.other
        side = brief.side
        if do in (Do.CHANGE_LANE, Do.OVERTAKE) and not side:
            side = fast if brief.situation.has_lane(fast) else fast.other
        planner = PLANNERS.get(do) or (LANE_CHANGE[side] if side else Planner.CRUISE)
        return f"true.then({planner})"


class OneShotLoop(OuterLoop):
    """Writes each step's script once, from the scene as it was when the plan was understood."""

    _opening = Situation()

    def step(self, status: Status) -> Output:
        if not status.progress.task:
            self._opening = status.situation
        progress = replace(status.progress, needs_script=False)
        return super().step(replace(status, progress=progress, situation=self._opening))


class EverySecondLoop(OuterLoop):
    """Asks again on each whole second, given an inner loop whose scripts run out at once."""

    def step(self, status: Status) -> Output:
        due = status.progress.needs_script and round(status.time_s / FRAME_S) % FRAMES_A_CHOICE == 0
        return super().step(replace(status, progress=replace(status.progress, needs_script=due)))


class PlannerChoice:
    """Of a scheduler's script, keeps only the planner that it would select first in this scene."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def schedule(self, brief: Brief) -> str:
        monitor = Monitor(parse(self._scheduler.schedule(brief)))
        chosen = (monitor.step(i * FRAME_S, brief.situation) for i in range(FRAMES_A_CHOICE + 1))
        return f"true.then({next(filter(None, chosen), Planner.CRUISE)})"
