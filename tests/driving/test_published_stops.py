"""Someone else tracks the path and never sees the control, so every stop must be in the path."""

from dataclasses import replace

import numpy as np
import pytest

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.evaluation.scores import assess
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.proposal import Proposer
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.inner.stopping import stop_trajectory
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import Agents
from planners import lqr
from planners.vehicle import PACIFICA, VehicleState
from tests.driving.harness import car, scene

BEND = {"pieces": [{"length": 60}, {"radius": 300, "angle": 90}]}
FROM = 10  # The frame at which things go wrong.


def follow_path(where, corrupt):
    """`corrupt` turns the true observations so far into what the loop is told."""
    scenario = from_mapping({"format": 1, **where}, "test")
    simulator, seen, decisions = Simulator(scenario, Traffic.REPLAY), [], []
    loop = InnerLoop(scenario.roadmap, scenario.route, Settings(Cruise.HOLD))
    tracker = lqr.Tracker(PACIFICA, FRAME_S)
    while not simulator.finished:
        seen.append(now := simulator.observe())
        decisions.append(loop.step(corrupt(seen), now_s=now.time_s))
        path = decisions[-1].path
        assert path[0, lqr.TIME] == pytest.approx(now.time_s)
        assert (np.diff(path[:, lqr.TIME]) > 0).all()
        assert (path[:, lqr.SPEED] >= 0).all()
        simulator.advance(tracker.control(now.ego, path, now.time_s))
    driven = simulator.drive()
    return driven.ego, decisions, assess(scenario, driven)


def test_an_emergency_stop():
    def revealed_late(seen):
        return seen[-1] if len(seen) > FROM else replace(seen[-1], agents=Agents())

    ego, decisions, assessment = follow_path(
        scene(speed=20, duration=10, actors=[car(58)]), revealed_late
    )
    first = next(decision for decision in decisions if decision.status.emergency).path
    assert first[0, lqr.ACCEL] == -PACIFICA.max_brake_mps2
    assert first[-1, lqr.SPEED] == 0
    assert first[-1, lqr.X] - first[0, lqr.X] == pytest.approx(first[0, lqr.SPEED] ** 2 / 16)
    assert not assessment.collisions
    assert ego[-1, 3] < 0.1


def test_a_stop_on_stale_input_ends_at_rest_and_in_lane():
    ego, decisions, assessment = follow_path(
        scene(speed=20, duration=13, road=BEND), lambda seen: seen[: FROM + 1][-1]
    )
    stopping = [decision.path for decision in decisions if decision.status.fault]
    assert len(stopping) > 100
    assert all(path[-1, lqr.SPEED] == 0 for path in stopping)
    assert ego[-1, 3] < 0.1
    assert assessment.series.in_one_lane.all()


def test_a_stop_with_no_plan(monkeypatch):
    monkeypatch.setattr(Proposer, "propose", lambda *_: 1 / 0)
    ego, decisions, _ = follow_path(scene(speed=10, duration=6), lambda seen: seen[-1])
    assert decisions[0].path[-1, [lqr.SPEED, lqr.ACCEL]].tolist() == [0, 0]
    assert ego[-1, 3] < 0.1
    assert ego[-1, 0] - ego[0, 0] == pytest.approx(10**2 / (2 * 2.5), abs=3)


def test_held_steering_is_an_arc_and_a_plan_is_kept_to():
    radius = PACIFICA.wheelbase_m / np.tan(0.1)
    arc = stop_trajectory(VehicleState(0, 0, 0, 12, steer=0.1), 2.5, PACIFICA)
    assert np.hypot(arc[:, lqr.X], arc[:, lqr.Y] - radius) == pytest.approx(radius)
    assert arc[-1, lqr.HEADING] == pytest.approx(12**2 / 5 / radius)

    sooner = stop_trajectory(VehicleState(0, 0, 0, 12), 8, PACIFICA, along=arc)
    assert np.hypot(sooner[:, lqr.X], sooner[:, lqr.Y] - radius) == pytest.approx(radius, abs=0.03)
