"""Drives by a planner's waypoints, behind the stack's own LQR and emergency brake."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.polynomial import polynomial

from drive_stack.errors import train_extra
from drive_stack.evaluation.scores.motion import Motion, frame_times
from drive_stack.imitation.lessons import EVERY_FRAMES, PLAN_S, PLANNED_FRAMES
from drive_stack.imitation.vectors import SPEED_MPS, Vectorizer, Vectors
from drive_stack.inner.senses import Senses
from drive_stack.world.scenario import FRAME_S, Scenario
from drive_stack.world.scene import Observation
from planners import lqr
from planners.boxes import Floats
from planners.brake import EmergencyBrake
from planners.vehicle import PACIFICA, Control, VehicleState

CONSTANT_VELOCITY = "constant-velocity"
TIMES_S = frame_times(PLANNED_FRAMES + 1)
POWERS = [2, 3, 4]  # Of time, in the curve through a plan. Lower ones are the car's own motion.
STEERABLE_MPS = 2.0  # Any slower, a few centimetres sideways would read as a sharp turn.


class Planner(Protocol):
    def plan(self, scene: Vectors) -> Floats:
        """x and y in the ego's frame, for each of `PLAN_S`."""


class ConstantVelocity:
    def plan(self, scene: Vectors) -> Floats:
        return np.outer(PLAN_S, (SPEED_MPS * scene.ego[0], 0.0))


def full_name(planner: str) -> str:
    """The same to every worker, wherever it runs. It is known to open."""
    name = planner if planner == CONSTANT_VELOCITY else str(Path(planner).expanduser().absolute())
    open_planner(name)
    return name


@cache
def open_planner(name: str) -> Planner:
    if name == CONSTANT_VELOCITY:
        return ConstantVelocity()
    with train_extra():
        from drive_stack.imitation.network import Network
    return Network.open(name)


def poses_through(waypoints: Floats, ego: VehicleState) -> Floats:
    """On the map, for each of `TIMES_S`: smooth, starting as the car moves, never in reverse."""
    curve = polynomial.polyfit(PLAN_S, waypoints - np.outer(PLAN_S, (ego.speed, 0.0)), POWERS)
    curve[1, 0] = ego.speed
    vx, vy = polynomial.polyval(TIMES_S, polynomial.polyder(curve))
    brisk = np.hypot(vx, vy) > STEERABLE_MPS
    turn = np.arctan2(vy, np.where(brisk & (np.abs(vy) > -vx), vx, np.maximum(vx, STEERABLE_MPS)))
    speed = np.maximum(vx * np.cos(turn) + vy * np.sin(turn), 0.0)
    velocity = speed * np.exp(1j * (ego.heading + turn))
    places = np.cumsum([complex(ego.x, ego.y), *(velocity[1:] + velocity[:-1]) * FRAME_S / 2])
    return np.column_stack([places.real, places.imag, ego.heading + turn])


class Imitator:
    """One of the benchmark's baselines. It plans twice a second."""

    def __init__(self, scenario: Scenario, planner: Planner) -> None:
        self._planner, self._vectorizer = planner, Vectorizer(scenario.roadmap, scenario.route)
        self._senses, self._brake = Senses(PACIFICA, FRAME_S), EmergencyBrake(PACIFICA)
        self._tracker, self._control = lqr.Tracker(PACIFICA, FRAME_S), Control(0.0, 0.0)
        self._trajectory = np.zeros((0, lqr.STEER + 1))

    def step(self, observation: Observation) -> VehicleState | None:
        ego, time_s = observation.ego, observation.time_s
        if not (present := self._senses.update(observation, time_s, self._control)):
            return None
        if round(time_s / FRAME_S) % EVERY_FRAMES == 0:
            waypoints = self._planner.plan(self._vectorizer.read(observation).vectors)
            states = Motion.of_poses(TIMES_S, poses_through(waypoints, ego)).states()
            self._trajectory = np.column_stack([time_s + TIMES_S, states])
        ahead = self._trajectory[self._trajectory[:, lqr.TIME] > time_s - FRAME_S / 2]
        self._control = self._tracker.control(ego, ahead, time_s)
        if self._brake.check(ego, ahead, present.agents.states, present.accels, present.dt):
            self._control = self._control._replace(accel=-PACIFICA.max_brake_mps2)
        return PACIFICA.advance(ego, self._control, FRAME_S)
