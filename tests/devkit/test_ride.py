"""Both loops in closed loop with the devkit's tracker, on a map in nuPlan's format."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from drive_stack.devkit.booking import Booking
from drive_stack.devkit.ride import Ride
from drive_stack.errors import InputError
from drive_stack.evaluation.scores.trajectory_file import read_trajectory
from drive_stack.options import Options
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction
from planners import lqr
from planners.vehicle import PACIFICA
from tests.datasets.nuplan_files import write_map
from tests.datasets.roads import crossroads
from tests.devkit.stand_in import TOKEN, eastbound, light, planner_input, simulate, tracked

STRAIGHT, LEFT_TURN = ("101", "111", "102"), ("101", "112", "104")


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    maps = tmp_path_factory.mktemp("maps")
    write_map(maps / "us-ma-boston/9.12.1817/map.gpkg", crossroads())
    return Options(maps=str(maps), scheduler="template", latency=0.0)


def ride(options, steps, *instructions, route=STRAIGHT):
    booking = Booking(TOKEN, steps, options, instructions)
    return Ride(booking, "us-ma-boston", route, lambda event: None)


def close(ended, folder):
    return json.loads(ended.close(folder).read_text())


def test_follows_the_route_without_running_wide(options):
    car, _ = simulate(ride(options, 130, route=LEFT_TURN), eastbound(-50))
    assert car.heading[-1] == pytest.approx(math.pi / 2, abs=0.02)
    assert np.abs(car.x[car.y > 10] - 1.75).max() < 0.5


def test_stops_before_a_red_lights_line(options):
    def red(index, ego):
        return planner_input(index, ego, lights=[light(11, "RED")])

    car, _ = simulate(ride(options, 130), eastbound(-70), red)
    assert car.speed[-1] < 0.1
    assert -13.5 < car.x[-1] + PACIFICA.axle_to_front_m < -12


def test_an_instruction_is_carried_out_at_its_time_and_judged(options, tmp_path):
    asked = Instruction(0.5, plan=parse_plan("right"))
    slowly = ride(replace(options, latency=0.4, cruise="hold"), 80, asked)
    car, _ = simulate(slowly, eastbound(-95, speed=8))
    assert car.y[9] == pytest.approx(-1.75, abs=0.02)
    assert car.y[-1] == pytest.approx(-5.25, abs=0.3)

    result = close(slowly, tmp_path / "new")
    assert (result["outcome"], result["realized"], result["at_s"]) == ("done", True, 0.5)
    assert result["armed_after_s"] == pytest.approx(0.5)
    assert "scores" not in result
    assert read_trajectory(str(tmp_path / f"new/{TOKEN}.json")).setting.token == TOKEN


def test_an_instruction_that_the_scenario_cuts_short_has_an_outcome(options, tmp_path):
    short = ride(options, 20, Instruction(1.0, plan=parse_plan("stop")))
    simulate(short, eastbound())
    result = close(short, tmp_path)
    assert (result["outcome"], result["realized"]) == ("gave_up", False)


def test_an_emergency_stop_is_the_published_trajectory(options, tmp_path):
    def appears(index, ego):
        return planner_input(index, ego, [tracked("car", -59.5, -1.75)] * (index >= 10))

    surprised = ride(options, 50)
    car, published = simulate(surprised, eastbound(speed=12), appears)
    assert published[9][:, lqr.SPEED].min() > 11
    times, speeds = published[10][:, [lqr.TIME, lqr.SPEED]].T
    assert speeds == pytest.approx(np.maximum(car.speed[10] - 8 * times, 0), abs=0.3)
    assert np.ptp(published[10][20:, lqr.X]) == 0
    assert close(surprised, tmp_path)["emergency_brakes"] >= 1
    assert car.accel.min() < -6


FAULTS = {
    "a frozen scene": lambda index, ego: planner_input(min(index, 5), ego),
    "a box that is not a number": lambda index, ego: planner_input(
        index, ego, [tracked("car", math.nan, 0.0)] * (index > 5)
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_stop_for_bad_input_is_the_published_trajectory(options, fault):
    car, published = simulate(ride(options, 90), eastbound(), FAULTS[fault])
    assert published[5][-1, lqr.SPEED] > 10
    assert all(each[-1, lqr.SPEED] < 0.01 for each in published[13:])
    assert car.speed[-1] < 0.2
    assert car.accel.min() > -3.5


def test_the_trajectory_starts_at_the_car_and_covers_eight_seconds(options):
    ego = eastbound()
    trajectory = ride(options, 2).step(planner_input(0, ego))
    assert trajectory[:, lqr.TIME] == pytest.approx(np.arange(81) / 10)
    assert trajectory[0, lqr.X : lqr.ACCEL] == pytest.approx(ego[:4], rel=0, abs=0.01)
    assert np.diff(trajectory[:, lqr.X]) == pytest.approx(trajectory[1:, lqr.SPEED] / 10, abs=0.02)


def test_an_impossible_start_is_refused(options):
    with pytest.raises(InputError, match=f"{TOKEN} has no valid start"):
        ride(options, 2).step(planner_input(0, eastbound()._replace(steer=math.nan)))
