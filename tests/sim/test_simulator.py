import json
from dataclasses import replace

import numpy as np
import pytest

from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.sim.simulator import Simulator, Traffic, redrive
from drive_stack.world.scenario import Tracks
from drive_stack.world.scene import VX, X, Y
from planners.vehicle import PACIFICA, Control, VehicleState
from tests.driving.harness import Run, car, scene

ATTENTIVE, INATTENTIVE = "b", "a"  # By the seed that each name gives.


def build(**where):
    return from_mapping({"format": 1, **scene(**where)}, "test")


def coast(scenario, traffic=Traffic.REACTIVE, accel=0.0):
    simulator = Simulator(scenario, traffic)
    while not simulator.finished:
        simulator.advance(Control(accel, 0.0))
    return simulator.drive()


def cut_short(scenario, frames):
    tracks = scenario.tracks
    short = Tracks(tracks.names, tracks.kinds, tracks.states[:frames], tracks.present[:frames])
    return replace(scenario, tracks=short)


def test_actuators_lag_as_nuplan_s_do():
    state = PACIFICA.advance(VehicleState(0, 0, 0, 10), Control(3.0, 0.3), 0.1)
    assert state == pytest.approx(VehicleState(1.0, 0, 0, 10.1, 1.0, 0.2))


def test_pose_advances_as_in_the_devkit(real_data):
    golden = real_data / "nuplan_format/golden/waymo_7b24d74b.pdm_closed.json"
    ego = json.loads(golden.read_text())["ego"]
    states = np.array([ego[key] for key in ("x", "y", "heading", "vx", "ax", "steering_angle")]).T
    for before, after, dt in zip(states, states[1:], np.diff(ego["time_us"]) / 1e6, strict=False):
        lags = np.array([PACIFICA.accel_lag_s, PACIFICA.steer_lag_s])
        control = Control(*(before[4:] + (after[4:] - before[4:]) * (dt + lags) / dt))
        assert PACIFICA.advance(VehicleState(*before), control, dt) == pytest.approx(
            after, abs=1e-4
        )


def test_brakes_do_not_reverse_the_car():
    ego = coast(build(speed=3, duration=5), accel=-4.0).ego
    assert ego[:, 3].min() == 0
    assert np.diff(ego[:, 0]).min() == 0


def test_undisturbed_traffic_reproduces_its_recording(real_data):
    scenario = load_scenario(real_data / "commonroad/USA_US101-22_1_T-1.xml")
    far_away = replace(scenario, start=VehicleState(1e4, 1e4, 0, 0), duration_s=15.0)
    simulator = Simulator(far_away)
    for _ in range(150):
        simulator.move_to(far_away.start)
    assert np.array_equal(simulator.drive().tracks.states, scenario.tracks.states[:151])


def test_queue_forms_behind_a_stopping_ego():
    scenario = build(speed=15, actors=[car(-30, 15), car(-55, 15), car(-30, 15, lane=2)])
    drive = coast(scenario, accel=-2.5)
    first, second, beside = drive.tracks.states[-1]
    assert 5 < drive.ego[-1, 0] + PACIFICA.axle_to_centre_m - first[X] < 10
    assert 5 < first[X] - second[X] < 12
    assert beside[VX] == 15
    assert coast(scenario, Traffic.REPLAY, accel=-2.5).tracks.states[-1, 0, VX] == 15


@pytest.mark.parametrize(
    ("name", "offset", "brakes"),
    [(ATTENTIVE, 1.4, True), (INATTENTIVE, 1.4, False), (INATTENTIVE, 2.0, True)],
)
def test_some_drivers_react_only_once_the_ego_s_centre_is_in_their_lane(name, offset, brakes):
    follower = car(-20, 15, lane=2, name=name)
    scenario = build(speed=10, duration=1, actors=[follower])
    drive = coast(replace(scenario, start=scenario.start._replace(y=scenario.start.y + offset)))
    assert (drive.tracks.states[-1, 0, VX] < 14.5) == brakes


def test_traffic_carries_on_along_its_lane_when_the_recording_ends():
    bend = {"pieces": [{"length": 150}, {"radius": 100, "angle": 150}]}
    whole = build(speed=0, duration=12, road=bend, actors=[car(20, 12)])
    drive = coast(cut_short(whole, 20))
    assert drive.tracks.states[-1, 0, [X, Y]] == pytest.approx(
        whole.tracks.states[120, 0, [X, Y]], abs=2.5
    )
    assert len(coast(cut_short(whole, 20), Traffic.REPLAY).time_s) == 20


def test_episode_ends_at_the_edge_of_the_map():
    run = Run(build(road={"pieces": [{"length": 250}]}))
    assert 245 < run.front[-1] < 250
    assert run.speed.min() > 19.9


def test_redrive_meets_the_same_traffic():
    scenario = load_scenario("traffic_jam")
    drive = coast(scenario, accel=-0.5)
    assert np.array_equal(
        redrive(scenario, drive.ego, "reactive").tracks.states, drive.tracks.states
    )
