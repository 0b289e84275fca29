"""Our plan and our control, as Autoware's trajectory follower and its command gate take them."""

from __future__ import annotations

import math

import numpy as np

from drive_stack.inner.driver import CONTROLLED_STOP
from drive_stack.inner.stopping import stop_trajectory, to_standstill
from drive_stack.messages.fields import Message, Types, set_time, stamped
from drive_stack.ros.autoware.poses import Ground
from planners.boxes import Floats
from planners.lqr import ACCEL, HEADING, HOLD_MPS2, SPEED, STANDSTILL_MPS, TIME, X, Y
from planners.pace import STAGE_S
from planners.vehicle import Control, Vehicle, VehicleState

MOVING_OFF_MPS = 0.25  # What Autoware's own planner asks of a car that is to leave a standstill.
MOVING_OFF_S = 1.0  # A plan that stands for longer than this is a stop.
APART_M = 0.05
ONWARD_MPS, ONWARD_S = 5.0, 2.0  # Only lays out the way past the stop: 5 m of it.
GRAVITY_MPS2 = 9.81


def for_follower(path: Floats, vehicle: Vehicle) -> Floats:
    """The same plan, for a follower that goes by place and not by time.

    It takes the first point without speed for the place to stop, needs distinct points even when
    standing, and keeps the last trajectory when no more come. So every one ends at rest.
    """
    path = to_standstill(path, CONTROLLED_STOP.decel, vehicle)
    times, speeds = path[:, TIME], path[:, SPEED]
    later = np.interp(times + MOVING_OFF_S, times, speeds)
    stop = int(np.argmax(np.maximum(speeds, later) < STANDSTILL_MPS))

    kept: list[int] = []
    for i in range(stop):
        if all(
            math.dist(path[i, X:HEADING], path[j, X:HEADING]) >= APART_M for j in [stop, *kept[-1:]]
        ):
            kept.append(i)
    moving, ends = path[kept], path[[*kept, stop]]
    # A point's acceleration is that of the stretch which it begins.
    moving[:, ACCEL] = np.diff(ends[:, SPEED]) / np.diff(ends[:, TIME])
    least = np.where(moving[:, ACCEL] > 0, MOVING_OFF_MPS, STANDSTILL_MPS)
    moving[:, SPEED] = np.maximum(moving[:, SPEED], least)
    standing = _standing(path[stop], vehicle)
    standing[:, ACCEL] = min([HOLD_MPS2, *moving[-1:, ACCEL]])  # For a car that is not there yet.
    return np.vstack([moving, standing])


def trajectory_msg(msg: Types, path: Floats, ground: Ground, vehicle: Vehicle) -> Message:
    """`msg` is `autoware_planning_msgs.msg`. Its poses are of base_link: the rear axle, as ours."""
    rows = for_follower(path, vehicle)
    heights = ground.height(rows[:, X], rows[:, Y])  # The follower reads the slope from these.
    start_s = float(path[0, TIME])
    points = []
    for (time_s, *values), z in zip(rows.tolist(), heights.tolist(), strict=True):
        state = VehicleState(*values)
        point = msg.TrajectoryPoint(
            longitudinal_velocity_mps=state.speed,
            acceleration_mps2=state.accel,
            heading_rate_rps=state.speed * math.tan(state.steer) / vehicle.wheelbase_m,
            front_wheel_angle_rad=state.steer,
        )
        set_time(point.time_from_start, time_s - start_s)
        at, facing = point.pose.position, point.pose.orientation
        at.x, at.y, at.z = state.x, state.y, z
        facing.z, facing.w = math.sin(state.heading / 2), math.cos(state.heading / 2)
        points.append(point)
    return stamped(msg.Trajectory(points=points), start_s)


def control_msg(msg: Types, control: Control, path: Floats, ground: Ground) -> Message:
    """`msg` is `autoware_control_msgs.msg`. Some vehicles go by the speed, so that is sent too."""
    now_s = float(path[0, TIME])
    speed = float(np.interp(now_s + STAGE_S, path[:, TIME], path[:, SPEED]))
    # Autoware's vehicles take the acceleration as on the flat, so the controller adds the slope.
    climb = GRAVITY_MPS2 * math.sin(math.atan(ground.slope(path[0, HEADING])))
    if speed < STANDSTILL_MPS and control.accel < 0:
        speed, climb = 0.0, -abs(climb)  # It is the brakes that hold a car on a hill.
    command = msg.Control(
        lateral=msg.Lateral(steering_tire_angle=control.steer),
        longitudinal=msg.Longitudinal(
            velocity=speed, acceleration=control.accel + climb, is_defined_acceleration=True
        ),
    )
    for part in (command, command.lateral, command.longitudinal):
        set_time(part.stamp, now_s)
    return command


def _standing(stop: Floats, vehicle: Vehicle) -> Floats:
    """The place to stop, and the way on from it with no speed."""
    rolling = VehicleState(*stop[X:].tolist())._replace(speed=ONWARD_MPS)
    rows = stop_trajectory(rolling, ONWARD_MPS / ONWARD_S, vehicle)
    rows = rows[rows[:, SPEED] > 0]
    rows[:, TIME] += stop[TIME]
    rows[:, SPEED] = 0.0
    return rows
