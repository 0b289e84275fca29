"""The inner tick with 100 agents in view, and with 1,000."""

from __future__ import annotations

import time
from collections.abc import Iterator
from statistics import median

import numpy as np

from drive_stack.datasets.catalog import load_scenario
from drive_stack.inner.loop import InnerLoop
from drive_stack.perf.figures import Figure, Trial
from drive_stack.sim.simulator import Simulator
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import HEADING, VX, Agents, Kind, Observation
from planners.vehicle import PACIFICA, VehicleState

FEW, MANY = 100, 1000
TICKS = 60
SIZES_M = {Kind.VEHICLE: (4.5, 1.9), Kind.PEDESTRIAN: (0.6, 0.6), Kind.CONE: (0.3, 0.3)}


def measure(trial: Trial) -> Iterator[Figure]:
    few_ms, many_ms = (_tick_ms(count, trial.seed) for count in (FEW, MANY))
    yield Figure(f"p50 with {FEW} agents", few_ms, "ms")
    yield Figure(f"p50 with {MANY} agents", many_ms, "ms")
    yield Figure("  as long", many_ms / few_ms, "times", at_most=3)


def _tick_ms(count: int, seed: int) -> float:
    scenario = load_scenario("motorway")
    inner, ego = InnerLoop(scenario.roadmap), Simulator(scenario).observe().ego
    agents, ticks_ms = _crowd(ego, count, np.random.default_rng(seed)), []
    for tick in range(TICKS):
        began = time.perf_counter()
        decision = inner.step(Observation(tick * FRAME_S, ego, agents))
        ticks_ms.append((time.perf_counter() - began) * 1e3)
        ego = PACIFICA.advance(ego, decision.control, FRAME_S)
        agents.states[:, :HEADING] += FRAME_S * agents.states[:, VX:]
    return median(ticks_ms)


def _crowd(ego: VehicleState, count: int, rng: np.random.Generator) -> Agents:
    """On both sides of the car's lane: vehicles at its speed, walkers going any way, and cones."""
    kinds = rng.choice(list(SIZES_M), count)
    ahead, aside = rng.uniform(-30, 120, count), rng.uniform(3, 30, count)
    offset = (ahead + 1j * aside * rng.choice([-1, 1], count)) * np.exp(1j * ego.heading)
    heading = np.where(kinds == Kind.VEHICLE, ego.heading, rng.uniform(-np.pi, np.pi, count))
    speed = np.select([kinds == Kind.VEHICLE, kinds == Kind.PEDESTRIAN], [ego.speed, 1.4])
    pose = ego.x + offset.real, ego.y + offset.imag, heading
    sizes = [SIZES_M[Kind(kind)] for kind in kinds.tolist()]
    velocity = speed * np.cos(heading), speed * np.sin(heading)
    return Agents(np.arange(count), kinds, np.column_stack([*pose, sizes, *velocity]))
