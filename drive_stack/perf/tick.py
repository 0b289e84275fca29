"""The whole inner tick, cruising and asked to change lane."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.recording import EPISODE_S
from drive_stack.evaluation.bench.sources import find_sources
from drive_stack.inner.loop import InnerLoop
from drive_stack.options import Options
from drive_stack.outer.calls import SimulatedLine
from drive_stack.perf.figures import Figure, Trial
from drive_stack.sim.assembly import build_outer
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript
from drive_stack.world.plan import Do, Step
from drive_stack.world.scenario import Instruction, Scenario

SCENES = 8


def measure(trial: Trial) -> Iterator[Figure]:
    ticks_ms = []
    for path, token in find_sources(trial.paths, SCENES, trial.seed).found:
        scenario = load_scenario(path, token=token, maps=trial.maps)
        scenario = replace(scenario, duration_s=min(scenario.duration_s, EPISODE_S))
        for instructions in (), (Instruction(plan=(Step(Do.CHANGE_LANE),)),):
            ticks_ms += _ticks_ms(replace(scenario, instructions=instructions))
    p50, p99, worst = np.percentile(ticks_ms, [50, 99, 100]).tolist()
    yield Figure(f"p50 of {len(ticks_ms)} ticks", p50, "ms", at_most=2.5)
    yield Figure("p99", p99, "ms", at_most=4.5)
    yield Figure("worst", worst, "ms")


def _ticks_ms(scenario: Scenario) -> list[float]:
    inner, transcript = InnerLoop(scenario.roadmap, scenario.route), Transcript()
    outer = build_outer(Options(scheduler="template"), SimulatedLine(0.5), with_model=False)
    run_episode(Simulator(scenario), inner, outer, transcript)
    return transcript.tick_ms
