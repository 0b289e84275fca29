"""One instant of a drive, with the three seconds before it and, in a recording, those after."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.signal import savgol_filter

from drive_stack.evaluation.scores.motion import Motion, axle_poses, frame_times
from drive_stack.inner.corridor import Corridor
from drive_stack.inner.router import Router
from drive_stack.inner.settings import Settings
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S, Scenario
from drive_stack.world.scene import Observation
from planners.boxes import Floats
from planners.vehicle import VehicleState

HORIZON_S, STEP_S = 3.0, 0.2
SPAN = round(HORIZON_S / FRAME_S)  # In frames, each way.
PLAN_S: Floats = np.linspace(STEP_S, HORIZON_S, round(HORIZON_S / STEP_S)).round(1)
HISTORY_S: Floats = np.array([-3.0, -2.0, -1.0])
SMOOTHED_FRAMES = 11  # Recorded poses are too noisy to take differences of.

X, Y, VX, VY = range(4)
"""Columns of a history or a plan, in the ego's frame: from the rear axle, x ahead and y left."""


@dataclass(frozen=True, eq=False)
class Moment:
    roadmap: RoadMap
    route: tuple[str, ...]
    scene: Observation
    history: Floats  # A row for each of `HISTORY_S`.
    future: Floats | None = None  # The recorded driver's, with a row for each of `PLAN_S`.

    @cached_property
    def corridor(self) -> Corridor | None:
        """The lanes that the route leads along. None off the map."""
        router = Router(self.roadmap, self.route, Settings.unposted_limit_mps)
        lane = router.find(*self.scene.ego[:3])
        return router.corridor(lane) if lane else None


def recorded_moments(scenario: Scenario, every_s: float = 1.0) -> list[Moment]:
    """Those of the recorded driver that have a whole history and a whole future."""
    if scenario.expert is None or len(scenario.expert) <= 2 * SPAN:
        return []
    states, moments = smoothed_states(scenario.expert), []
    end = min(len(states) - SPAN, scenario.tracks.frames)
    for frame in range(SPAN, end, round(every_s / FRAME_S)):
        scene = recorded_scene(scenario, frame, VehicleState(*states[frame].tolist()))
        history, future = (motion_at(times, states, frame) for times in (HISTORY_S, PLAN_S))
        moments.append(Moment(scenario.roadmap, scenario.route, scene, history, future))
    return moments


def recorded_scene(scenario: Scenario, frame: int, ego: VehicleState) -> Observation:
    time_s = round(frame * FRAME_S, 1)
    return Observation(time_s, ego, scenario.tracks.at(frame), scenario.lights_at(frame))


def smoothed_states(expert: Floats) -> Floats:
    """Rows of `VehicleState`, from a recorded driver's box centres."""
    poses = axle_poses(expert)
    poses[:, 2] = np.unwrap(poses[:, 2])
    poses = poses[0] + savgol_filter(poses - poses[0], SMOOTHED_FRAMES, 2, axis=0)
    return Motion.of_poses(frame_times(len(poses)), poses).states()


def motion_at(times_s: Floats, states: Floats, frame: int) -> Floats:
    """Of a car's states by frame, those at times from one frame, as seen from that frame."""
    rows = states[frame + np.round(times_s / FRAME_S).astype(int)]
    return relative_motion(rows, VehicleState(*states[frame].tolist()))


def relative_motion(states: Floats, ego: VehicleState) -> Floats:
    """Rows of `VehicleState` as rows of x, y, vx, vy."""
    turn, speed = states[:, 2] - ego.heading, states[:, 3]
    return np.column_stack([seen_from(ego, states), speed * np.cos(turn), speed * np.sin(turn)])


def seen_from(ego: VehicleState, points: Floats) -> Floats:
    """The x and y of points or poses on the map, in the ego's frame."""
    cos, sin = np.cos(ego.heading), np.sin(ego.heading)
    return np.asarray((points[..., :2] - (ego.x, ego.y)) @ np.array([[cos, -sin], [sin, cos]]))
