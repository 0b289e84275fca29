import casadi as ca
import numpy as np
import pytest

from planners import mpc
from planners.pace import STAGES, TIMES, Lead, Mode, sketch
from planners.vehicle import PACIFICA


def problem(speed=15.0, curvature=0.0, leads=(), **stage):
    pace = sketch(0.0, speed, Mode(speed, 1.5, 1.5), lambda s: 40.0, leads)
    reference = np.zeros((STAGES + 1, 6))
    reference[:, [mpc.S, mpc.SPEED, mpc.ACCEL]] = np.column_stack(pace[:3])
    reference[:, mpc.STEER] = np.arctan(PACIFICA.wheelbase_m * curvature)
    values = (
        dict(zip(mpc.Stage._fields, [curvature, 0.0, 1e3, 40.0, -2.0, 2.0], strict=True)) | stage
    )
    return reference, mpc.Stage(*(np.full(STAGES + 1, value) for value in values.values()))


def start(speed=15.0, offset=0.0, steer=0.0):
    return np.array([0.0, offset, 0.0, speed, 0.0, steer])


@pytest.fixture(scope="module")
def solver():
    return mpc.Mpc(PACIFICA)


def test_returns_to_the_centreline(solver):
    states = solver.solve(start(offset=1.0), *problem()).states
    assert abs(states[-1, mpc.D]) < 0.05
    assert states[:, mpc.D].min() > -0.1


def test_one_step_agrees_with_the_nonlinear_model(solver):
    reference, stages = problem(speed=9.0, curvature=0.03)
    states = solver.solve(start(9.0, offset=0.6, steer=0.05), reference, stages).states
    rates = np.diff(states[:, [mpc.ACCEL, mpc.STEER]], axis=0) / TIMES[1]
    state = ca.DM(states[0])
    for inputs in rates:
        state = mpc.step(PACIFICA, state, ca.DM(inputs), 0.03)
    assert state.full()[:, 0] == pytest.approx(states[-1], abs=0.15)


def test_stays_behind_an_obstacle_that_the_reference_ignores(solver):
    solution = solver.solve(start(), *problem(max_station=42.0))
    assert solution.states[:, mpc.S].max() < 42.05
    assert solution.intrusion_m < 0.05


def test_reports_an_obstacle_that_cannot_be_avoided(solver):
    assert solver.solve(start(), *problem(max_station=8.0)).intrusion_m > 5


def test_keeps_to_the_speed_limit_and_the_road_edge(solver):
    reference, stages = problem(max_speed=14.0, centre_offset=3.0, max_offset=0.8)
    states = solver.solve(start(14.0), reference, stages).states
    assert states[:, mpc.SPEED].max() < 14.1
    assert states[:, mpc.D].max() < 0.95


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_refuses_what_is_not_finite(solver, bad):
    assert solver.solve(start(), *problem(max_station=bad)) is None


def test_reports_failure_and_keeps_nothing_from_it(solver):
    before = solver.solve(start(offset=1.0), *problem()).states
    assert solver.solve(start(steer=3.0), *problem()) is None
    assert np.array_equal(solver.solve(start(offset=1.0), *problem()).states, before)


def test_sketch_stops_at_a_line_and_names_it():
    pace = sketch(0.0, 6.0, Mode(6.0, 1.5, 1.5), lambda s: 40.0, [Lead.line("a red light", 9.0)])
    assert pace.binding == "a red light"
    assert (pace.s[-1], pace.speed[-1]) == pytest.approx((9.0, 0.0), abs=0.25)
