"""A simulation's starting point. Its map and its instructions travel apart."""

from __future__ import annotations

import numpy as np

from drive_stack.messages.driving import scene_msg, state_msg, to_observation, to_state
from drive_stack.messages.fields import Message, Types, flat, to_rows
from drive_stack.messages.roadmap import to_roadmap
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import COLUMNS, Agents, Observation
from planners.vehicle import VehicleState

_NO_EGO = VehicleState(0.0, 0.0, 0.0, 0.0)
_POSE_COLUMNS = 3


def scenario_msg(msg: Types, scenario: Scenario) -> Message:
    tracks = scenario.tracks

    def scene(frame: int) -> Message:
        agents = tracks.at(frame) if frame < tracks.frames else Agents()
        lights = scenario.lights_at(frame)
        return scene_msg(msg, Observation(frame * FRAME_S, _NO_EGO, agents, lights))

    return msg.Scenario(
        name=scenario.name,
        duration_s=float(scenario.duration_s),
        start=state_msg(msg, scenario.start),
        track_names=list(tracks.names),
        track_kinds=tracks.kinds.tolist(),
        frames=[scene(frame) for frame in range(max(tracks.frames, len(scenario.lights)))],
        track_frames=tracks.frames,
        expert=flat(() if scenario.expert is None else scenario.expert),
    )


def to_scenario(message: Message, map_: Message) -> Scenario:
    scenes = [to_observation(frame) for frame in message.frames]
    shape = message.track_frames, len(message.track_names)
    kinds = np.array(message.track_kinds, dtype=np.int64)
    tracks = Tracks(
        tuple(message.track_names), kinds, np.zeros((*shape, COLUMNS)), np.zeros(shape, bool)
    )
    for frame, scene in enumerate(scenes[: tracks.frames]):
        tracks.states[frame, scene.agents.ids] = scene.agents.states
        tracks.present[frame, scene.agents.ids] = True
    return Scenario(
        name=message.name,
        roadmap=to_roadmap(map_),
        start=to_state(message.start),
        tracks=tracks,
        duration_s=message.duration_s,
        lights=tuple(scene.lights for scene in scenes),
        route=tuple(map_.route),
        expert=to_rows(message.expert, _POSE_COLUMNS) if len(message.expert) else None,
    )
