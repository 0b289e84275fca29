"""Draws varied motorway and town scenes from a seed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from drive_stack.datasets.synthetic.builder import build
from drive_stack.datasets.synthetic.filming import touching
from drive_stack.datasets.synthetic.lights import AMBER_S
from drive_stack.datasets.synthetic.spec import (
    FORMAT,
    Actor,
    Body,
    Colour,
    Control,
    Ego,
    Junction,
    Kerbside,
    LaneEnd,
    Pedestrian,
    Phase,
    Piece,
    Road,
    SolidLine,
    Spec,
    Traffic,
)
from drive_stack.world.plan import SPEED_UNITS
from drive_stack.world.scenario import Scenario
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side, Turn
from planners.vehicle import PACIFICA

KMH = SPEED_UNITS["km/h"]
MOTORWAY_SHARE, LEFT_HAND_SHARE = 0.55, 0.25
EGO_M = 150.0  # The ego's position.
SPARE_M = 250.0  # The road beyond where the ego gets to.
JUNCTION_M = 30.0  # A straight this long holds any junction drawn here.
PACKED = 200.0  # As a density: as many as fit.
SLOWEST_START_MPS = 2.0
CONTROLS = {
    Control.LIGHTS: 6,
    Control.PRIORITY: 2,
    Control.GIVE_WAY: 1,
    Control.STOP: 1,
    Control.ALL_WAY_STOP: 1,
}


def generate(seed: int) -> Scenario:
    """A scene of 20 to 25 s in which the ego starts out moving and the expert touches nobody."""
    random = Random(f"scene {seed}")
    while True:
        scenario = build(_draw_spec(random), f"generated_{seed}")
        if scenario.start.speed >= SLOWEST_START_MPS and not _expert_collides(scenario):
            return scenario


def _draw_spec(random: Random) -> Spec:
    duration_s = float(random.randint(20, 25))
    draw = _motorway if random.random() < MOTORWAY_SHARE else _town
    spec = draw(random, duration_s)
    road = replace(
        spec.road,
        drive_on=Side.LEFT if random.random() < LEFT_HAND_SHARE else Side.RIGHT,
        heading=random.uniform(-180, 180),
    )
    return replace(spec, road=road, ego=_ego(random, road))


def _motorway(random: Random, duration_s: float) -> Spec:
    lanes, limit = random.randint(2, 5), random.choice([80, 90, 100, 110, 120]) * KMH
    traffic = _motorway_traffic(random, lanes, limit)
    length_m = EGO_M + limit * duration_s + SPARE_M
    kerbside = random.choice([None, Kerbside.SHOULDER])
    lane_end, solid_lines = None, []
    if random.random() < 0.12:
        lane = lanes if kerbside else random.choice([1, lanes])
        lane_end = LaneEnd(lane, EGO_M + random.uniform(100, 400))
    elif random.random() < 0.12:
        lane, start_m = random.randint(1, lanes - 1), random.uniform(0, EGO_M + 200)
        solid_lines.append(SolidLine((lane, lane + 1), start_m, start_m + random.uniform(80, 300)))
    road = Road(
        lanes=lanes,
        oncoming=random.choice([0, 0, 0, 2]),
        lane_width=random.uniform(3.4, 3.8),
        speed_limit=None if random.random() < 0.25 else limit,
        kerbside=kerbside,
        pieces=_bends(random, length_m, limit**2 / 1.8, most_degrees=25),
        solid_lines=tuple(solid_lines),
        lane_end=lane_end,
    )
    return Spec(FORMAT, duration=duration_s, road=road, traffic=traffic)


def _motorway_traffic(random: Random, lanes: int, limit: float) -> Traffic:
    """Free flow, heavy but moving, or stop-and-go."""
    uniform = random.uniform
    speed, density, spread, waves = random.choices(
        [
            (
                limit * uniform(0.7, 0.88),
                uniform(4, 20),
                limit * uniform(0.0, 0.12),
                uniform(0, 0.05),
            ),
            (uniform(9, 18), uniform(22, 60), uniform(0, 6), uniform(0.05, 0.4)),
            (uniform(3, 9), uniform(55, PACKED), uniform(0, 5), uniform(0.3, 1.0)),
        ],
        weights=[0.35, 0.35, 0.3],
    )[0]
    speed = min(speed, limit / (1 + waves) - spread)
    trucks = uniform(0, 0.15)
    return Traffic(density, speed, spread / (lanes - 1), waves, trucks, random.getrandbits(32))


def _town(random: Random, duration_s: float) -> Spec:
    limit = random.choice([30, 40, 50, 50, 60]) * KMH
    reach_m = limit * duration_s
    pieces, junctions = [Piece(EGO_M - 50)], []
    for _ in range(random.choices([0, 1, 2], weights=[3, 5, 2])[0]):
        pieces += _bends(random, random.uniform(80, 170), limit**2 / 1.5, most_degrees=30)
        junctions.append(_junction(random, sum(piece.length_m for piece in pieces) + 1, duration_s))
        pieces.append(Piece(JUNCTION_M + 2))
    pieces += _bends(
        random, reach_m + SPARE_M, limit**2 / 1.5, most_degrees=20 if junctions else 50
    )
    crosswalks = [junction.position + 2.5 for junction in junctions if random.random() < 0.5]
    pedestrians = []
    if random.random() < 0.35:
        ahead_m = random.uniform(30, 0.7 * reach_m)
        if _is_clear(EGO_M + ahead_m, junctions):
            crosswalks.append(EGO_M + ahead_m)
            pedestrians = [_pedestrian(random, ahead_m) for _ in range(random.randint(1, 3))]
    lanes = random.choices([1, 2, 3], weights=[2, 5, 3])[0]
    road = Road(
        lanes=lanes,
        oncoming=0 if random.random() < 0.2 else random.randint(1, lanes),
        lane_width=random.uniform(3.2, 3.7),
        speed_limit=limit,
        kerbside=random.choice([None, Kerbside.SHOULDER, Kerbside.BIKE_LANE]),
        pieces=tuple(pieces),
        crosswalks=tuple(crosswalks),
        junctions=tuple(junctions),
    )
    jammed = random.random() < 0.2
    traffic = Traffic(
        density=random.uniform(50, 100) if jammed else random.uniform(5, 35),
        speed=random.uniform(3, 6) if jammed else limit * random.uniform(0.65, 0.9),
        lane_step=random.uniform(0, 0.04 * limit),
        waves=random.uniform(0.2, 0.9) if jammed else random.uniform(0, 0.1),
        trucks=random.uniform(0, 0.06),
        seed=random.getrandbits(32),
    )
    actors = _kerbside_actors(random, road, reach_m, duration_s)
    return Spec(
        FORMAT, "", duration_s, road, actors=actors, pedestrians=tuple(pedestrians), traffic=traffic
    )


def _bends(
    random: Random, length_m: float, tightest_m: float, most_degrees: float
) -> tuple[Piece, ...]:
    """One straight, or three pieces that each may bend either way."""
    if random.random() < 0.4:
        return (Piece(length_m),)
    shares = [random.uniform(1, 3) for _ in range(3)]
    pieces = []
    for share in shares:
        piece_m = length_m * share / sum(shares)
        most = min(math.degrees(piece_m / tightest_m), most_degrees)
        pieces.append(
            Piece(piece_m, angle=random.choice([-1, 0, 1]) * random.uniform(0.3, 1) * most)
        )
    return tuple(pieces)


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
        bays = np.arange(-30.0, reach_m + 30, 6.5).tolist()
        return tuple(
            Actor(ahead_m + random.uniform(-0.5, 0.5), lane=0, offset=random.uniform(-0.2, 0.2))
            for ahead_m in bays
            if random.random() < taken
            and _is_clear(EGO_M + ahead_m, road.junctions, road.crosswalks)
        )
    if road.kerbside is Kerbside.BIKE_LANE:
        speed = random.uniform(3, 6)
        starts = random.sample(range(-30, round(reach_m / 2), 10), k=random.randint(0, 3))
        return tuple(
            Actor(ahead_m, Body.BICYCLE, lane=0, speed=speed)
            for ahead_m in starts
            if _is_clear(EGO_M + ahead_m, road.junctions, road.crosswalks, speed * duration_s)
        )
    return ()


def _is_clear(
    position_m: float,
    junctions: Sequence[Junction],
    crosswalks: Sequence[float] = (),
    onward_m: float = 0.0,
) -> bool:
    """Whether a place, and the road for `onward_m` after it, is well away from all of these."""
    margin_m = 8.0
    stretches = [(j.position, j.position + JUNCTION_M) for j in junctions] + [
        (c, c) for c in crosswalks
    ]
    return not any(
        start - margin_m - onward_m < position_m < end + margin_m for start, end in stretches
    )


def _ego(random: Random, road: Road) -> Ego:
    lane, route = random.randint(1, road.lanes), ()
    if road.junctions and random.random() < 0.35:
        turn = random.choice([Turn.LEFT, Turn.RIGHT])
        route = (*[Turn.STRAIGHT] * random.randrange(len(road.junctions)), turn)
        if road.junctions[len(route) - 1].position < EGO_M + 100:
            lane = 1 if turn.value == road.drive_on else road.lanes
    return Ego(lane, EGO_M, offset=random.uniform(-0.25, 0.25), route=route)


def _expert_collides(scenario: Scenario) -> bool:
    """Pedestrians keep to their script, and may walk into a car that is queueing."""
    tracks = scenario.tracks
    size = np.tile([PACIFICA.length_m, PACIFICA.width_m], (tracks.frames, 1))
    expert = np.hstack([np.asarray(scenario.expert), size])[:, None]
    return bool(touching(expert, tracks.states[:, tracks.kinds == Kind.PEDESTRIAN]).any())
