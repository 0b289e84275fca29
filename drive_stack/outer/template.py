"""The baseline scheduler: fixed scripts, filled in by a short search for a gap."""

from __future__ import annotations

from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import LANE_CHANGE
from drive_stack.outer.gap_search import Approach, approaches, best_approach
from drive_stack.outer.scheduler import Brief
from drive_stack.world.plan import LANE_CHANGES, Do, Step
from schedulingdsl import Planner, Role


class TemplateScheduler:
    def schedule(self, brief: Brief) -> str:
        step, situation = brief.step, brief.situation
        if _needs_gap(brief):
            approach = best_approach(situation, brief.side, overtaking=step.do is Do.OVERTAKE)
            return lane_change_script(step, approach)
        planner = main_planner(step, situation)
        if planner in (Planner.ACCELERATE, Planner.DECELERATE):
            return f"true.then({planner})\nis_target_reached.then(Cruise)"
        return f"true.then({planner})"


def repertoire(brief: Brief) -> list[str]:
    """Every script that the template has for a step, with its choice for this scene first."""
    others = approaches(brief.situation, brief.side) if _needs_gap(brief) else []
    chosen = TemplateScheduler().schedule(brief)
    return [chosen, *(lane_change_script(brief.step, approach) for approach in others)]


def lane_change_script(step: Step, approach: Approach) -> str:
    """PullOver makes its own way to the kerbside lane, so it stands in for the lane change."""
    side = approach.side
    change = Planner.PULL_OVER if step.do is Do.PULL_OVER else LANE_CHANGE[side]
    lines = [f"is_lane_exist({side}).then({change})"]
    if approach.planner is not Planner.CRUISE:
        opening = f"gap({approach.watched}) > {approach.gap_m} m"
        lines = [f"true.then({approach.planner})", f"({opening}).then({change})"]
    if step.do is not Do.PULL_OVER:
        after = Planner.ACCELERATE if step.do is Do.OVERTAKE else Planner.CRUISE
        lines.append(f"is_lane_change_completed.then({after})")
    return "\n".join(lines)


def _needs_gap(brief: Brief) -> bool:
    return bool(brief.side) or brief.step.do in LANE_CHANGES or brief.step.do is Do.OVERTAKE


def main_planner(step: Step, situation: Situation) -> Planner:
    lead = situation.car(Role.FRONT)
    match step.do:
        case Do.STOP:
            return Planner.STOP
        case Do.PULL_OVER:
            return Planner.PULL_OVER
        case Do.FASTER | Do.CLOSER_GAP:
            faster = True
        case Do.SLOWER | Do.WIDER_GAP:
            faster = False
        case Do.SPEED:
            faster = (step.to or 0.0) > situation.speed
        case Do.GAP:
            faster = (
                (step.by or 0.0) < 0 if step.to is None else bool(lead and step.to < lead.gap_m)
            )
        case _:
            return Planner.CRUISE
    return Planner.ACCELERATE if faster else Planner.DECELERATE
