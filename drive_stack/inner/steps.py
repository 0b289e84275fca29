"""What each kind of step may ask for. Both loops hold a script to this."""

from __future__ import annotations

from drive_stack.inner.situation import Situation
from drive_stack.world.plan import LANE_CHANGES, TURNS, Do, Step
from drive_stack.world.side import Side
from schedulingdsl import Planner

LANE_CHANGE = {Side.LEFT: Planner.LEFT_LANE_CHANGE, Side.RIGHT: Planner.RIGHT_LANE_CHANGE}
SIDE_OF = {planner: side for side, planner in LANE_CHANGE.items()}
HALTS = (Planner.STOP, Planner.PULL_OVER)
UNSCRIPTED = frozenset({Do.WAIT, Do.AFTER_JUNCTION, Do.CANCEL})
"""These only watch a clock or the road, so there is nothing to schedule."""

_ALWAYS = (Planner.CRUISE, Planner.ACCELERATE, Planner.DECELERATE)


def side_for(step: Step, situation: Situation) -> Side | None:
    """The lane change that a step needs, if the step and the scene settle it."""
    kerb = situation.kerb
    if step.do is Do.PULL_OVER:
        return kerb if situation.has_lane(kerb) else None
    sides = {Do.LEFT: Side.LEFT, Do.RIGHT: Side.RIGHT, Do.SLOW_LANE: kerb, Do.FAST_LANE: kerb.other}
    return sides.get(step.do, step.side)


def planners_for(step: Step, side: Side | None) -> tuple[Planner, ...]:
    """The planners that a script may select, so that it cannot do what nobody asked for."""
    if step.do in LANE_CHANGES or step.do is Do.OVERTAKE:
        return _ALWAYS + ((LANE_CHANGE[side],) if side else tuple(LANE_CHANGE.values()))
    towards = (LANE_CHANGE[side],) if side else ()
    if step.do is Do.PULL_OVER:
        return (*_ALWAYS, *towards, Planner.PULL_OVER)
    if step.do in TURNS:
        return _ALWAYS + towards
    return (*_ALWAYS, Planner.STOP) if step.do is Do.STOP else _ALWAYS
