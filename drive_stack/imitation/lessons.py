"""Moments of recorded drives: what the planner reads in each, and what then came true."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.imitation.scenes import Scene, over_scenes
from drive_stack.imitation.vectors import AGENTS, Vectorizer, Vectors
from drive_stack.probes.moment import (
    VX,
    recorded_scene,
    relative_motion,
    seen_from,
    smoothed_states,
)
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import HEADING
from planners.boxes import Bools, Floats, Ints
from planners.vehicle import VehicleState

PLAN_S = np.arange(1, 9) / 2
TRACK_S = np.arange(5)  # The present, and each second to the plan's end.
PLANNED_FRAMES, EVERY_FRAMES = round(PLAN_S[-1] / FRAME_S), 5
CELLS_X, CELLS_Y = np.linspace(-15, 135, 17), np.linspace(-14, 14, 9)  # The grid's edges.
GRID = (len(CELLS_X) - 1, len(CELLS_Y) - 1, 3)  # Road, occupied now, occupied at the plan's end.
MOST_EGOS = 30  # From one recording.
PARKED_M = 5.0  # A vehicle that stays within this teaches nothing.
# A planner that has only seen good driving never learns to recover. So the car is displaced by
# these deviations (m, rad, m/s), and the driver's path is bent to start from there.
DISPLACEMENT = (0.35, 0.02, 0.5)
RECOVERY_S, BRISK_MPS = 3.0, 5.0

Rows = TypeVar("Rows", "Vectors", "Truth")


class Truth(NamedTuple):
    """In the ego's frame. Arrays, or tensors with a batch axis in front."""

    plan: Any  # x, y for each of `PLAN_S`.
    speed: Any
    offset_m: Any
    grid: Any
    tracks: Any  # (AGENTS, TRACK_S, 2), for the rows of `Vectors.agents`,
    seen: Any  # and whether each is there at each time.


class Lessons(NamedTuple):
    vectors: Vectors
    truth: Truth
    scene: Ints  # Of each lesson, counting only the scenes that have any.
    family: Ints  # The same for scenes that share traffic.


def gather(sources: Sequence[Source], maps: str | None, crew: Crew, *, displaced: bool) -> Lessons:
    found = over_scenes(partial(_lessons_in, displaced=displaced), sources, maps, crew)
    scenes = enumerate((family, each) for family, each in found if each)
    lessons = [(*lesson, scene, family) for scene, (family, each) in scenes for lesson in each]
    if not lessons:
        raise InputError(f"no vehicle there drives for over {PLAN_S[-1]:g} s; give longer logs")
    vectors, truths, places, names = zip(*lessons, strict=True)
    families = np.unique(names, return_inverse=True)[1]
    return Lessons(_stacked(vectors), _stacked(truths), np.array(places), families)


def _stacked(rows: Sequence[Rows]) -> Rows:
    return type(rows[0])(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))


def _lessons_in(scene: Scene, displaced: bool) -> list[tuple[Vectors, Truth]]:
    random = np.random.default_rng(zlib.crc32(scene.name.encode())) if displaced else None
    return [lesson for drive in _drives_in(scene) for lesson in _lessons_of(drive, random)]


def _drives_in(scene: Scene) -> list[Scenario]:
    """In a recording, any vehicle that goes anywhere is a teacher, the recording car first."""
    if isinstance(scene, Scenario):
        return [scene]
    drives: list[Scenario] = []
    names = Random(0).sample(scene.vehicles, len(scene.vehicles))
    for name in sorted(names, key=lambda name: not (scene.car and name == scene.car.name)):
        first_s, last_s = scene.span_s(name)
        if len(drives) < MOST_EGOS and min(last_s, scene.end_s or last_s) - first_s > PLAN_S[-1]:
            drive = scene.scenario(name, first_s)
            if np.ptp(np.asarray(drive.expert)[:, :HEADING], axis=0).max() > PARKED_M:
                drives.append(drive)
    return drives


def _lessons_of(
    scenario: Scenario, random: np.random.Generator | None
) -> Iterator[tuple[Vectors, Truth]]:
    if scenario.expert is None or len(scenario.expert) <= PLANNED_FRAMES:
        return
    states, tracks = smoothed_states(scenario.expert), scenario.tracks
    vectorizer = Vectorizer(scenario.roadmap, scenario.route)
    for frame in range(0, min(len(states), tracks.frames) - PLANNED_FRAMES, EVERY_FRAMES):
        ego = VehicleState(*states[frame].tolist())
        ego = _displaced(ego, random) if random else ego
        scene = recorded_scene(scenario, frame, ego)
        vectors, ids, offset_m = vectorizer.read(scene)
        plan = _plan_from(ego, states[frame:])
        grid = np.stack(
            [
                _road(scenario, ego),
                *(_occupied(ego, tracks, frame + later) for later in (0, PLANNED_FRAMES)),
            ],
            axis=-1,
        )
        yield vectors, Truth(plan, ego.speed, offset_m, grid, *_tracks(ego, tracks, frame, ids))


def _displaced(ego: VehicleState, random: np.random.Generator) -> VehicleState:
    left_m, turn, faster = random.normal(0, DISPLACEMENT) * np.clip(ego.speed / BRISK_MPS, 0, 1)
    x, y = ego.x - left_m * np.sin(ego.heading), ego.y + left_m * np.cos(ego.heading)
    return ego._replace(x=x, y=y, heading=ego.heading + turn, speed=ego.speed + faster)


def _plan_from(ego: VehicleState, states: Floats) -> Floats:
    """The driver's path, less a cubic that takes up any difference in place and velocity."""
    now, *later = relative_motion(states[np.round([0, *PLAN_S / FRAME_S]).astype(int)], ego)
    u = np.minimum(PLAN_S / RECOVERY_S, 1)[:, None]
    apart_m, apart_mps = now[:VX], now[VX:] - (ego.speed, 0.0)
    bend = (1 - u) ** 2 * (apart_m * (1 + 2 * u) + apart_mps * RECOVERY_S * u)
    return np.asarray(np.array(later)[:, :VX] - bend)


def _road(scenario: Scenario, ego: VehicleState) -> Bools:
    x, y = ((edges[1:] + edges[:-1]) / 2 for edges in (CELLS_X, CELLS_Y))
    cells = complex(ego.x, ego.y) + (x[:, None] + 1j * y).ravel() * np.exp(1j * ego.heading)
    points, headings = np.column_stack([cells.real, cells.imag]), np.full(len(cells), ego.heading)
    match = scenario.roadmap.match(points, headings, cars_only=True)
    on_lane = np.hypot(match.d, match.overshoot) < match.half_widths.max(axis=1)
    return np.asarray(on_lane.reshape(GRID[:2]))


def _occupied(ego: VehicleState, tracks: Tracks, frame: int) -> Bools:
    x, y = seen_from(ego, tracks.at(frame).states).T
    return np.asarray(np.histogram2d(x, y, (CELLS_X, CELLS_Y))[0] > 0)


def _tracks(ego: VehicleState, tracks: Tracks, frame: int, ids: Ints) -> tuple[Floats, Bools]:
    cells = np.ix_(frame + np.round(TRACK_S / FRAME_S).astype(int), ids)
    places, seen = np.zeros((AGENTS, len(TRACK_S), 2)), np.zeros((AGENTS, len(TRACK_S)), bool)
    seen[: len(ids)] = tracks.present[cells].T
    places[: len(ids)] = seen_from(ego, tracks.states[cells]).swapaxes(0, 1)
    return places * seen[..., None], seen
