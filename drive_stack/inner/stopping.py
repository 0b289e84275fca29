"""Stops as trajectories, for whoever tracks our plan instead of taking our commands."""

from __future__ import annotations

import numpy as np

from planners import lqr
from planners.boxes import Floats
from planners.pace import STAGE_S, TIMES
from planners.vehicle import Vehicle, VehicleState


def stop_trajectory(
    ego: VehicleState, decel: float, vehicle: Vehicle, along: Floats | None = None
) -> Floats:
    """Brakes from time 0 to a standstill, along a trajectory or else holding the steering."""
    stop_s = max(ego.speed, 0.0) / decel
    times = STAGE_S * np.arange(max(len(TIMES), stop_s / STAGE_S + 2))
    braking_s = np.minimum(times, stop_s)
    speed = np.where(times < stop_s, ego.speed - decel * times, 0.0)
    travel = (ego.speed + speed) / 2 * braking_s

    if along is None:
        along = np.array([[0.0, *ego]])
    steps = np.hypot(np.diff(along[:, lqr.X]), np.diff(along[:, lqr.Y]))
    stations = np.append(0.0, steps.cumsum())
    x, y, heading, steer = (
        np.interp(travel, stations, along[:, column])
        for column in (lqr.X, lqr.Y, lqr.HEADING, lqr.STEER)
    )
    # Past its end, the way goes on as an arc. A chord is shorter than its arc by a sinc.
    beyond = np.maximum(travel - stations[-1], 0.0)
    turn = beyond * np.tan(steer) / vehicle.wheelbase_m
    chord, bearing = beyond * np.sinc(turn / (2 * np.pi)), heading + turn / 2
    x, y = x + chord * np.cos(bearing), y + chord * np.sin(bearing)
    return np.column_stack([times, x, y, heading + turn, speed, -decel * (speed > 0), steer])


def to_standstill(trajectory: Floats, decel: float, vehicle: Vehicle) -> Floats:
    """Adds the end of a stop that outlasts the planner's horizon."""
    end_s, *end = trajectory[-1].tolist()
    rest = stop_trajectory(VehicleState(*end), decel, vehicle)
    rest[:, lqr.TIME] += end_s
    return np.vstack([trajectory, rest[1:][rest[:-1, lqr.SPEED] > 0]])
