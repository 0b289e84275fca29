"""A trajectory follower with the habits of Autoware's: it goes by place, and stops at a zero."""

import math

import numpy as np

from planners.vehicle import PACIFICA, Control

DELAY_S = 0.17  # How far ahead it reads speed and acceleration.
STOPPING_M, STOPPED_MPS2 = 0.5, -3.4


def to_rows(trajectory):
    """x, y, speed and acceleration."""
    return np.array(
        [
            (p.pose.position.x, p.pose.position.y, p.longitudinal_velocity_mps, p.acceleration_mps2)
            for p in trajectory.points
        ]
    )


def stations(rows, car):
    """How far each point is ahead of the car."""
    along = np.append(0.0, np.hypot(*np.diff(rows[:, :2], axis=0).T).cumsum())
    away = rows[:, :2] - (car.x, car.y)
    nearest = np.hypot(*away.T).argmin()
    return along - along[nearest] + away[nearest] @ (math.cos(car.heading), math.sin(car.heading))


def metres_to_the_stop(rows, car):
    return float(stations(rows, car)[np.flatnonzero(rows[:, 2] < 1e-3)[0]])


def follow(rows, car, soon):
    """`soon` is the car as it will be when a command to steer is first felt."""
    s, reach = stations(rows, car), max(0.8 * car.speed, 4.0)
    x, y = (np.interp(reach, stations(rows, soon), rows[:, axis]) for axis in (0, 1))
    bearing = math.atan2(y - soon.y, x - soon.x) - soon.heading
    steer = math.atan(2 * PACIFICA.wheelbase_m * math.sin(bearing) / reach)
    if metres_to_the_stop(rows, car) < STOPPING_M:
        return Control(STOPPED_MPS2, car.steer)
    speed, accel = (np.interp(car.speed * DELAY_S, s, rows[:, column]) for column in (2, 3))
    error = speed - (car.speed + car.accel * DELAY_S)
    return Control(float(accel + np.clip(error, -1.0, 1.0)), steer)
