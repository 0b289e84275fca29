"""How poses sit in a lane, and where a lane leads."""

from __future__ import annotations

import numpy as np

from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import HEADING_WEIGHT_M
from drive_stack.world.scenario import Scenario
from planners.boxes import Floats, wrap

SIGHT_M = 200.0


def fit(lane: Lane, poses: Floats) -> tuple[Floats, Floats, Floats]:
    """Station, offset and heading error of rows that start with x, y and heading."""
    s, d = lane.path.project(poses[:, :2])
    return s, d, wrap(poses[:, 2] - np.interp(s, lane.path.s, lane.path.heading))


def misfit(lane: Lane, poses: Floats) -> Floats:
    """The squared distance from a lane's centreline, with heading counted in."""
    s, d, heading_error = fit(lane, poses)
    overshoot = s - np.clip(s, 0.0, lane.path.length)
    return np.asarray(d**2 + overshoot**2 + (HEADING_WEIGHT_M * heading_error) ** 2)


def carry_on(scenario: Scenario, lane: Lane, *, ahead: bool) -> list[Lane]:
    """The lanes in sight beyond one, nearest first: on the route if possible, else straightest."""
    roadmap = scenario.roadmap
    lanes: list[Lane] = []
    while sum(each.path.length for each in lanes) < SIGHT_M:
        options = roadmap.successors(lane) if ahead else roadmap.predecessors(lane)
        if not (options := [option for option in options if option not in lanes]):
            break
        lane = min(options, key=lambda o: (o.group not in scenario.route, abs(o.turn_rad)))
        lanes.append(lane)
    return lanes
