"""The same question put to our own scheduler: does its script follow the scene, and only that?"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.situation import Car, Situation
from drive_stack.model.prompts import script_prompt
from drive_stack.outer.scheduler import Brief, Scheduler
from drive_stack.probes.perturbations import MOVING_MPS
from drive_stack.probes.sample import Sample
from drive_stack.world.plan import Do, Step
from drive_stack.world.side import Side
from planners.vehicle import PACIFICA
from schedulingdsl import Flag, Script, ScriptError, parse

NUDGE_M, FAR_M, SPEED_STEP_MPS = 0.6, 85.0, 4.0
QUEUE_M = (0.5, -6.5, 7.5)

Pair = tuple[Brief, Brief]


class Change(NamedTuple):
    name: str
    matters: bool
    pair: Callable[[Situation, Side], Pair]  # Of a scene, and a side on which it has a lane.


@dataclass(frozen=True)
class Finding:
    change: str
    matters: bool
    asked: int
    in_prompt: int  # Pairs whose prompts differ. The model cannot tell the others apart.
    changed: int  # Pairs whose scripts differ.
    invalid: int  # Pairs with a script that does not parse, which count as neither.


def examine_scheduler(scheduler: Scheduler, samples: Iterable[Sample]) -> list[Finding]:
    @cache
    def script_for(brief: Brief) -> Script | None:
        try:
            return parse(scheduler.schedule(brief))
        except ScriptError:
            return None

    scenes, findings = list(_scenes(samples)), []
    if not scenes:
        raise InputError("no sample has a moving car with a lane beside it; give other scenarios")
    for name, matters, pair in tqdm(CHANGES, "Scheduling", disable=None, leave=False):
        pairs = [pair(*scene) for scene in scenes]
        scripts = [(script_for(before), script_for(after)) for before, after in pairs]
        changed = Counter(before != after for before, after in scripts if before and after)
        shown = sum(script_prompt(before) != script_prompt(after) for before, after in pairs)
        invalid = len(pairs) - changed.total()
        findings.append(Finding(name, matters, len(pairs), shown, changed[True], invalid))
    return findings


def _scenes(samples: Iterable[Sample]) -> Iterator[tuple[Situation, Side]]:
    for moment in (sample.moment for sample in samples if sample.moment):
        situation = InnerLoop(moment.roadmap, moment.route).step(moment.scene).status.situation
        if situation.speed >= MOVING_MPS:
            yield from ((situation, side) for side in Side if situation.has_lane(side))


def _change(situation: Situation, side: Side, cars: Iterable[Car] | None = None) -> Brief:
    """A lane change, among other cars if they are given."""
    return Brief(Step(Do(side.value)), side, situation if cars is None else _among(situation, cars))


def _among(situation: Situation, cars: Iterable[Car]) -> Situation:
    return replace(situation, cars=tuple(sorted(cars, key=lambda car: car.gap_m)))


def _car(side: Side, ahead_m: float, speed: float) -> Car:
    """One that was not in the scene."""
    return Car(-1, side.sign, ahead_m, max(abs(ahead_m) - PACIFICA.length_m, 0.0), speed)


def _outside(situation: Situation, lane: int) -> list[Car]:
    return [car for car in situation.cars if car.lane != lane]


def _queue(situation: Situation, side: Side) -> list[Car]:
    return [_car(side, ahead_m, situation.speed) for ahead_m in QUEUE_M]


def _blocked(situation: Situation, side: Side) -> Pair:
    others = _outside(situation, side.sign)
    queue = _queue(situation, side)
    return _change(situation, side, others), _change(situation, side, others + queue)


def _free_side(situation: Situation, side: Side) -> Pair:
    """Either lane will do, and a queue fills one of them."""
    open_ = replace(situation, flags=situation.flags | {Flag.LEFT_LANE, Flag.RIGHT_LANE})
    own = [car for car in situation.cars if car.lane == 0]
    before, after = (
        Brief(Step(Do.CHANGE_LANE), None, _among(open_, own + _queue(situation, busy)))
        for busy in (side, side.other)
    )
    return before, after


def _target_speed(situation: Situation, _: Side) -> Pair:
    """The step stays. It is the car that is first slower and then faster than it asks."""
    step = Step(Do.SPEED, to=situation.speed + SPEED_STEP_MPS)
    roomy = replace(situation, speed_limit=situation.speed_limit + 2 * SPEED_STEP_MPS)
    faster = replace(roomy, speed=situation.speed + 2 * SPEED_STEP_MPS)
    return Brief(step, None, roomy), Brief(step, None, faster)


def _nudged(situation: Situation, side: Side) -> Pair:
    def further(car: Car) -> Car:
        ahead_m = car.ahead_m + math.copysign(NUDGE_M, car.ahead_m)
        return car._replace(ahead_m=ahead_m, gap_m=car.gap_m + NUDGE_M) if car.gap_m else car

    cars = map(further, situation.cars)
    return _change(situation, side), _change(situation, side, cars)


def _far_ahead(situation: Situation, side: Side) -> Pair:
    speed = max([situation.speed, *(car.speed for car in situation.cars)]) + SPEED_STEP_MPS
    far = _car(side, FAR_M, speed)
    return _change(situation, side), _change(situation, side, [*situation.cars, far])


def _far_behind(situation: Situation, side: Side) -> Pair:
    far = _car(side, -FAR_M, situation.speed / 2)
    return _change(situation, side), _change(situation, side, [*situation.cars, far])


def _other_side(situation: Situation, side: Side) -> Pair:
    return _change(situation, side), _change(situation, side, _outside(situation, -side.sign))


CHANGES = (
    Change("a queue comes alongside in an empty target lane", True, _blocked),
    Change("a queue moves from one next lane to the other", True, _free_side),
    Change("the car is above the requested speed, not below", True, _target_speed),
    Change(f"every gap is {NUDGE_M} m longer", False, _nudged),
    Change(f"a faster car is {FAR_M:g} m ahead in the target lane", False, _far_ahead),
    Change(f"a slower car is {FAR_M:g} m behind in the target lane", False, _far_behind),
    Change("the lane on the other side empties", False, _other_side),
)
