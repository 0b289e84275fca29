"""The baseline scheduler: fixed scripts, with a short search for how to line up with a gap."""

from __future__ import annotations

import numpy as np

from drive_stack.inner.gaps import TO_START, room_behind
from drive_stack.inner.goals.goal import CRAWL_MPS, DROP_MPS, SURGE_MPS
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, STANDOFF_M
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import LANE_CHANGE
from drive_stack.outer.scheduler import Brief
from drive_stack.world.plan import LANE_CHANGES, Do, Step
from drive_stack.world.side import Side
from planners.boxes import Floats
from schedulingdsl import Planner, Role

STEP_S = 0.5
TIMES = np.arange(0.0, 12.01, STEP_S)
RATE_MPS2 = 1.3
HANDICAPS_S = {Planner.CRUISE: 0.0, Planner.ACCELERATE: 0.6, Planner.DECELERATE: 1.1}


class TemplateScheduler:
    def schedule(self, brief: Brief) -> str:
        step, situation = brief.step, brief.situation
        if brief.side or step.do in LANE_CHANGES or step.do is Do.OVERTAKE:
            side, preparation = _choose(brief)
            return lane_change_script(step, side, preparation)
        planner = _planner(step, situation)
        if planner in (Planner.ACCELERATE, Planner.DECELERATE):
            return f"true.then({planner})\nis_target_reached.then(Cruise)"
        return f"true.then({planner})"


def lane_change_script(step: Step, side: Side, preparation: Planner) -> str:
    lines = [] if preparation is Planner.CRUISE else [f"true.then({preparation})"]
    lines.append(f"(gap({side}_rear) > 1 m).then({LANE_CHANGE[side]})")
    after = {Do.OVERTAKE: Planner.ACCELERATE, Do.PULL_OVER: Planner.PULL_OVER}
    lines.append(f"is_lane_change_completed.then({after.get(step.do, Planner.CRUISE)})")
    return "\n".join(lines)


def _planner(step: Step, situation: Situation) -> Planner:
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


def _choose(brief: Brief) -> tuple[Side, Planner]:
    """The side and the preparation that reach a gap soonest, if everyone else keeps their speed."""
    situation, fast = brief.situation, brief.situation.kerb.other
    sides = [side for side in (fast, fast.other) if situation.has_lane(side)] or [fast]
    options = {
        (side, planner): _time_to_gap(situation, side, planner, brief.step.do is Do.OVERTAKE)
        + handicap
        for side in ([brief.side] if brief.side else sides)
        for planner, handicap in HANDICAPS_S.items()
    }
    return min(options, key=options.__getitem__)


def _time_to_gap(situation: Situation, side: Side, planner: Planner, overtaking: bool) -> float:
    cars = [car for car in situation.cars if car.lane == side.sign]
    travel, speed = _roll_out(situation, planner, [car.speed for car in cars[:1]])
    lead, fits = situation.car(Role.FRONT), np.ones(len(TIMES), dtype=bool)
    for car in cars:
        ahead = car.ahead_m + car.speed * TIMES - travel
        gap = np.abs(ahead) - (abs(car.ahead_m) - car.gap_m if car.gap_m else 5.0)
        closing = np.maximum(speed - car.speed, 0.0)
        in_front = TO_START.standoff_m + TO_START.ahead_s * speed + closing * (1 + closing / 3)
        behind = room_behind(TO_START, np.full(len(TIMES), car.speed), speed)
        fits &= gap > np.where(ahead > 0, in_front, behind)
        if overtaking and lead:
            # A gap behind a car that is no faster than the lead leads nowhere.
            stuck = car.ahead_m + car.speed * 12 < lead.ahead_m + lead.speed * 12 + 18.0
            fits &= ~((ahead > 0) & stuck)
    if fits.any():
        return float(TIMES[fits.argmax()])
    # With no gap in sight, differing from that lane's speed brings new ones.
    return 30.0 - abs(float(speed[-1]) - cars[0].speed)


def _roll_out(situation: Situation, planner: Planner, beside: list[float]) -> tuple[Floats, Floats]:
    speed = target = situation.speed
    if planner is Planner.ACCELERATE:
        target = min(max([speed, *beside]) + SURGE_MPS, situation.speed_limit)
    elif planner is Planner.DECELERATE:
        target = max(
            (min([speed + DROP_MPS / 2, *beside]) if beside else speed) - DROP_MPS, CRAWL_MPS
        )
    lead, travel, rows = situation.car(Role.FRONT), 0.0, []
    for time_s in TIMES.tolist():
        rows.append((travel, speed))
        wanted = target
        if lead:
            spare = (
                lead.gap_m + lead.speed * time_s - travel - STANDOFF_M - SHORTEST_HEADWAY_S * speed
            )
            wanted = min(wanted, max(lead.speed + 0.4 * spare, 0.0))
        change = min(max(wanted - speed, -RATE_MPS2 * STEP_S), RATE_MPS2 * STEP_S)
        travel, speed = travel + (speed + change / 2) * STEP_S, speed + change
    travels, speeds = np.array(rows).T
    return travels, speeds
