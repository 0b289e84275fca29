"""Two drivers that share nothing with the stack and take no instructions."""

from __future__ import annotations

import math
import time
from typing import Protocol

import numpy as np

from drive_stack.evaluation.bench.road import Road, lanes_through, lanes_under
from drive_stack.evaluation.scores.motion import axle_poses
from drive_stack.evaluation.scores.tracking import Tracker
from drive_stack.inner.driver import LEAST_HELD_MPS
from drive_stack.inner.interface import Status
from drive_stack.outer.loop import Heard, Output
from drive_stack.outer.replies import Reply, ending
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript
from drive_stack.world.plan import Outcome
from drive_stack.world.scenario import FRAME_S, Scenario
from drive_stack.world.scene import BOX, HEADING, VX, VY, Light, Observation
from planners.boxes import Floats, corners
from planners.vehicle import PACIFICA, Control, VehicleState

# The settings of nuPlan's IDM planner.
ACCEL_MPS2, DECEL_MPS2, GAP_M, HEADWAY_S, UNPOSTED_MPS = 1.0, 3.0, 1.0, 1.5, 10.0
PURSUIT_M, PURSUIT_S = 3.0, 0.5
HALF_WIDTH_M = PACIFICA.width_m / 2
PLANNED_FRAMES, KNOT_FRAMES = 41, 5


class Baseline(Protocol):
    def step(self, observation: Observation) -> VehicleState | None:
        """The car's next state, or None if it has nowhere more to go."""


class LogReplay:
    """The recorded driver's path through nuPlan's tracker, for as long as it was recorded."""

    def __init__(self, scenario: Scenario) -> None:
        self._poses = np.zeros((0, 3)) if scenario.expert is None else axle_poses(scenario.expert)
        self._poses[:, HEADING] = np.unwrap(self._poses[:, HEADING])

    def step(self, observation: Observation) -> VehicleState | None:
        """As in nuPlan, each frame's plan joins the poses ahead that are half a second apart."""
        ahead = self._poses[round(observation.time_s / FRAME_S) :][:PLANNED_FRAMES]
        if len(ahead) < 2:
            return None
        frames = np.arange(len(ahead))
        knots = np.append(frames[:-1:KNOT_FRAMES], frames[-1])
        plan = np.column_stack([np.interp(frames, knots, column) for column in ahead[knots].T])
        return Tracker(plan).step(observation.ego, 0)


class Idm:
    """The intelligent driver model in one lane, steered by pure pursuit. It stops at red lights."""

    def __init__(self, scenario: Scenario, *, hold: bool) -> None:
        start = scenario.start
        [lane] = lanes_under(scenario, np.array([[*PACIFICA.centre(start), start.heading]]))
        lanes = lanes_through(scenario, lane)
        self._road = Road(scenario.roadmap, lanes)
        self._set_mps = math.inf if lane.speed_limit_mps else UNPOSTED_MPS
        if hold:
            self._set_mps = max(start.speed, LEAST_HELD_MPS)
        self._stop_lines_m = {
            lane.id: float(self._road.path.project(lane.centreline[0])[0]) + lane.stop_line_m
            for lane in lanes
        }

    def step(self, observation: Observation) -> VehicleState:
        ego, path = observation.ego, self._road.path
        s = path.locate(ego.x, ego.y, ego.heading)[0]
        x, y, _ = path.place(np.array(s + PURSUIT_M + PURSUIT_S * ego.speed))
        bearing = math.atan2(y - ego.y, x - ego.x) - ego.heading
        curvature = 2 * math.sin(bearing) / math.hypot(x - ego.x, y - ego.y)
        control = Control(self._accel(observation, s), math.atan(PACIFICA.wheelbase_m * curvature))
        return PACIFICA.advance(ego, control, FRAME_S)

    def _accel(self, observation: Observation, s: float) -> float:
        speed, front_m = observation.ego.speed, s + PACIFICA.axle_to_front_m
        obstacles = [self._lead(observation.agents.states, front_m)] + [
            (line_m - front_m, 0.0)
            for lane_id, line_m in self._stop_lines_m.items()
            if line_m > front_m and observation.lights.get(lane_id) is Light.RED
        ]
        gap_m, lead_mps = min(obstacles)
        braking_m = speed * (speed - lead_mps) / (2 * math.sqrt(ACCEL_MPS2 * DECEL_MPS2))
        crowding = (GAP_M + max(HEADWAY_S * speed + braking_m, 0.0)) / max(gap_m, 0.1)
        limit_mps = self._road.limit_mps[self._road.index(np.array([s]))].item()
        target_mps = min(self._set_mps, limit_mps)
        return max(ACCEL_MPS2 * (1 - (speed / target_mps) ** 4 - crowding**2), -DECEL_MPS2)

    def _lead(self, states: Floats, front_m: float) -> tuple[float, float]:
        """The gap to the nearest box that reaches into the car's own width, and its speed."""
        path = self._road.path
        s, d = path.project(corners(states[:, BOX]))
        in_the_way = (d.min(axis=1) < HALF_WIDTH_M) & (d.max(axis=1) > -HALF_WIDTH_M)
        in_the_way &= s.mean(axis=1) > front_m
        heading = path.place(s[:, 0])[2]
        speeds = states[:, VX] * np.cos(heading) + states[:, VY] * np.sin(heading)
        leads = np.column_stack([s.min(axis=1) - front_m, speeds])[in_the_way]
        gap_m, speed = min(leads.tolist(), default=[math.inf, 0.0])
        return gap_m, speed


def run_baseline(simulator: Simulator, baseline: Baseline, transcript: Transcript) -> None:
    while True:
        observation, began = simulator.observe(), time.perf_counter()
        state = baseline.step(observation)
        transcript.add_status(Status(observation.time_s), (time.perf_counter() - began) * 1e3)
        for instruction in simulator.instructions():
            reply = Reply(observation.time_s, 1, ending(Outcome.NO_ACTION, ""), Outcome.NO_ACTION)
            transcript.add_output(Output([Heard(1, instruction)], replies=[reply]))
        if state is None or simulator.finished:
            return
        simulator.move_to(state)
