"""Makes a scenario of a bag, to be driven again in closed loop."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from drive_stack.datasets.tracks import assemble, unseen
from drive_stack.errors import InputError
from drive_stack.recording.reader import Bag, Start
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import HEADING, VX, Kind, Observation
from planners.boxes import Floats
from planners.vehicle import PACIFICA

LONGEST_S = 120.0  # Of a vehicle's bag. Every track takes room in every frame, and a road has many.


def load(source: str | Path, start_s: float = 0.0) -> Scenario:
    bag = Bag(source)
    scenario, zero_s = bag.scenario(), 0.0
    if scenario is None:
        start, scenes = _stretch(bag, start_s)
        with bag.reading():
            scenario, zero_s = _scenario(bag.path.stem, start, scenes), scenes[0].time_s
    elif start_s:
        raise InputError(f"{bag.path} is a simulation's bag, which plays whole; leave out start")
    timed = (replace(each, at_s=each.at_s - zero_s) for each in bag.instructions())
    given = tuple(each for each in timed if 0 <= each.at_s <= scenario.duration_s)
    return replace(scenario, instructions=given)


def _stretch(bag: Bag, start_s: float) -> tuple[Start, list[Observation]]:
    """The scenes from `start_s` on, and the map that was in force at the first of them."""
    scenes: list[Observation] = []
    for age_s, start, scene in _usable(bag):
        if age_s > start_s + LONGEST_S:
            note = "Playing %g s of %s. For a later part, give start."
            logging.getLogger(__name__).warning(note, LONGEST_S, bag.path)
            break
        if age_s >= start_s:
            if not scenes:
                first = start
            scenes.append(scene)
    if not scenes or scenes[-1].time_s - scenes[0].time_s < FRAME_S:
        raise InputError(f"{bag.path} has no scenes after {start_s:g} s; give an earlier start")
    return first, scenes


def _usable(bag: Bag) -> Iterator[tuple[float, Start, Observation]]:
    """Each scene that is later than all before it, with its time since the first."""
    start, first_s, latest_s = None, math.inf, -math.inf
    for tick in bag.ticks():
        start, scene = tick.start or start, tick.intake.observation
        if start and scene.time_s > latest_s and math.isfinite(sum(scene.ego)):
            first_s, latest_s = min(first_s, scene.time_s), scene.time_s
            yield latest_s - first_s, start, scene


def _scenario(name: str, start: Start, scenes: Sequence[Observation]) -> Scenario:
    """Each frame takes the nearest scene."""
    times_s = np.array([scene.time_s - scenes[0].time_s for scene in scenes])
    frames_s = FRAME_S * np.arange(round(times_s[-1] / FRAME_S) + 1)
    nearest = np.interp(frames_s, times_s, np.arange(len(scenes))).round().astype(int)
    frames = [scenes[i] for i in nearest]
    return Scenario(
        name=name,
        roadmap=start.roadmap,
        start=frames[0].ego,
        tracks=_tracks(frames, frames_s - times_s[nearest]),
        duration_s=round(float(frames_s[-1]), 1),
        lights=tuple(frame.lights for frame in frames),
        route=start.route,
        expert=np.array([(*PACIFICA.centre(frame.ego), frame.ego.heading) for frame in frames]),
    )


def _tracks(frames: Sequence[Observation], early_s: Floats) -> Tracks:
    """`early_s` is how long before its frame each scene was, which its agents move on by."""
    ids = np.unique(np.concatenate([frame.agents.ids for frame in frames]))
    kinds, states = np.zeros(len(ids), dtype=np.int64), unseen(len(frames), len(ids))
    for row, frame in zip(states, frames, strict=True):
        columns = np.searchsorted(ids, frame.agents.ids)
        kinds[columns], row[columns] = frame.agents.kinds, frame.agents.states
    states[..., :HEADING] += np.nan_to_num(states[..., VX:]) * early_s[:, None, None]
    return assemble([str(id_) for id_ in ids], list(map(Kind, kinds.tolist())), states)
