"""The rules of the road: driving direction, speed limits and red lights."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from drive_stack.evaluation.areas import Lanes
from drive_stack.evaluation.scores.motion import Motion
from drive_stack.evaluation.scores.occupancy import stations, visits
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import Scenario
from drive_stack.world.scene import Light
from planners.boxes import Floats

DIRECTION_WINDOW_S = 1.0
WRONG_WAY_HALF_M, WRONG_WAY_ZERO_M = 2.0, 6.0
OVERSPEED_ZERO_MPS = 2.23


def lane_steps(motion: Motion, driven: Sequence[Lanes]) -> Floats:
    """How far each frame moves the centre along its lane; 0 off the lanes and on entering one."""
    steps = np.zeros(len(motion))
    for lane, frames in visits(driven):
        measured = frames if frames[0] == 0 else frames[1:]  # The devkit restarts one frame late.
        along = stations(lane, motion.centre[measured])
        steps[measured[1:]] = np.diff(along) * (along[1:] != 0)
    return steps


def over_last_second(steps: Floats, step_s: float) -> Floats:
    """Each frame's step plus those of the second before it."""
    return np.convolve(steps, np.ones(int(DIRECTION_WINDOW_S / step_s) + 1))[: len(steps)]


def direction_score(wrong_way_m: float) -> float:
    if wrong_way_m < WRONG_WAY_HALF_M:
        return 1.0
    return 0.5 if wrong_way_m < WRONG_WAY_ZERO_M else 0.0


def overspeed(roadmap: RoadMap, motion: Motion, driven: Sequence[Lanes]) -> Floats:
    limits = {lanes: _limit(roadmap, lanes) for lanes in set(driven)}
    limit_mps: Floats = np.array([limits[lanes] for lanes in driven])
    return np.maximum(motion.speed - limit_mps, 0.0)


def speed_limit_score(overspeed_mps: Floats) -> float:
    mean_mps = float(overspeed_mps.sum()) / max(len(overspeed_mps) - 1, 1)
    return max(0.0, 1.0 - mean_mps / OVERSPEED_ZERO_MPS)


def red_lights_run(scenario: Scenario, motion: Motion, driven: Sequence[Lanes]) -> int:
    """How often the nose crossed a stop line on red, and the car went on into the lane beyond."""
    signalled = set().union(*scenario.lights)
    crossings = set()
    for lane, frames in visits(driven):
        if lane.id not in signalled:
            continue
        along, _ = lane.path.project(motion.nose[: frames[-1] + 1])
        short = np.flatnonzero(along < lane.stop_line_m)
        if len(short) and (frame := int(short[-1]) + 1) <= frames[-1]:
            lights = scenario.lights_at(frame)
            if all(lights.get(option.id) == Light.RED for option in driven[frames[-1]]):
                crossings.add(frame)
    return len(crossings)


def _limit(roadmap: RoadMap, lanes: Lanes) -> float:
    """Connectors take the highest limit of the lanes that they join, and none if one is unknown."""
    if lanes and lanes[0].connector:
        joined = (roadmap.predecessors(lane) + roadmap.successors(lane) for lane in lanes)
        lanes = tuple(end for ends in joined for end in ends) or lanes
    return max((lane.speed_limit_mps or math.inf for lane in lanes), default=math.inf)
