"""Draws varied motorway and town scenes from a seed."""

from __future__ import annotations

from dataclasses import replace
from random import Random

import numpy as np

from drive_stack.datasets.synthetic.builder import build
from drive_stack.datasets.synthetic.filming import touching
from drive_stack.datasets.synthetic.random_motorway import draw_motorway
from drive_stack.datasets.synthetic.random_road import EGO_M
from drive_stack.datasets.synthetic.random_town import draw_town
from drive_stack.datasets.synthetic.spec import (
    Ego,
    Road,
    Spec,
)
from drive_stack.world.scenario import Scenario
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side, Turn
from planners.vehicle import PACIFICA

MOTORWAY_SHARE, LEFT_HAND_SHARE, TURN_SHARE = 0.55, 0.25, 0.35
SLOWEST_START_MPS = 2.0
IN_TURN_LANE_M = 100.0  # An ego this near to its turn starts in the lane for it.


def generate(seed: int) -> Scenario:
    """A scene of 20 to 25 s in which the ego starts out moving and the expert touches nobody."""
    random = Random(f"scene {seed}")
    while True:
        scenario = build(_draw_spec(random), f"generated_{seed}")
        if scenario.start.speed >= SLOWEST_START_MPS and not _expert_collides(scenario):
            return scenario


def _draw_spec(random: Random) -> Spec:
    duration_s = float(random.randint(20, 25))
    draw = draw_motorway if random.random() < MOTORWAY_SHARE else draw_town
    spec = draw(random, duration_s)
    road = replace(
        spec.road,
        drive_on=Side.LEFT if random.random() < LEFT_HAND_SHARE else Side.RIGHT,
        heading=random.uniform(-180, 180),
    )
    return replace(spec, road=road, ego=_ego(random, road))


def _ego(random: Random, road: Road) -> Ego:
    lane, route = random.randint(1, road.lanes), tuple[Turn, ...]()
    if road.junctions and random.random() < TURN_SHARE:
        turn = random.choice([Turn.LEFT, Turn.RIGHT])
        route = (*[Turn.STRAIGHT] * random.randrange(len(road.junctions)), turn)
        if road.junctions[len(route) - 1].position < EGO_M + IN_TURN_LANE_M:
            lane = 1 if turn.value == road.drive_on else road.lanes
    return Ego(lane, EGO_M, offset=random.uniform(-0.25, 0.25), route=route)


def _expert_collides(scenario: Scenario) -> bool:
    """Pedestrians keep to their script, and may walk into a car that is queueing."""
    tracks = scenario.tracks
    size = np.tile([PACIFICA.length_m, PACIFICA.width_m], (tracks.frames, 1))
    expert = np.hstack([np.asarray(scenario.expert), size])[:, None]
    return bool(touching(expert, tracks.states[:, tracks.kinds == Kind.PEDESTRIAN]).any())
