"""Scores a planner on scenes: by its plans along the recorded drive, and by driving itself."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from drive_stack.datasets.recording import EPISODE_S
from drive_stack.evaluation.bench.baselines import run_baseline
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.summary import Bootstrap, Estimate
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.evaluation.scores import assess
from drive_stack.evaluation.scores.open_loop import open_loop_errors
from drive_stack.evaluation.scores.pdm import pdm_scores
from drive_stack.evaluation.scores.planned import Planned
from drive_stack.imitation.driver import TIMES_S, Imitator, Planner, open_planner, poses_through
from drive_stack.imitation.lessons import EVERY_FRAMES, PLANNED_FRAMES
from drive_stack.imitation.scenes import Scene, over_scenes
from drive_stack.imitation.vectors import Vectorizer
from drive_stack.probes.moment import recorded_scene, smoothed_states
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from drive_stack.world.scenario import FRAME_S, Scenario
from planners.vehicle import VehicleState

GOAL_PROGRESS = 0.9  # Of the recorded driver's.


class Setting(NamedTuple):
    planner: str
    traffic: float = 1.0  # The share of the other road users that are present.
    open_loop: bool = True


@dataclass(frozen=True)
class Standing:
    planner: str
    traffic: float
    scenes: dict[str, int]  # Behind each figure. A scene under 4 s has no open-loop ones.
    figures: dict[str, Estimate]


def score(
    settings: Sequence[Setting], sources: Sequence[Source], maps: str | None, crew: Crew
) -> list[Standing]:
    """Means over scenes. Each scene is read once, for all the settings."""
    scenes = over_scenes(partial(_score_scene, settings=settings), sources, maps, crew)
    standings = []
    for i, setting in enumerate(settings):
        counts, figures = {}, {}
        for name in dict.fromkeys(name for _, marks in scenes for name in marks[i]):
            found = [(family, marks[i][name]) for family, marks in scenes if name in marks[i]]
            families, values = zip(*found, strict=True)
            counts[name], figures[name] = len(values), Bootstrap(families).estimate(values)
        standings.append(Standing(setting.planner, setting.traffic, counts, figures))
    return standings


def _score_scene(scene: Scene, settings: Sequence[Setting]) -> list[dict[str, float]]:
    whole = scene if isinstance(scene, Scenario) else scene.scenario()
    whole = replace(whole, duration_s=min(whole.duration_s, EPISODE_S), instructions=())
    marks = []
    for name, traffic, open_loop in settings:
        scenario, planner = thinned(whole, traffic), open_planner(name)
        plans = _open_loop(scenario, planner) if open_loop else {}
        marks.append(plans | _closed_loop(scenario, planner))
    return marks


def thinned(scenario: Scenario, share: float) -> Scenario:
    """With about that share of the other road users. A larger share has those and more."""
    tracks = scenario.tracks
    draws = np.random.default_rng(zlib.crc32(scenario.name.encode())).random(len(tracks.names))
    return replace(scenario, tracks=tracks.take(np.flatnonzero(draws < share)))


def _open_loop(scenario: Scenario, planner: Planner) -> dict[str, float]:
    expert, tracks = scenario.expert, scenario.tracks
    if expert is None or min(len(expert), tracks.frames) <= PLANNED_FRAMES:
        return {}
    states, vectorizer = smoothed_states(expert), Vectorizer(scenario.roadmap, scenario.route)
    frames = min(len(expert), tracks.frames, round(EPISODE_S / FRAME_S) + 1)
    plans = []
    for frame in range(0, frames - PLANNED_FRAMES, EVERY_FRAMES):
        ego = VehicleState(*states[frame].tolist())
        scene = recorded_scene(scenario, frame, ego)
        waypoints = planner.plan(vectorizer.read(scene).vectors)
        plans.append(Planned(frame, TIMES_S, poses_through(waypoints, ego)))
    [errors], scores = open_loop_errors(expert, plans), pdm_scores(scenario, plans, states)
    return {
        "ade_m": errors.ade_m,
        "fde_m": errors.fde_m,
        "pdms": fmean(each.pdms.score for each in scores),
        "epdms": fmean(each.epdms.score for each in scores),
    }


def _closed_loop(scenario: Scenario, planner: Planner) -> dict[str, float]:
    simulator = Simulator(scenario, Traffic.REPLAY)
    run_baseline(simulator, Imitator(scenario, planner), Transcript())
    scores = assess(scenario, simulator.drive()).scores
    return {
        "closed_loop": scores.closed_loop,
        "goal": float(scores.progress >= GOAL_PROGRESS),
        "off_road": float(scores.drivable < 1),
        "collision": float(scores.collision_free < 1),
    }
