"""Turns the devkit's input for one step into an observation, and remembers what was seen."""

from __future__ import annotations

from typing import Any

import numpy as np

from drive_stack.datasets.nuplan.log import KINDS, LIGHTS
from drive_stack.datasets.tracks import assemble, unseen
from drive_stack.world.scenario import FRAME_S, Drive
from drive_stack.world.scene import COLUMNS, HEADING, VX, Agents, Kind, Light, Observation
from planners.vehicle import VehicleState


class Perception:
    """The devkit's objects are read by their attributes, so that this needs none of its code."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._seen: list[Observation] = []

    def observe(self, planner_input: Any) -> Observation:
        ego, detections = planner_input.history.current_state
        lights = {
            str(light.lane_connector_id): LIGHTS.get(light.status.name.lower(), Light.UNKNOWN)
            for light in planner_input.traffic_light_data or ()
        }
        # Counted in frames, since a log's clock jitters.
        time_s = round(planner_input.iteration.index * FRAME_S, 6)
        agents = self._agents(list(detections.tracked_objects))
        self._seen.append(Observation(time_s, _state(ego), agents, lights))
        return self._seen[-1]

    def drive(self) -> Drive:
        """What has been seen so far."""
        states, kinds = unseen(len(self._seen), len(self._ids)), np.zeros(len(self._ids), int)
        for frame, seen in zip(states, self._seen, strict=True):
            frame[seen.agents.ids], kinds[seen.agents.ids] = seen.agents.states, seen.agents.kinds
        return Drive(
            np.array([seen.time_s for seen in self._seen]),
            np.array([seen.ego for seen in self._seen]),
            assemble(list(self._ids), list(map(Kind, kinds)), states),
        )

    def _agents(self, objects: list[Any]) -> Agents:
        ids = [self._ids.setdefault(each.track_token, len(self._ids)) for each in objects]
        kinds = [KINDS.get(each.tracked_object_type.fullname, Kind.OBJECT) for each in objects]
        states = np.array(list(map(_row, objects, kinds)), dtype=float).reshape(-1, COLUMNS)
        # A log's velocities can be NaN, which the inner loop would take for a broken tracker.
        before = self._seen[-1].agents if self._seen else Agents()
        for row in np.flatnonzero(~np.isfinite(states[:, VX:]).all(axis=1)):
            was = before.states[before.ids == ids[row], :HEADING]
            states[row, VX:] = (states[row, :HEADING] - was[0]) / FRAME_S if len(was) else 0.0
        return Agents(np.array(ids, dtype=np.int64), np.array(kinds, dtype=np.int64), states)


def _state(ego: Any) -> VehicleState:
    axle, motion = ego.rear_axle, ego.dynamic_car_state
    speed, accel = motion.rear_axle_velocity_2d.x, motion.rear_axle_acceleration_2d.x
    values = axle.x, axle.y, axle.heading, speed, accel, ego.tire_steering_angle
    return VehicleState(*map(float, values))


def _row(tracked: Any, kind: Kind) -> tuple[float, ...]:
    centre, box = tracked.center, tracked.box
    velocity = (0.0, 0.0) if kind >= Kind.CONE else (tracked.velocity.x, tracked.velocity.y)
    return centre.x, centre.y, centre.heading, box.length, box.width, *velocity
