"""The last stage: full braking when the time to collision is too short for anything gentler.

It needs neither script nor MPC. A planned path sharpens it, but it works without one.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from planners import lqr
from planners.boxes import Floats, overlap
from planners.vehicle import Vehicle, VehicleState

SWEEP: Floats = np.linspace(0.1, 4.0, 40)
REACTION_S = 0.3
TRIGGER_MPS2 = 5.5  # It fires when avoiding contact takes more than this, after reacting.
RELEASE_MPS2 = 2.5
CONFIRM_S = 0.35
VEHICLE_M = 3.0  # Anything longer is taken for a vehicle.
STEERING_TRUSTED_S = 0.5  # With a plan at hand, the present steering says little beyond this.
ONCOMING_TRUSTED_S = 0.55  # Drivers who face us follow bends that a straight forecast does not.


class Threat(NamedTuple):
    row: int
    ttc_s: float


class EmergencyBrake:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._on = False
        self._suspected_s = 0.0

    def check(
        self,
        ego: VehicleState,
        trajectory: Floats | None,
        others: Floats,
        accels: Floats,
        dt: float,
    ) -> Threat | None:
        """Brake while there is a threat. `others` has rows of x, y, heading, length, width, vx, vy.

        A vehicle that is only forecast to veer into the way must keep doing so for a moment,
        because a tracker's headings flicker.
        """
        threat = self._threat(ego, trajectory, others, accels) if ego.speed > 0.1 else None
        self._suspected_s = self._suspected_s + dt if threat else 0.0
        if threat and not self._on and self._suspected_s < CONFIRM_S:
            threat = self._threat(ego, trajectory, _without_veering(ego, others), accels)
        self._on = threat is not None
        return threat

    def _threat(
        self, ego: VehicleState, trajectory: Floats | None, others: Floats, accels: Floats
    ) -> Threat | None:
        vehicle, cos, sin = self._vehicle, math.cos(ego.heading), math.sin(ego.heading)
        decel = RELEASE_MPS2 if self._on else TRIGGER_MPS2
        times = SWEEP[: math.ceil((REACTION_S + ego.speed / (2 * decel)) / SWEEP[0])]
        dx, dy = others[:, 0] - ego.x, others[:, 1] - ego.y
        speeds = np.hypot(others[:, 5], others[:, 6])
        reach = (ego.speed + speeds) * times[-1] + vehicle.length_m + others[:, 3]
        # Braking does nothing for what is beside or behind the car.
        ahead = dx * cos + dy * sin > vehicle.axle_to_front_m
        rows = np.flatnonzero(ahead & (np.hypot(dx, dy) < reach))
        if not len(rows):
            return None

        speed, slowing = speeds[rows, None], np.maximum(-accels[rows, None], 1e-6)
        moving_s = np.minimum(times, speed / slowing)
        later = speed - slowing * moving_s
        direction = others[rows, None, 5:] / np.maximum(speed, 1e-6)[..., None]
        boxes = np.repeat(others[rows, None, :5], len(times), axis=1)
        boxes[..., :2] += direction * ((speed + later) / 2 * moving_s)[..., None]
        with_us = later * (direction[..., 0] * cos + direction[..., 1] * sin)
        closing = ego.speed - np.maximum(with_us, 0.0)
        urgent = (closing > 0) & (times <= REACTION_S + closing / (2 * decel))
        urgent &= (with_us > -2.0) | (times <= ONCOMING_TRUSTED_S)

        hits = overlap(self._sweeps(ego, trajectory, times)[:, None], boxes) & urgent
        if trajectory is not None:
            hits[0] &= times <= STEERING_TRUSTED_S
        row, when = np.nonzero(hits.any(axis=0))
        return Threat(int(rows[row[when.argmin()]]), float(times[when.min()])) if len(row) else None

    def _sweeps(self, ego: VehicleState, trajectory: Floats | None, times: Floats) -> Floats:
        """The car's boxes at constant speed: holding its steering, then along the planned path."""
        vehicle, travel = self._vehicle, ego.speed * times
        headings = [ego.heading + travel * math.tan(ego.steer) / vehicle.wheelbase_m]
        if trajectory is not None:
            steps = np.hypot(np.diff(trajectory[:, lqr.X]), np.diff(trajectory[:, lqr.Y]))
            along, planned = np.append(0.0, steps.cumsum()), trajectory[:, lqr.HEADING]
            headings.append(ego.heading + np.interp(travel, along, planned - planned[0]))
        heading = np.array(headings)
        boxes = np.empty((*heading.shape, 5))
        for axis, unit in enumerate([np.cos(heading), np.sin(heading)]):
            axle = ego[axis] + travel[0] * unit.cumsum(axis=1)
            boxes[..., axis] = axle + vehicle.axle_to_centre_m * unit
        boxes[..., 2], boxes[..., 3], boxes[..., 4] = heading, vehicle.length_m, vehicle.width_m
        return boxes


def _without_veering(ego: VehicleState, others: Floats) -> Floats:
    """The same, with vehicles moving only the way that the ego does."""
    forward = np.array([math.cos(ego.heading), math.sin(ego.heading)])
    steady, wheeled = others.copy(), others[:, 3] > VEHICLE_M
    steady[wheeled, 5:] = np.maximum(others[wheeled, 5:] @ forward, 0.0)[:, None] * forward
    return steady
