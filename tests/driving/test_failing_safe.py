"""Whatever arrives, each tick gives a valid command; then comes a controlled stop or recovery."""

import math
from dataclasses import replace

import numpy as np
import pytest

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.evaluation.scores import assess
from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.proposal import Proposer
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.world.plan import Outcome, parse_plan
from drive_stack.world.scene import Agents
from planners.mpc import Mpc
from tests.driving.harness import car, scene

BEND = {"pieces": [{"length": 110}, {"radius": 300, "angle": 90}]}
FROM, UNTIL = 20, 100  # The frames in which things go wrong.


def drive(corrupt, where=None, orders=(), duration=22):
    """`corrupt` turns the frame and the true observations so far into what the loop is told."""
    where = where or scene(speed=15, road=BEND, duration=duration, actors=[car(45, 15)])
    scenario = from_mapping({"format": 1, **where}, "test")
    simulator, seen, statuses = Simulator(scenario, Traffic.REPLAY), [], []
    loop = InnerLoop(scenario.roadmap, scenario.route, Settings(Cruise.HOLD))
    while not simulator.finished:
        seen.append(simulator.observe())
        observation, now_s = corrupt(simulator.frame, seen)
        decision = loop.step(observation, orders if simulator.frame == 1 else (), now_s)
        assert np.isfinite(decision.control).all()
        assert np.isfinite(decision.path).all()
        statuses.append(decision.status)
        simulator.advance(decision.control)
    driven = simulator.drive()
    return driven.ego, statuses, assess(scenario, driven)


def between(change, until=UNTIL):
    return lambda frame, seen: change(seen) if FROM <= frame < until else (seen[-1], None)


def untouched(frame, seen):
    return seen[-1], None


def with_ego(**fields):
    return lambda seen: (replace(seen[-1], ego=seen[-1].ego._replace(**fields)), None)


def invalid_agents(seen):
    agents = seen[-1].agents
    return replace(seen[-1], agents=Agents(agents.ids, agents.kinds, agents.states * np.nan)), None


FAULTS = {
    "position is not a number": (with_ego(x=math.nan), "position is invalid"),
    "speed is infinite": (with_ego(speed=math.inf), "position is invalid"),
    "tracks are not numbers": (invalid_agents, "tracked object is invalid"),
    "time is not a number": (lambda seen: (replace(seen[-1], time_s=math.nan), None), "scene"),
    "the scene is frozen": (lambda seen: (seen[FROM - 1], None), "stopped arriving"),
    "the scene is silent": (lambda seen: (seen[FROM - 1], seen[-1].time_s), "stopped arriving"),
    "the scene lags by a second": (lambda seen: (seen[-11], seen[-1].time_s), "stopped arriving"),
    "the scene runs backwards": (
        lambda seen: (replace(seen[-1], time_s=4 - 0.1 * len(seen) - 0.2), None),
        "out of order",
    ),
}


@pytest.mark.parametrize(("change", "cause"), FAULTS.values(), ids=FAULTS)
def test_lasting_fault_stops_the_car_in_lane_then_it_recovers(change, cause):
    ego, statuses, assessment = drive(between(change))
    assert cause in statuses[FROM + 8].fault
    assert ego[UNTIL - 1, 3] < 0.1
    assert ego[:, 4].min() > -3.5
    assert assessment.series.in_one_lane.all()
    assert not assessment.collisions
    assert not statuses[-1].fault
    assert ego[-1, 3] > 14


@pytest.mark.parametrize("change", [change for change, _ in FAULTS.values()], ids=FAULTS)
def test_brief_fault_is_ridden_through(change):
    ego, statuses, _ = drive(between(change, until=FROM + 3), duration=6)
    assert not any(status.fault for status in statuses)
    assert ego[:, 3].min() > 14.7


def test_one_old_scene_is_ignored():
    ego, _, _ = drive(between(lambda seen: (seen[3], None), until=FROM + 1), duration=6)
    clean, _, _ = drive(untouched, duration=6)
    assert np.abs(ego - clean).max() < 0.01


@pytest.mark.parametrize("jump_s", [-100.0, -1.5, 3600.0])
def test_timers_run_on_when_the_clock_jumps(jump_s):
    def jump(frame, seen):
        return replace(seen[-1], time_s=seen[-1].time_s + jump_s * (frame >= FROM)), None

    script = "true.for(4 s).then(LeftLaneChange)"
    _, statuses, _ = drive(jump, scene(duration=10), [Order(1, script=script)])
    began = next(i for i, status in enumerate(statuses) if status.planner == "LeftLaneChange")
    assert began == pytest.approx(41, abs=1)
    assert statuses[-1].progress.outcome is Outcome.DONE


def test_failing_solver_stops_the_car_in_lane(monkeypatch):
    monkeypatch.setattr(Mpc, "solve", lambda *_: None)
    ego, statuses, assessment = drive(untouched, duration=12)
    assert "planner is failing" in statuses[10].fault
    assert ego[-1, 3] < 0.1
    assert assessment.series.in_one_lane.all()


def test_emergency_brake_works_with_no_plan_at_all(monkeypatch):
    monkeypatch.setattr(Proposer, "propose", lambda *_: 1 / 0)
    ego, statuses, assessment = drive(untouched, scene(speed=20, duration=5, actors=[car(55)]))
    assert any(status.emergency for status in statuses)
    assert not assessment.collisions
    assert ego[-1, 3] < 0.1


def test_car_off_the_map_stops():
    ego, statuses, _ = drive(between(with_ego(y=500.0)), scene(speed=10, duration=9))
    assert "not on a mapped lane" in statuses[FROM].fault
    assert ego[-1, 3] < 0.1


def test_nothing_usable_yet_brakes():
    ego, statuses, _ = drive(lambda _, seen: with_ego(x=math.nan)(seen), scene(speed=5, duration=4))
    assert statuses[0].fault
    assert ego[-1, 3] < 0.1


@pytest.mark.parametrize(
    "script", ["", "nonsense(", "true.then(RightLaneChange)", "true.then(Stop)"]
)
def test_step_without_a_fitting_script_cruises_then_gives_up(script):
    where = scene(lane=2, road={"lanes": 3}, duration=32)
    ego, statuses, _ = drive(untouched, where, [Order(1, parse_plan("left"), 0, script)])
    assert np.ptp(ego[:, 1]) < 0.01
    assert np.ptp(ego[:, 3]) < 0.01
    assert statuses[-1].progress.outcome is Outcome.GAVE_UP
