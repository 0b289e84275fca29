"""Scheduling examples: moments in generated scenes, and the script that a search picks for each."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drive_stack.datasets.synthetic.generator import generate
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.situation import Situation
from drive_stack.inner.steps import UNSCRIPTED, side_for
from drive_stack.model.prompts import Example, script_example
from drive_stack.outer.scheduler import Brief
from drive_stack.outer.template import TemplateScheduler
from drive_stack.world.plan import LANE_CHANGES, TURNS, Do, Step
from drive_stack.world.scenario import FRAME_S, Scenario
from drive_stack.world.scene import Observation
from drive_stack.world.side import Side
from planners.vehicle import PACIFICA, VehicleState

EVERY_S = 1.5
# One script in fourteen prepares a gap. Shown all the others, a model learns never to.
KEPT_IF_PLAIN = 0.12
OFF_PACE_MPS = 1.5  # A car that is lining up is faster or slower than the traffic around it.

_SIDEWAYS = [Do.LEFT, Do.RIGHT, Do.LEFT, Do.RIGHT, *sorted(LANE_CHANGES), Do.OVERTAKE, Do.OVERTAKE]
_OTHERS = [Do.PULL_OVER, Do.PULL_OVER, *sorted(set(Do) - set(_SIDEWAYS) - UNSCRIPTED)]


def demonstrations_in(seed: int) -> list[Example]:
    scheduler, rng = TemplateScheduler(), random.Random(seed)
    examples = (script_example(brief, scheduler.schedule(brief)) for brief in briefs_in(seed))
    return [each for each in examples if "gap(" in each.completion or rng.random() < KEPT_IF_PLAIN]


def briefs_in(seed: int) -> Iterator[Brief]:
    rng = random.Random(seed)
    for situation in _situations(generate(seed), rng):
        for do in (*rng.sample(_SIDEWAYS, 2), rng.choice(_OTHERS)):
            step = _step(do, rng)
            side = rng.choice([None, *Side]) if do in TURNS else side_for(step, situation)
            # A step with no lane to go to is refused before its script matters.
            if side is None or situation.has_lane(side) or rng.random() < 0.1:
                yield Brief(step, side, situation)


def _situations(scenario: Scenario, rng: random.Random) -> Iterator[Situation]:
    poses = np.zeros((0, 3)) if scenario.expert is None else scenario.expert
    for frame in range(0, len(poses) - 1, round(EVERY_S / FRAME_S)):
        x, y, heading = poses[frame].tolist()
        speed = math.dist(poses[frame + 1, :2], (x, y)) / FRAME_S + rng.gauss(0.0, OFF_PACE_MPS)
        back = PACIFICA.axle_to_centre_m
        axle = x - back * math.cos(heading), y - back * math.sin(heading)
        ego = VehicleState(*axle, heading, max(speed, 0.0))
        scene = Observation(0.0, ego, scenario.tracks.at(frame), scenario.lights_at(frame))
        status = InnerLoop(scenario.roadmap, scenario.route).step(scene).status
        if not status.fault:
            yield status.situation


def _step(do: Do, rng: random.Random) -> Step:
    if do is Do.SPEED:
        return Step(do, to=rng.uniform(2, 36))
    if do is Do.GAP:
        return rng.choice([Step(do, to=rng.uniform(5, 90)), Step(do, by=rng.uniform(-25, 25))])
    step = Step(do)
    if do is Do.OVERTAKE:
        return replace(step, side=rng.choice([None, None, *Side]))
    if do in (Do.FASTER, Do.SLOWER):
        return replace(step, by=rng.choice([None, rng.uniform(1, 10)]))
    return step
