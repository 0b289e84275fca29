import numpy as np
import pytest
import shapely

from planners import brake
from planners.boxes import corners, overlap
from planners.lqr import Tracker
from planners.vehicle import PACIFICA, VehicleState


def arc(speed, radius):
    times = np.arange(0, 12, 0.2)
    angle, ones = speed * times / radius, np.ones(len(times))
    x, y = radius * np.sin(angle), radius * (1 - np.cos(angle))
    steer = np.arctan(PACIFICA.wheelbase_m / radius)
    return np.column_stack([times, x, y, angle, speed * ones, 0 * ones, steer * ones])


@pytest.mark.parametrize(("speed", "radius"), [(3, 30), (12, 100), (30, 1000)])
def test_tracker_converges_without_any_replanning(speed, radius):
    tracker, trajectory = Tracker(PACIFICA, 0.1), arc(speed, radius)
    state = VehicleState(0.0, -0.8, 0.02, speed - 0.5)
    for tick in range(100):
        state = PACIFICA.advance(state, tracker.control(state, trajectory, tick * 0.1), 0.1)
    assert np.hypot(state.x, state.y - radius) == pytest.approx(radius, abs=0.15)
    assert state.speed == pytest.approx(speed, abs=0.01)


def other(gap_m, speed=0.0, y=0.0):
    return np.array([[PACIFICA.axle_to_front_m + gap_m + 2.0, y, 0.0, 4.0, 2.0, speed, 0.0]])


def threat(others, speed=20.0, accel=0.0, emergency=None, steer=0.0, path=None):
    emergency = emergency or brake.EmergencyBrake(PACIFICA)
    return emergency.check(
        VehicleState(0, 0, 0, speed, 0, steer), path, others, np.array([accel]), 0.1
    )


@pytest.mark.parametrize(("speed", "lead"), [(8, 0), (20, 0), (30, 0), (30, 18)])
def test_brake_threshold_from_both_sides(speed, lead):
    closing = speed - lead
    distance = closing * brake.REACTION_S + closing**2 / (2 * brake.TRIGGER_MPS2)
    assert threat(other(distance - 0.11 * closing, lead), speed)
    assert not threat(other(distance + 0.1, lead), speed)


def test_brake_counts_the_lead_s_own_braking():
    assert not threat(other(6.0, 17.0))
    assert threat(other(6.0, 17.0), accel=-8.0)


@pytest.mark.parametrize("others", [other(10.0, y=2.3), other(-12.0, 30.0), other(1.0, 20.5)])
def test_brake_ignores_those_beside_behind_and_pulling_away(others):
    assert not threat(others)


def test_brake_holds_until_gentle_braking_would_do():
    emergency = brake.EmergencyBrake(PACIFICA)
    assert threat(other(30.0), emergency=emergency)
    assert not threat(other(25.0), 12.0)
    assert threat(other(25.0), 12.0, emergency=emergency)
    assert not threat(other(25.0), 8.0, emergency=emergency)


def test_brake_follows_the_planned_path_round_a_bend():
    straight_ahead = other(14.0)
    assert threat(straight_ahead, 14.0)
    assert not threat(straight_ahead, 14.0, path=arc(14.0, 30.0))


def test_overlap_agrees_with_shapely():
    rng = np.random.default_rng(0)
    a, b = rng.uniform([0, 0, -4, 0.3, 0.3], [8, 8, 4, 9, 3], (2, 2000, 5))
    expected = shapely.intersects(shapely.polygons(corners(a)), shapely.polygons(corners(b)))
    assert np.array_equal(overlap(a, b), expected)


@pytest.mark.parametrize(("length", "ticks"), [(0.6, 1), (4.0, 4)])
def test_a_vehicle_from_the_side_needs_confirming_and_a_pedestrian_does_not(length, ticks):
    crossing = np.array([[16.0, -4.0, np.pi / 2, length, 0.6, 0.0, 4.0]])
    emergency = brake.EmergencyBrake(PACIFICA)
    fired = [bool(threat(crossing, 14.0, emergency=emergency)) for _ in range(5)]
    assert fired.index(True) == ticks - 1
