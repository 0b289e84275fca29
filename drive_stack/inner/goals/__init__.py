"""One goal for each kind of step: it gives planners their target, and knows when it is met."""

from __future__ import annotations

from drive_stack.inner.driver import Driver
from drive_stack.inner.goals.goal import Goal, Moment
from drive_stack.inner.goals.lanes import Cancel, ChangeLane, Overtake
from drive_stack.inner.goals.pace import SLOWEST_MPS, ReachGap, ReachSpeed, Wait
from drive_stack.inner.goals.places import Halt, PassJunction, Resume, TakeTurn
from drive_stack.inner.goals.script import FreeScript
from drive_stack.world.plan import LANE_CHANGES, TURNS, Do, Step

_GOALS: dict[Do, type[Goal]] = {
    **dict.fromkeys(LANE_CHANGES, ChangeLane),
    **dict.fromkeys(TURNS, TakeTurn),
    **dict.fromkeys((Do.FASTER, Do.SLOWER, Do.SPEED), ReachSpeed),
    **dict.fromkeys((Do.GAP, Do.WIDER_GAP, Do.CLOSER_GAP), ReachGap),
    **dict.fromkeys((Do.STOP, Do.PULL_OVER), Halt),
    Do.OVERTAKE: Overtake,
    Do.RESUME: Resume,
    Do.WAIT: Wait,
    Do.AFTER_JUNCTION: PassJunction,
    Do.CANCEL: Cancel,
}


def goal_for(step: Step | None, driver: Driver, start: Moment) -> Goal:
    """With no step, that of a script that runs by itself: to drive on, and do as it says."""
    if step is None:
        return FreeScript(Step(Do.RESUME), driver, start)
    if step.do is Do.SPEED and (step.to or 0.0) < SLOWEST_MPS:
        return Halt(step, driver, start)
    return _GOALS[step.do](step, driver, start)
