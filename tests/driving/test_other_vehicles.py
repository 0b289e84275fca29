"""The inner loop at a vehicle's rates, and in cars of other sizes than the simulator's."""

import numpy as np
import pytest

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.sim.simulator import Traffic
from drive_stack.sim.substeps import SubstepSimulator
from drive_stack.world.plan import Outcome, parse_plan
from planners.vehicle import Vehicle
from tests.driving.harness import car, scene

SMALL = Vehicle(3.6, 1.8, wheelbase_m=2.3, rear_overhang_m=0.55)
VAN = Vehicle(6.9, 2.4, 4.3, 1.6, accel_lag_s=0.4, steer_lag_s=0.2, max_brake_mps2=7.0)
LANE_M, CAR_M = 3.6, 4.6

pytestmark = pytest.mark.parametrize(
    ("vehicle", "substeps"), [(SMALL, 5), (VAN, 2)], ids=["small at 50 Hz", "van at 20 Hz"]
)


def drive(vehicle, substeps, where, plan="", planner=""):
    """Returns the scenario, the ego's states by frame, and the last progress."""
    scenario = from_mapping({"format": 1, **where}, "test")
    simulator = SubstepSimulator(scenario, Traffic.REPLAY, substeps, vehicle)
    settings = Settings(Cruise.HOLD, period_s=simulator.period_s)
    loop = InnerLoop(scenario.roadmap, scenario.route, settings, vehicle)
    orders = [Order(1, parse_plan(plan), script=f"true.then({planner})")] if plan else []
    while not simulator.finished:
        decision, orders = loop.step(simulator.observe(), orders), []
        assert decision.status.fault == decision.status.emergency == ""
        simulator.advance(decision.control)
    return scenario, simulator.drive().ego, decision.status.progress


def test_it_stops_a_set_way_from_its_own_bumper(vehicle, substeps):
    scenario, ego, _ = drive(vehicle, substeps, scene(speed=10, duration=14, actors=[car(50)]))
    gap_m = scenario.tracks.states[0, 0, 0] - CAR_M / 2 - ego[-1, 0] - vehicle.axle_to_front_m
    assert ego[-1, 3] < 0.1
    assert gap_m == pytest.approx(2.0, abs=0.5)


def test_it_pulls_over_by_its_own_width(vehicle, substeps):
    _, ego, progress = drive(
        vehicle, substeps, scene(speed=8, duration=12), "pull_over", "PullOver"
    )
    to_kerb_m = LANE_M / 2 - (ego[0, 1] - ego[-1, 1]) - vehicle.width_m / 2
    assert progress.outcome is Outcome.DONE
    assert 0 < to_kerb_m < 0.5


def test_it_changes_lane_at_speed_without_weaving(vehicle, substeps):
    _, ego, progress = drive(
        vehicle, substeps, scene(speed=28, duration=8), "left", "LeftLaneChange"
    )
    lateral_mps2 = ego[:, 3] ** 2 * np.tan(ego[:, 5]) / vehicle.wheelbase_m
    assert progress.outcome is Outcome.DONE
    assert ego[:, 1].max() - ego[0, 1] == pytest.approx(LANE_M, abs=0.2)
    assert np.abs(lateral_mps2).max() < 2.5
    assert np.abs(lateral_mps2[-10:]).max() < 0.1
