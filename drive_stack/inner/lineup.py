"""What the planners mean while a step needs a gap: they drive relative to the next lane's pace.

Accelerate gains on that lane and Decelerate drops back along it, which is how a script picks a gap.
Cruise, and a lane change that is still pending, hold their place in the gap that they are beside.
"""

from __future__ import annotations

import math

from drive_stack.inner.gaps import TO_START, room_behind
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, STANDOFF_M
from drive_stack.inner.situation import Car, Situation
from drive_stack.world.side import Side
from schedulingdsl import Planner, Role

SURGE_MPS, DROP_MPS = 4.5, 4.0
CRAWL_MPS = 1.0
ROOM_MPS = 2.0  # Dropping back opens room ahead too, in which to pick up speed.
NEAR_M, NEAR_S = 15.0, 1.5
SPARE_M = 2.5  # Beyond what the supervisor asks for.
PLACE_GAIN = 0.6  # 1/s
MATCHING_S = 1.2
OUTLOOK_S = 3.0
BUMPERS_M = 5.0  # From centre to centre of two cars that touch, where a car's length is unknown.


def lineup_speed(planner: Planner, situation: Situation, side: Side) -> float | None:
    """None where there is nobody to drive relative to, so that the set speed holds."""
    speed, reach = situation.speed, NEAR_M + NEAR_S * situation.speed
    near = [car for car in situation.cars if car.lane == side.sign and car.gap_m < reach]
    weights = {car: 1 / (3.0 + car.gap_m) for car in near}
    pace = (
        sum(car.speed * w for car, w in weights.items()) / sum(weights.values()) if near else speed
    )
    lead = situation.car(Role.FRONT)
    if planner is Planner.ACCELERATE:
        return pace + SURGE_MPS
    own_pace = lead.speed if lead and lead.gap_m < reach else math.inf
    if planner is Planner.DECELERATE:
        return max(min(pace - DROP_MPS, own_pace - ROOM_MPS), CRAWL_MPS)
    if not near:
        return None
    rear = next((car for car in near if _behind(car, speed)), None)
    if rear and _comes_past(situation, rear, lead):
        return max(min(rear.speed - DROP_MPS, own_pace - ROOM_MPS), CRAWL_MPS)
    return _hold_place(speed, next((car for car in near if not _behind(car, speed)), None), rear)


def clear_m(car: Car) -> float:
    """The gap to a car, negative while it is alongside."""
    return car.gap_m or min(abs(car.ahead_m) - BUMPERS_M, 0.0)


def hopeless(situation: Situation, side: Side) -> bool:
    """Whether the gap that the car is beside is too short, and is not about to open."""
    cars = [car for car in situation.cars if car.lane == side.sign]
    front = next((car for car in cars if car.ahead_m > 0), None)
    rear = next((car for car in cars if car.ahead_m <= 0), None)
    if not front or not rear:
        return False
    room = clear_m(front) + clear_m(rear) + (front.speed - rear.speed) * MATCHING_S
    needed = TO_START.standoff_m + TO_START.ahead_s * front.speed
    return room < needed + room_behind(TO_START, rear.speed, rear.speed)


def _behind(car: Car, speed: float) -> bool:
    """A car alongside counts where it will be by the time our speeds could match."""
    return car.ahead_m + (car.gap_m == 0) * (car.speed - speed) * MATCHING_S <= 0


def _short_m(rear: Car) -> float:
    return room_behind(TO_START, rear.speed, rear.speed) - clear_m(rear)


def _hold_place(speed: float, front: Car | None, rear: Car | None) -> float:
    fastest, slowest = math.inf, -math.inf
    if front:
        wanted = TO_START.standoff_m + TO_START.ahead_s * speed + SPARE_M
        fastest = front.speed + _closing(clear_m(front) - wanted)
    if rear:
        slowest = rear.speed - _closing(-_short_m(rear) - SPARE_M)
    aim = min(max(speed, slowest), fastest) if slowest < fastest else (slowest + fastest) / 2
    return max(aim, CRAWL_MPS)


def _comes_past(situation: Situation, rear: Car, lead: Car | None) -> bool:
    """Whether it is better to let the car behind go by than to try to stay in front of it."""
    closing = max(rear.speed - situation.speed, 0.0)
    if closing > 1.0 and clear_m(rear) < closing**2 / 3:
        return True
    gain_m = (situation.speed_limit - rear.speed) * OUTLOOK_S
    if lead:
        spare_m = lead.gap_m - STANDOFF_M - SHORTEST_HEADWAY_S * rear.speed
        gain_m = min(gain_m, spare_m + (lead.speed - rear.speed) * OUTLOOK_S)
    return gain_m < _short_m(rear)


def _closing(spare_m: float) -> float:
    return max(PLACE_GAIN * spare_m, -DROP_MPS) if spare_m < 0 else spare_m / 4
