import math

import numpy as np
import pytest
from autoware_control_msgs import msg as control_types
from autoware_planning_msgs import msg as planning_types

from drive_stack.inner.stopping import stop_trajectory
from drive_stack.messages.fields import to_seconds
from drive_stack.ros.autoware.commands import control_msg, trajectory_msg
from drive_stack.ros.autoware.poses import Ground
from planners.pace import TIMES
from planners.vehicle import PACIFICA, Control, VehicleState
from tests.autoware.traffic import pose

NOW_S, HEADING = 1_700_000_000.5, 2.0
FLAT = Ground()
UPHILL = Ground.under(pose(0, 0, HEADING, z=40, pitch=-math.atan(0.05)))


def straight(speeds):
    speeds = np.broadcast_to(speeds, TIMES.shape)
    s = np.append(0, np.cumsum((speeds[1:] + speeds[:-1]) / 2 * np.diff(TIMES)))
    x, y, zero = s * math.cos(HEADING), s * math.sin(HEADING), 0 * s
    return np.column_stack([NOW_S + TIMES, x, y, zero + HEADING, speeds, zero, zero])


def braking(speed, steer=0.0):
    path = stop_trajectory(VehicleState(0, 0, HEADING, speed, 0, steer), 8.0, PACIFICA)
    path[:, 0] += NOW_S
    return path


def points_of(path, ground=FLAT):
    return trajectory_msg(planning_types, path, ground, PACIFICA).points


def metres_to_the_stop(points):
    stop = next(point for point in points if point.longitudinal_velocity_mps < 1e-3)
    return math.hypot(stop.pose.position.x, stop.pose.position.y)


PLANS = {
    "cruising": (straight(10.0), 40 + 10**2 / (2 * 2.5)),
    "standing": (straight(0.0), 0),
    "moving off": (straight(TIMES), 8 + 4**2 / (2 * 2.5)),
    "waiting to move off": (straight(np.maximum(TIMES - 2, 0)), 0),
    "stopping and going on": (straight(np.maximum(np.abs(TIMES - 2) - 1, 0)), 0.5),
    "emergency": (braking(20.0), 25),
    "end of an emergency": (braking(0.5), 0),
}


@pytest.mark.parametrize(("path", "stop_m"), PLANS.values(), ids=PLANS)
def test_the_follower_can_take_every_plan_and_stops_where_it_does(path, stop_m):
    points = points_of(path)
    places = np.array([(point.pose.position.x, point.pose.position.y) for point in points])
    moving = [point.longitudinal_velocity_mps > 0 for point in points]

    assert metres_to_the_stop(points) == pytest.approx(stop_m, abs=0.05)
    assert moving == sorted(moving, reverse=True)
    assert len(points) > 5
    assert (np.diff(places, axis=0) @ [math.cos(HEADING), math.sin(HEADING)] > 0.04).all()
    assert (np.diff([to_seconds(point.time_from_start) for point in points]) > 0).all()


def test_a_trajectorys_fields():
    message = trajectory_msg(planning_types, braking(20.0, steer=0.02), UPHILL, PACIFICA)
    first, second = message.points[:2]
    assert (message.header.frame_id, to_seconds(message.header.stamp)) == ("map", NOW_S)
    assert to_seconds(second.time_from_start) == pytest.approx(0.2, abs=1e-6)
    facing = first.pose.orientation
    assert (facing.z, facing.w) == pytest.approx((math.sin(1), math.cos(1)))
    assert (first.longitudinal_velocity_mps, first.front_wheel_angle_rad) == (20, 0.02)
    assert first.acceleration_mps2 == pytest.approx(-8, abs=1e-4)
    assert first.heading_rate_rps == pytest.approx(20 * math.tan(0.02) / PACIFICA.wheelbase_m)
    assert second.pose.position.z == pytest.approx(40 + 0.05 * 3.84, abs=1e-3)


@pytest.mark.parametrize(
    ("path", "accel", "ground", "expected"),
    [
        (straight(10 + TIMES), 1.0, FLAT, (10.2, 1.0)),
        (straight(10.0), 0.0, UPHILL, (10.0, 0.49)),
        (braking(20.0), -8.0, FLAT, (18.4, -8.0)),
        (straight(0.0), -0.6, UPHILL, (0.0, -0.6 - 0.49)),
    ],
)
def test_a_controls_fields(path, accel, ground, expected):
    message = control_msg(control_types, Control(accel, 0.125), path, ground)
    along, across = message.longitudinal, message.lateral
    assert (along.velocity, along.acceleration) == pytest.approx(expected, abs=1e-3)
    assert across.steering_tire_angle == 0.125
    assert along.is_defined_acceleration
    assert not along.is_defined_jerk
    assert not across.is_defined_steering_tire_rotation_rate
    assert {to_seconds(part.stamp) for part in (message, along, across)} == {NOW_S}
