"""Finds the quickest way to a gap in the next lane, by trying a few scripts in one dimension."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

from drive_stack.inner.gaps import TO_START, room_behind
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, STANDOFF_M
from drive_stack.inner.lineup import clear_m, lineup_speed
from drive_stack.inner.situation import Car, Situation
from drive_stack.world.side import Side
from schedulingdsl import Planner, Quantity, Role

STEP_S, HORIZON_S = 0.5, 12.0
NEVER_S = 16.0
RATE_MPS2 = 1.6
GAPS_M = (3, 8, 12, 16, 22)
MOVES = [(Planner.CRUISE, 0), *product((Planner.DECELERATE, Planner.ACCELERATE), GAPS_M)]
# Neighbours do not keep their speeds. Each pair is tried on alternate cars along the lane.
DOUBTS_MPS = ((0.0, 0.0), (0.6, -0.6), (-0.6, 0.6), (0.5, 0.5))
WEIGHTS = (2, 1, 1, 1)  # Or the car would wait for good beside a gap that only drift could open.
SPARE_M = 0.7
PREPARING_S = 1.0  # Counted against a script that speeds up or drops back.
PASSING_M = 18.0  # The lead that a lane must gain on a car for us to get past it there.


class Approach(NamedTuple):
    """Run `planner` until the gap that it brings alongside exceeds `gap_m`, then ask to change."""

    side: Side
    planner: Planner = Planner.CRUISE
    gap_m: int = 0

    @property
    def watched(self) -> Role:
        return Role(f"{self.side}_{'front' if self.planner is Planner.ACCELERATE else 'rear'}")


def approaches(situation: Situation, side: Side | None) -> list[Approach]:
    """All that are worth trying: the plainest first, and with no side given, the fast one first."""
    fast = situation.kerb.other
    sides = [side] if side else [each for each in (fast, fast.other) if situation.has_lane(each)]
    return [Approach(each, *move) for move in MOVES for each in sides or [fast]]


def best_approach(situation: Situation, side: Side | None, *, overtaking: bool) -> Approach:
    best, soonest_s = Approach(side or situation.kerb.other), float("inf")
    for approach in approaches(situation, side):
        time_s = PREPARING_S * (approach.planner is not Planner.CRUISE)
        if time_s < soonest_s:
            times_s = [_time_s(situation, approach, each, overtaking) for each in DOUBTS_MPS]
            time_s += fmean(times_s, WEIGHTS)
        if time_s < soonest_s:
            best, soonest_s = approach, time_s
    return best


def _time_s(
    situation: Situation, approach: Approach, doubt_mps: tuple[float, float], overtaking: bool
) -> float:
    """When the lane change could start. With no gap in reach, getting further along counts."""
    side, planner = approach.side, approach.planner
    beside = sorted((c for c in situation.cars if c.lane == side.sign), key=lambda c: c.ahead_m)
    cars = [c._replace(speed=max(c.speed + doubt_mps[i % 2], 0.0)) for i, c in enumerate(beside)]
    lead = situation.car(Role.FRONT)
    now = replace(situation, cars=tuple(sorted(cars + ([lead] if lead else []), key=clear_m)))
    for step in range(round(HORIZON_S / STEP_S)):
        if now.measure(Quantity.GAP, approach.watched) > approach.gap_m:
            planner = Planner.CRUISE
        if (planner is Planner.CRUISE) and _fits(now, side):
            return step * STEP_S + (_passing_s(now, side) if overtaking else 0.0)
        now = _advance(now, lineup_speed(planner, now, side) or now.speed)
    return NEVER_S + (planner is Planner.CRUISE) + overtaking * HORIZON_S


def _fits(now: Situation, side: Side) -> bool:
    for car in now.cars:
        if car.lane != side.sign:
            continue
        closing = now.speed - car.speed
        if car.ahead_m > 0:
            needed = TO_START.standoff_m + TO_START.ahead_s * now.speed
            needed += closing + max(closing, 0.0) ** 2 / 4
        else:
            needed = room_behind(TO_START, car.speed, now.speed) - closing
        if car.gap_m < max(needed, 0.0) + SPARE_M:
            return False
    return True


def _passing_s(now: Situation, side: Side) -> float:
    """A gap behind a car that is no faster than the lead leads nowhere."""
    lead = now.car(Role.FRONT)
    ahead = [car for car in now.cars if car.lane == side.sign and car.ahead_m > 0]
    if not lead or not ahead:
        return 0.0
    waits_s = (
        (PASSING_M - car.ahead_m + lead.ahead_m) / max(car.speed - lead.speed, 0.5) for car in ahead
    )
    return min(max(0.0, *waits_s) / 2, HORIZON_S)


def _advance(now: Situation, aim: float) -> Situation:
    aim = min(aim, now.speed_limit)
    if lead := now.car(Role.FRONT):
        spare = lead.gap_m - STANDOFF_M - SHORTEST_HEADWAY_S * now.speed
        aim = min(aim, max(lead.speed + 0.4 * spare, 0.0))
    change = STEP_S * min(max(aim - now.speed, -RATE_MPS2), RATE_MPS2)
    cars = (_moved(car, (car.speed - now.speed - change / 2) * STEP_S) for car in now.cars)
    return Situation(now.speed + change, now.speed_limit, tuple(sorted(cars, key=clear_m)))


def _moved(car: Car, by_m: float) -> Car:
    ahead_m = car.ahead_m + by_m
    gap_m = max(clear_m(car) + abs(ahead_m) - abs(car.ahead_m), 0.0)
    return Car(car.id, car.lane, ahead_m, gap_m, car.speed)
