"""What the planners mean while a step needs a gap: they drive relative to the next lane's pace.

Accelerate gains on that lane and Decelerate drops back along it. Cruise, and a lane change that is
still pending, keep level with it.
"""

from __future__ import annotations

from drive_stack.inner.situation import Situation
from drive_stack.world.side import Side
from schedulingdsl import Planner, Role

SURGE_MPS, DROP_MPS = 4.0, 3.0
CRAWL_MPS = 1.0
NEAR_M, NEAR_S = 15.0, 1.5


def lineup_speed(planner: Planner, situation: Situation, side: Side | None) -> float | None:
    """None where there is nobody to keep level with, so that the set speed holds."""
    speed, reach = situation.speed, NEAR_M + NEAR_S * situation.speed
    near = [car for car in situation.cars if side and car.lane == side.sign and car.gap_m < reach]
    weights = [1 / (3.0 + car.gap_m) for car in near]
    pace = (
        sum(w * car.speed for w, car in zip(weights, near, strict=True)) / sum(weights)
        if near
        else speed
    )
    if planner is Planner.ACCELERATE:
        return max(pace + SURGE_MPS, speed)
    if planner is Planner.DECELERATE:
        lead = situation.car(Role.FRONT)
        own_pace = lead.speed if lead and lead.gap_m < reach else pace
        return max(min(min(pace, own_pace) - DROP_MPS, speed), CRAWL_MPS)
    # Keeping level with a lone car behind would only stop it from passing.
    return max(pace, 2 * CRAWL_MPS) if any(car.ahead_m > 0 for car in near) else None
