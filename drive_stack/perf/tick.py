"""The whole inner tick, cruising and asked to change lane."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.recording import EPISODE_S
from drive_stack.evaluation.bench.sources import Source, find_sources
from drive_stack.evaluation.skipping import over_readable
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
RECORDED_GOALS_MS = 2.5, 4.5


def measure(trial: Trial) -> Iterator[Figure]:
    def drive(source: Source) -> list[float]:
        scenario = load_scenario(source.path, token=source.token, maps=trial.maps)
        scenario = replace(scenario, duration_s=min(scenario.duration_s, EPISODE_S))
        wishes = (), (Instruction(plan=(Step(Do.CHANGE_LANE),)),)
        return [ms for wish in wishes for ms in _ticks_ms(replace(scenario, instructions=wish))]

    scenes = over_readable(drive, find_sources(trial.paths, SCENES, trial.seed).announced())
    ticks_ms = np.concatenate([each for _, each in scenes])
    p50, p99, worst = np.percentile(ticks_ms, [50, 99, 100]).tolist()
    kind, goals = ("recorded", RECORDED_GOALS_MS) if trial.paths else ("generated", (None, None))
    yield Figure(f"p50 in {len(scenes)} {kind} scenes", p50, "ms", at_most=goals[0])
    yield Figure("p99", p99, "ms", at_most=goals[1])
    yield Figure("worst", worst, "ms")


def _ticks_ms(scenario: Scenario) -> list[float]:
    inner, transcript = InnerLoop(scenario.roadmap, scenario.route), Transcript()
    outer = build_outer(Options(scheduler="template"), SimulatedLine(0.5), with_model=False)
    run_episode(Simulator(scenario), inner, outer, transcript)
    return transcript.tick_ms
