import numpy as np
import pytest

from drive_stack.cli.main import main
from drive_stack.datasets.catalog import load_scenario
from drive_stack.evaluation.bench.baselines import run_baseline
from drive_stack.evaluation.scores import assess
from drive_stack.imitation.driver import TIMES_S, ConstantVelocity, Imitator, poses_through
from drive_stack.imitation.lessons import PLAN_S
from drive_stack.imitation.scoring import thinned
from drive_stack.imitation.vectors import IS_VEHICLE, Vectorizer
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from planners.vehicle import VehicleState


def test_poses_pass_through_a_bend():
    angle = 10 * PLAN_S / 40
    waypoints = 40 * np.column_stack([np.sin(angle), 1 - np.cos(angle)])

    poses = poses_through(waypoints, VehicleState(100, 0, np.pi / 2, 10))[5::5]

    assert poses[:, :2] == pytest.approx((100, 0) + waypoints[:, ::-1] * (-1, 1), abs=0.1)
    assert poses[:, 2] == pytest.approx(np.pi / 2 + angle, abs=0.03)


def test_a_standing_car_neither_reverses_nor_spins():
    poses = poses_through(np.outer(PLAN_S**2, (-0.2, 0.005)), VehicleState(0, 0, 0, 0))

    assert poses == pytest.approx(np.zeros((len(TIMES_S), 3)), abs=0.03)


def test_the_emergency_brake_guards_a_blind_planner():
    scenario = load_scenario("slow_truck")
    scenario.tracks.states[:] = scenario.tracks.states[30] * (1, 1, 1, 1, 1, 0, 0)
    simulator = Simulator(scenario, Traffic.REPLAY)

    run_baseline(simulator, Imitator(scenario, ConstantVelocity()), Transcript())

    assert simulator.drive().ego[:, 3].min() < 1 < scenario.start.speed
    assert assess(scenario, simulator.drive()).scores.collision_free == 1


def test_thinning_keeps_nested_shares_of_the_traffic():
    scenario = load_scenario("generated:1")
    none, half, whole = (thinned(scenario, share) for share in (0, 0.5, 1))

    assert set(none.tracks.names) < set(half.tracks.names) < set(whole.tracks.names)
    assert whole.tracks.names == scenario.tracks.names
    for scene, anyone in ((none, False), (whole, True)):
        reading = Vectorizer(scene.roadmap, scene.route).read(Simulator(scene).observe())
        assert reading.vectors.agents[:, IS_VEHICLE].any() == anyone


def test_an_option_before_the_command_is_not_dropped(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--scenes=3", "imitation", "--out=run"])

    assert "options go after 'imitation'" in capsys.readouterr().err
