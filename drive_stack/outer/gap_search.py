"""Finds the quickest way to a gap in the next lane, if everyone else keeps their speed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drive_stack.inner.gaps import TO_START, room_behind
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, STANDOFF_M
from drive_stack.inner.lineup import lineup_speed
from drive_stack.inner.situation import Situation
from drive_stack.world.side import Side
from planners.boxes import Floats
from schedulingdsl import Planner, Role

STEP_S = 0.5
TIMES = np.arange(0.0, 12.01, STEP_S)
RATE_MPS2 = 1.4
BUMPERS_M = 5.0  # From centre to centre of two cars that touch, where a car's length is unknown.
NEVER_S = 30.0
LARGEST_THRESHOLD_M = 9
PASSING_M = 18.0  # The lead that a lane must gain on a car for us to get past it there.

# Each candidate is a planner, and the time at which it gives way to keeping level.
_SWITCHES = TIMES[1:-4]
_PLANNERS = [
    Planner.CRUISE,
    *[Planner.ACCELERATE] * len(_SWITCHES),
    *[Planner.DECELERATE] * len(_SWITCHES),
]
_SWITCH_S = np.concatenate([[0.0], _SWITCHES, _SWITCHES])
_HANDICAP_S = np.array(
    [{Planner.ACCELERATE: 0.6, Planner.DECELERATE: 0.8}.get(p, 0.0) for p in _PLANNERS]
)


class Approach(NamedTuple):
    """Run `planner` until both gaps on that side exceed these, then ask to change lane."""

    side: Side
    planner: Planner = Planner.CRUISE
    front_m: int = 0
    rear_m: int = 0


def best_approach(situation: Situation, side: Side | None, *, overtaking: bool) -> Approach:
    """With no side given, the fast one wins a tie."""
    fast = situation.kerb.other
    sides = [side] if side else [each for each in (fast, fast.other) if situation.has_lane(each)]
    found = [_search(situation, each, overtaking) for each in sides or [fast]]
    return min(found, key=lambda timed: timed[0])[1]


def _search(situation: Situation, side: Side, overtaking: bool) -> tuple[float, Approach]:
    travel, speed = _roll_out(situation, side)
    lead, cars = situation.car(Role.FRONT), [c for c in situation.cars if c.lane == side.sign]
    fits = np.ones(travel.shape, dtype=bool)
    front, rear = np.full(travel.shape, np.inf), np.full(travel.shape, np.inf)
    slowness_s = 0.0
    for car in cars:
        ahead = car.ahead_m + car.speed * TIMES - travel
        gap = np.abs(ahead) - (abs(car.ahead_m) - car.gap_m if car.gap_m else BUMPERS_M)
        closing = np.maximum(speed - car.speed, 0.0)
        in_front = TO_START.standoff_m + TO_START.ahead_s * speed + closing * (1 + closing / 3)
        behind = room_behind(TO_START, np.full_like(speed, car.speed), speed)
        fits &= gap > np.where(ahead > 0, in_front, behind)
        front = np.where((ahead > 0) | (gap < 0), np.minimum(front, gap), front)
        rear = np.where((ahead <= 0) | (gap < 0), np.minimum(rear, gap), rear)
        if overtaking and lead and car.ahead_m > 0:
            gain = car.ahead_m - lead.ahead_m + (car.speed - lead.speed) * TIMES[-1]
            slowness_s = max(slowness_s, (PASSING_M - gain) / 2)

    # A script can only switch once the car is clear of its neighbours.
    rows, switch = np.arange(len(_PLANNERS)), np.round(_SWITCH_S / STEP_S).astype(int)
    clear = np.minimum(front, rear)[rows, switch] > 0
    fits &= (_SWITCH_S[:, None] <= TIMES) & (clear | (switch == 0))[:, None]
    times = np.where(fits.any(axis=1), TIMES[fits.argmax(axis=1)], NEVER_S) + _HANDICAP_S
    best = int(times.argmin())
    if times[best] >= NEVER_S:
        return NEVER_S + slowness_s, _trawl(situation, side, cars[0].speed)
    gaps = np.array([front[best, switch[best]], rear[best, switch[best]]])
    # The gap that is opening triggers the switch. The other need only be there.
    gaps[int(_PLANNERS[best] is Planner.DECELERATE)] /= 3
    front_m, rear_m = np.clip(gaps - 0.5, 0, LARGEST_THRESHOLD_M).astype(int).tolist()
    return float(times[best]) + slowness_s, Approach(side, _PLANNERS[best], front_m, rear_m)


def _trawl(situation: Situation, side: Side, pace: float) -> Approach:
    """With no gap in sight, moving along the lane brings new ones."""
    lead = situation.car(Role.FRONT)
    reachable = min(situation.speed_limit, lead.speed + lead.gap_m / 10 if lead else np.inf)
    planner = Planner.ACCELERATE if reachable > pace + 2.0 else Planner.DECELERATE
    return Approach(side, planner, 2, min(round(2 + pace / 3), LARGEST_THRESHOLD_M))


def _roll_out(situation: Situation, side: Side) -> tuple[Floats, Floats]:
    """Travel and speed by candidate and time."""
    aims = {p: lineup_speed(p, situation, side) or situation.speed for p in set(_PLANNERS)}
    first, lead = np.array([aims[planner] for planner in _PLANNERS]), situation.car(Role.FRONT)
    travel, speed = (
        np.zeros((len(first), len(TIMES))),
        np.full((len(first), len(TIMES)), situation.speed),
    )
    for k, time_s in enumerate(TIMES[:-1]):
        wanted = np.minimum(
            np.where(time_s < _SWITCH_S, first, aims[Planner.CRUISE]), situation.speed_limit
        )
        if lead:
            gap = lead.gap_m + lead.speed * time_s - travel[:, k]
            spare = gap - STANDOFF_M - SHORTEST_HEADWAY_S * speed[:, k]
            wanted = np.clip(lead.speed + 0.4 * spare, 0.0, wanted)
        change = STEP_S * np.clip(wanted - speed[:, k], -RATE_MPS2, RATE_MPS2)
        travel[:, k + 1] = travel[:, k] + (speed[:, k] + change / 2) * STEP_S
        speed[:, k + 1] = speed[:, k] + change
    return travel, speed
