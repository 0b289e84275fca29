"""Reads a ScenarioNet file: its tracks and lights, on its map."""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from drive_stack.datasets.damage import reading
from drive_stack.datasets.recording import Recording, RecordingCar
from drive_stack.datasets.scenarionet import unpickle
from drive_stack.datasets.scenarionet.features import read_map
from drive_stack.datasets.tracks import assemble, frame_steps, unseen
from drive_stack.world.scenario import FRAME_S, Tracks
from drive_stack.world.scene import HEADING, LENGTH, VX, WIDTH, Kind, Light
from planners.boxes import Floats

KINDS = {
    "VEHICLE": Kind.VEHICLE,
    "PEDESTRIAN": Kind.PEDESTRIAN,
    "CYCLIST": Kind.BICYCLE,
    "TRAFFIC_CONE": Kind.CONE,
    "TRAFFIC_BARRIER": Kind.BARRIER,
}
# By the last word of a state, as in LANE_STATE_ARROW_STOP and TRAFFIC_LIGHT_RED.
LIGHTS = {
    "GO": Light.GREEN,
    "GREEN": Light.GREEN,
    "CAUTION": Light.AMBER,
    "YELLOW": Light.AMBER,
    "STOP": Light.RED,
    "RED": Light.RED,
}


def read(path: Path) -> Recording:
    with reading(path, "a ScenarioNet scenario", pickle.UnpicklingError, EOFError, MemoryError):
        scene = unpickle.load(path)
        metadata = scene["metadata"]
        clock_s = np.asarray(metadata["ts"], dtype=float).ravel()
        if not np.isfinite(clock_s).all():
            raise ValueError("a time is not a finite number")
        step_s = float(np.diff(clock_s).mean()) if len(clock_s) > 1 else FRAME_S
        steps = frame_steps(len(clock_s), step_s)
        tracks = _tracks(scene["tracks"], len(clock_s), step_s)
        signals = {
            str(signal.get("lane", id_)): signal
            for id_, signal in scene.get("dynamic_map_states", {}).items()
        }
        # The nuScenes converter writes one made-up limit, as that data set has none.
        posted = metadata.get("dataset") != "nuscenes"
        roadmap = read_map(scene["map_features"], signals, limits_are_posted=posted)
        lights = _lights({id_: signals[id_] for id_ in signals if id_ in roadmap.lanes}, steps)
        time_us = np.round(np.interp(steps, np.arange(len(clock_s)), clock_s) * 1e6)
        own = str(metadata.get("sdc_id"))
    car = RecordingCar(own) if own in tracks.names else None
    return Recording(path.stem, roadmap, tracks, time_us.astype(np.int64), lights, car)


def _tracks(tracks: Mapping[Any, Any], steps: int, step_s: float) -> Tracks:
    states = unseen(steps, len(tracks))
    kinds = [KINDS.get(track["type"], Kind.OBJECT) for track in tracks.values()]
    for column, (track, kind) in enumerate(zip(tracks.values(), kinds, strict=True)):
        own, recorded = states[:, column], track["state"]
        own[:, :HEADING] = np.asarray(recorded["position"])[:, :2]
        for index, key in ((HEADING, "heading"), (LENGTH, "length"), (WIDTH, "width")):
            own[:, index] = np.ravel(recorded[key])
        own[:, VX:] = np.asarray(recorded["velocity"])[:, :2]
        # The nuScenes converter ends each track with a velocity of zero, however fast it was.
        speed = np.hypot(*own[:, VX:].T)
        own[1:][(speed[1:] == 0) & (speed[:-1] > 1.0), VX:] = np.nan
        own[~np.ravel(recorded["valid"]).astype(bool)] = np.nan
        # The nuScenes converter swaps the sides of the recording car.
        if kind is Kind.VEHICLE and np.nansum(own[:, WIDTH]) > 2 * np.nansum(own[:, LENGTH]):
            own[:, [LENGTH, WIDTH]] = own[:, [WIDTH, LENGTH]]
    return assemble([str(id_) for id_ in tracks], kinds, states, step_s)


def _lights(signals: Mapping[str, Any], steps: Floats) -> tuple[dict[str, Light], ...]:
    """A light is left out of the frames in which the recording car did not see it."""
    return tuple(
        {
            lane: _light(state)
            for lane, signal in signals.items()
            if (state := signal["state"]["object_state"][int(step)])
        }
        for step in steps
    )


def _light(state: str) -> Light:
    # A flashing light never turns green, so it must not be waited at like a steady one.
    if "FLASHING" in state:
        return Light.UNKNOWN
    return LIGHTS.get(state.rpartition("_")[2], Light.UNKNOWN)
