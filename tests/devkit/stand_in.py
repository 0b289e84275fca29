"""Plays the devkit's part: its objects by their attributes, and our port of its tracker."""

from types import SimpleNamespace as Object

import numpy as np

from drive_stack.evaluation.scores.tracking import Tracker
from planners import lqr
from planners.vehicle import VehicleState
from tests.datasets.nuplan_files import ORIGIN

TOKEN = "00000000000001f4"


def eastbound(x=-90.0, speed=10.0):
    """In the inner lane of the crossroads, whose stop line is at x = -12."""
    return VehicleState(*(ORIGIN + np.array([x, -1.75])).tolist(), 0.0, speed)


def tracked(token, x, y, kind="vehicle", velocity=(0.0, 0.0)):
    """As in the devkit, what never moves has no velocity of its own."""
    centre = Object(x=ORIGIN[0] + x, y=ORIGIN[1] + y, heading=0.0)
    motion = {"velocity": Object(x=velocity[0], y=velocity[1])} if velocity else {}
    return Object(
        track_token=token,
        tracked_object_type=Object(fullname=kind),
        center=centre,
        box=Object(length=4.5, width=1.9),
        **motion,
    )


def light(connector, status):
    return Object(lane_connector_id=connector, status=Object(name=status))


def planner_input(index, ego, objects=(), lights=None):
    motion = Object(
        rear_axle_velocity_2d=Object(x=ego.speed), rear_axle_acceleration_2d=Object(x=ego.accel)
    )
    state = Object(rear_axle=ego, dynamic_car_state=motion, tire_steering_angle=ego.steer)
    history = Object(current_state=(state, Object(tracked_objects=iter(objects))))
    return Object(iteration=Object(index=index), history=history, traffic_light_data=lights)


def simulate(ride, ego, given=planner_input):
    """The car's states, about the crossroads' centre, and the trajectory published in each."""
    states, published = [], []
    while not ride.finished:
        states.append(ego)
        published.append(ride.step(given(len(published), ego)))
        ego = Tracker(published[-1][:, lqr.X : lqr.SPEED]).step(ego, 0)
    rows = np.array(states)
    rows[:, :2] -= ORIGIN
    return VehicleState(*rows.T), published
