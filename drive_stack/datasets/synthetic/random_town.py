"""Draws a town street with junctions, crosswalks, parked cars and cyclists."""

from __future__ import annotations

from dataclasses import replace
from random import Random

import numpy as np

from drive_stack.datasets.synthetic.drawing import CROSSWALK_M
from drive_stack.datasets.synthetic.lights import AMBER_S
from drive_stack.datasets.synthetic.random_road import EGO_M, KMH, SPARE_M, draw_bends
from drive_stack.datasets.synthetic.spec import (
    FORMAT,
    Actor,
    Body,
    Colour,
    Control,
    Junction,
    Kerbside,
    Pedestrian,
    Phase,
    Piece,
    Road,
    Spec,
    Traffic,
)
from drive_stack.world.side import Side

LIMITS_KMH = (30, 40, 50, 50, 60)
JUNCTION_M = 30.0  # A straight this long holds any junction drawn here.
ONE_WAY_SHARE, JAMMED_SHARE, WALKERS_SHARE = 0.2, 0.2, 0.35
PARKING_BAY_M = 6.5
CONTROLS = {
    Control.LIGHTS: 6,
    Control.PRIORITY: 2,
    Control.GIVE_WAY: 1,
    Control.STOP: 1,
    Control.ALL_WAY_STOP: 1,
}


def draw_town(random: Random, duration_s: float) -> Spec:
    limit = random.choice(LIMITS_KMH) * KMH
    reach_m = limit * duration_s
    road = _street(random, limit, duration_s)
    pedestrians, ahead_m = [], random.uniform(30, 0.7 * reach_m)
    if random.random() < WALKERS_SHARE and _is_clear(EGO_M + ahead_m, road):
        road = replace(road, crosswalks=(*road.crosswalks, EGO_M + ahead_m))
        pedestrians = [_pedestrian(random, ahead_m) for _ in range(random.randint(1, 3))]
    return Spec(
        FORMAT,
        duration=duration_s,
        road=road,
        actors=_kerbside_actors(random, road, reach_m, duration_s),
        pedestrians=tuple(pedestrians),
        traffic=_traffic(random, limit),
    )


def _street(random: Random, limit: float, duration_s: float) -> Road:
    pieces = [Piece(EGO_M - 50)]
    junctions: list[Junction] = []
    for _ in range(random.choices([0, 1, 2], weights=[3, 5, 2])[0]):
        # A bend between two junctions would make their cross streets meet.
        most_degrees = 0 if junctions else 30
        pieces += draw_bends(random, random.uniform(80, 170), limit, most_degrees)
        junctions.append(_junction(random, sum(piece.length_m for piece in pieces) + 1, duration_s))
        pieces.append(Piece(JUNCTION_M + 2))
    most_degrees = 20 if junctions else 50
    pieces += draw_bends(random, limit * duration_s + SPARE_M, limit, most_degrees)
    lanes = random.choices([1, 2, 3], weights=[2, 5, 3])[0]
    return Road(
        lanes=lanes,
        oncoming=0 if random.random() < ONE_WAY_SHARE else random.randint(1, lanes),
        lane_width=random.uniform(3.2, 3.7),
        speed_limit=limit,
        kerbside=random.choice([None, Kerbside.SHOULDER, Kerbside.BIKE_LANE]),
        pieces=tuple(pieces),
        crosswalks=tuple(j.position + CROSSWALK_M / 2 for j in junctions if random.getrandbits(1)),
        junctions=tuple(junctions),
    )


def _traffic(random: Random, limit: float) -> Traffic:
    jammed = random.random() < JAMMED_SHARE
    return Traffic(
        density=random.uniform(50, 100) if jammed else random.uniform(5, 35),
        speed=random.uniform(3, 5) if jammed else limit * random.uniform(0.65, 0.88),
        lane_step=random.uniform(0, 0.04 * limit),
        waves=random.uniform(0.2, 0.9) if jammed else random.uniform(0, 0.1),
        trucks=random.uniform(0, 0.06),
        seed=random.getrandbits(32),
    )


def _junction(random: Random, position_m: float, duration_s: float) -> Junction:
    (control,) = random.choices(list(CONTROLS), weights=list(CONTROLS.values()))
    phases: list[Phase] = []
    if control is Control.LIGHTS:
        cycle = {
            Colour.GREEN: random.uniform(12, 30),
            Colour.AMBER: AMBER_S,
            Colour.RED: random.uniform(10, 20),
        }
        time_s = -random.uniform(0, sum(cycle.values()))
        while time_s < duration_s + AMBER_S:
            for colour, lasts_s in cycle.items():
                phases.append(Phase(colour, max(time_s, 0.0)))
                time_s += lasts_s
    return Junction(position_m, control, tuple(phases), cross_lanes=random.choice([1, 1, 2]))


def _pedestrian(random: Random, ahead_m: float) -> Pedestrian:
    return Pedestrian(
        ahead=ahead_m + random.uniform(-1.5, 1.5),
        at=random.uniform(3, 15),
        comes_from=random.choice(list(Side)),
        speed=random.uniform(1.0, 1.8),
    )


def _kerbside_actors(
    random: Random, road: Road, reach_m: float, duration_s: float
) -> tuple[Actor, ...]:
    """Cars parked on a shoulder, or cyclists who meet no junction."""
    if road.kerbside is Kerbside.SHOULDER:
        taken = random.uniform(0, 0.6)
        bays = np.arange(-30.0, reach_m + 30, PARKING_BAY_M).tolist()
        return tuple(
            Actor(ahead_m + random.uniform(-0.5, 0.5), lane=0, offset=random.uniform(-0.2, 0.2))
            for ahead_m in bays
            if random.random() < taken and _is_clear(EGO_M + ahead_m, road)
        )
    if road.kerbside is Kerbside.BIKE_LANE:
        speed = random.uniform(3, 6)
        starts = random.sample(range(-30, round(reach_m / 2), 10), k=random.randint(0, 3))
        return tuple(
            Actor(ahead_m, Body.BICYCLE, lane=0, speed=speed)
            for ahead_m in starts
            if _is_clear(EGO_M + ahead_m, road, speed * duration_s)
        )
    return ()


def _is_clear(position_m: float, road: Road, onward_m: float = 0.0) -> bool:
    """Whether a place, and `onward_m` after it, is well away from junctions and crosswalks."""
    margin_m = 8.0
    stretches = [(junction.position, junction.position + JUNCTION_M) for junction in road.junctions]
    stretches += [(crosswalk, crosswalk) for crosswalk in road.crosswalks]
    return not any(
        start - margin_m - onward_m < position_m < end + margin_m for start, end in stretches
    )
