"""Builds the scenario that a description stands for."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from random import Random

import numpy as np

from drive_stack.datasets.synthetic import lights
from drive_stack.datasets.synthetic.cast import Cast
from drive_stack.datasets.synthetic.checks import check_road
from drive_stack.datasets.synthetic.drawing import Drawing
from drive_stack.datasets.synthetic.filming import film, touching
from drive_stack.datasets.synthetic.fleet import EGO, Driver, Mover
from drive_stack.datasets.synthetic.flow import Flow
from drive_stack.datasets.synthetic.network import Network
from drive_stack.datasets.synthetic.pace import Pace
from drive_stack.datasets.synthetic.population import Population, draw_driver
from drive_stack.datasets.synthetic.spec import Control, Request, Spec, Traffic
from drive_stack.datasets.synthetic.walkers import Walker
from drive_stack.errors import InputError
from drive_stack.world.scenario import FRAME_S, Instruction, Scenario, Tracks
from drive_stack.world.scene import LENGTH, Kind
from planners.boxes import Bools, Floats
from planners.vehicle import PACIFICA, VehicleState

MAX_VEHICLE_SECONDS = 200_000
UNPOSTED_MPS = 20.0
TRAFFIC_SHARE_OF_LIMIT = 0.9


def build(spec: Spec, name: str) -> Scenario:
    """The same description always gives the same scenario."""
    instructions = [_instruction(request, spec.duration) for request in spec.instructions]
    network = Network(spec.road)
    check_road(network)
    frames = math.ceil(round(spec.duration / FRAME_S, 6)) + 1
    traffic = spec.traffic or Traffic(density=0.0)
    random = Random(traffic.seed)
    pace = Pace(traffic, _pace_mps(spec), random)

    cast = Cast(network, spec.ego, frames)
    movers = [cast.ego(draw_driver(random) if spec.traffic else Driver())]
    movers += [cast.actor(actor, n) for n, actor in enumerate(spec.actors, 1)]
    movers += [cast.junction_car(car, n) for n, car in enumerate(spec.junction_cars, 1)]
    walkers = [cast.walker(pedestrian, n) for n, pedestrian in enumerate(spec.pedestrians, 1)]
    background = Population(network, traffic, pace, spec.duration, random).around(tuple(movers))
    most = int(MAX_VEHICLE_SECONDS / spec.duration)
    movers += islice(background, most)
    if len(movers) > most:
        raise InputError(
            f"a scenario of {spec.duration:g} s holds up to {most} road users; "
            "lower the duration, the traffic's density or the number of actors"
        )
    colours = [
        lights.colours(junction, frames) if junction.rule is Control.LIGHTS else None
        for junction in spec.road.junctions
    ]
    motion = Flow(network, movers, walkers, colours, pace, random).run(frames)
    states, present = film(network, movers, motion)

    drawing = Drawing(network)
    signals = [
        (drawing.entered_from(passage), shown[int(passage.cross_street)])
        for passages, shown in zip(network.junctions, colours, strict=True)
        if shown is not None
        for passage in passages
    ]
    expert = states[:, EGO, :LENGTH].copy()
    return Scenario(
        name,
        drawing.roadmap(),
        _start(movers[EGO], expert[0], motion.speed.item(0, EGO)),
        _tracks(movers, states, present, walkers),
        spec.duration,
        lights.by_frame(signals),
        drawing.route(spec.ego.position, movers[EGO].turning),
        expert,
        tuple(sorted(instructions, key=lambda instruction: instruction.at_s)),
    )


def _pace_mps(spec: Spec) -> float:
    limit = spec.road.speed_limit
    if spec.traffic is None:
        return spec.ego.speed or limit or UNPOSTED_MPS
    return spec.traffic.speed or (TRAFFIC_SHARE_OF_LIMIT * limit if limit else UNPOSTED_MPS)


def _instruction(request: Request, duration_s: float) -> Instruction:
    if request.at >= duration_s:
        raise InputError(
            f"the instruction at {request.at:g} s comes after the end at {duration_s:g} s; "
            "give it sooner or raise the duration"
        )
    return request.instruction()


def _start(ego: Mover, centre: Floats, speed: float) -> VehicleState:
    x, y, heading = centre.tolist()
    back_m, curvature = PACIFICA.axle_to_centre_m, ego.way.curve.curvature(ego.s)
    steer = math.atan(PACIFICA.wheelbase_m * curvature / (1 - curvature * ego.way.offset(ego.lane)))
    axle = (x - back_m * math.cos(heading), y - back_m * math.sin(heading))
    return VehicleState(*axle, heading, speed, steer=steer)


def _tracks(
    movers: Sequence[Mover], states: Floats, present: Bools, walkers: Sequence[Walker]
) -> Tracks:
    """Everyone who is ever on the map, but for the ego and any traffic that a script runs into."""
    states = np.hstack([states, *(walker.states(len(states))[:, None] for walker in walkers)])
    present = np.pad(present, ((0, 0), (0, len(walkers))), constant_values=True)
    names = [mover.name for mover in movers] + [walker.name for walker in walkers]
    kinds = np.array([mover.kind for mover in movers] + [Kind.PEDESTRIAN] * len(walkers))
    scripted = np.array([mover.script is not None for mover in movers] + [True] * len(walkers))

    kept = np.asarray(present.any(axis=0))
    if unseen := [names[i] for i in np.flatnonzero(scripted & ~kept)]:
        raise InputError(f"{unseen[0]} is never on the map; bring it nearer or lengthen the road")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the name '{repeated[0]}' is already in use; choose another")
    kept[~scripted] &= ~touching(states[:, ~scripted], states[:, scripted])
    kept[EGO] = False
    states, present = states[:, kept], present[:, kept]
    states[~present] = 0.0
    return Tracks(tuple(names[i] for i in np.flatnonzero(kept)), kinds[kept], states, present)
