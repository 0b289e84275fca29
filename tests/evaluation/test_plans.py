"""Open-loop errors, PDMS and EPDMS."""

from dataclasses import replace

import numpy as np
import pytest

from drive_stack.evaluation.scores.open_loop import open_loop_errors, open_loop_score
from drive_stack.evaluation.scores.pdm import mean_over_scenes, pdm_scores
from drive_stack.evaluation.scores.planned import Planned
from drive_stack.evaluation.scores.tracking import Tracker
from planners.vehicle import VehicleState
from tests.evaluation.driving import LANE_M, car, centres, drive, scene


def plan(scenario, speeds=(), moves=(), frame=0, seconds=8.0):
    driven = drive(scenario, speeds, moves, seconds + frame / 10)
    return Planned(frame, driven.time_s[frame:] - driven.time_s[frame], driven.ego[frame:, :3])


def scored(scenario, *plans, human=()):
    recorded = drive(scenario, human)
    return pdm_scores(replace(scenario, expert=centres(recorded)), plans, recorded.ego)


def test_the_tracker_follows_a_lane_change():
    wanted = drive(scene(), moves=[(1, 6, LANE_M)], seconds=8.0).ego
    states = Tracker(wanted[:, :3]).follow(VehicleState(*wanted[0]))
    assert np.abs(states[:, :2] - wanted[:, :2]).max() < 0.3


def test_open_loop_errors_of_a_plan_that_is_1_mps_slow():
    errors = open_loop_errors(centres(drive(scene())), [plan(scene(ego={"speed": 9}))])
    assert [each.ade_m for each in errors] == pytest.approx([2, 3, 4.5])
    assert [each.fde_m for each in errors] == pytest.approx([3, 5, 8])
    assert open_loop_score(errors) == pytest.approx((2 - 9.5 / 24 - 16 / 24 + 2 + 2) / 6)


def test_heading_errors_wrap():
    exact = plan(scene())
    turned = replace(exact, poses=exact.poses + np.array([0, 0, 2 * np.pi - 0.2]))
    errors = open_loop_errors(centres(drive(scene())), [turned])
    assert [each.final_heading_rad for each in errors] == pytest.approx([0.2] * 3)


@pytest.mark.parametrize(
    ("speed", "missed"), [(8.5, [0, 0, 0]), (8.3, [0, 1, 0]), (7.9, [1, 1, 1])]
)
def test_a_miss_zeroes_the_open_loop_score(speed, missed):
    errors = open_loop_errors(centres(drive(scene())), [plan(scene(ego={"speed": speed}))])
    assert [each.miss_rate for each in errors] == missed
    assert (open_loop_score(errors) == 0) == any(missed)


def test_horizons_beyond_the_plan_or_the_recording_are_left_out():
    scenario = scene()
    plans = [plan(scenario, seconds=3.0), plan(scenario, frame=90), plan(scenario, frame=130)]
    errors = open_loop_errors(centres(drive(scenario)), plans)
    assert [(each.horizon_s, each.plans) for each in errors] == [(3, 2), (5, 1)]
    assert open_loop_score(errors) is None
    assert [each.frame for each in scored(scenario, *plans)] == [90]


def test_the_recorded_drivers_own_plan_is_perfect():
    [found] = scored(scene(), plan(scene()))
    assert (found.pdms.score, found.epdms.score) == pytest.approx((1, 1))


def test_scenes_are_combined_and_then_averaged():
    scenario = scene(car(60, speed=0))
    slow, crash = plan(scenario, [(4, 5)]), plan(scenario, frame=30)
    first, second = (each.pdms for each in scored(scenario, slow, crash))
    assert first.progress == pytest.approx(0.75, abs=0.03)
    assert first.score == pytest.approx((5 * first.progress + 7) / 12)
    assert second.score == 0
    assert mean_over_scenes([first, second])["score"] == pytest.approx(first.score / 2)


@pytest.mark.parametrize(
    ("road", "moves", "part", "score"),
    [
        ({}, [(0, 3, 0.4)], "lane_keeping", 1),
        ({}, [(0, 3, LANE_M)], "lane_keeping", 0),
        ({"lanes": 2, "oncoming": 1}, [(0, 3, LANE_M)], "direction", 0),
        ({}, [(0, 3, LANE_M)], "direction", 1),
        ({"lanes": 2}, [(0, 3, 0.5)], "drivable", 1),
        ({"lanes": 2}, [(0, 3, 0.8)], "drivable", 0),
    ],
)
def test_parts_of_epdms(road, moves, part, score):
    scenario = scene(**road)
    [found] = scored(scenario, plan(scenario, moves=moves))
    assert getattr(found.epdms, part) == score


@pytest.mark.parametrize(("human", "score"), [([(4, 0)], 0), ([], 1)])
def test_a_red_light_is_excused_only_if_the_human_ran_it(human, score):
    scenario = scene(junctions=[{"position": 130, "lights": [{"colour": "red"}]}])
    [found] = scored(scenario, plan(scenario), human=human)
    assert (found.epdms.traffic_lights, found.epdms.score, found.pdms.score) == (score, score, 1)


@pytest.mark.parametrize(("gap", "score"), [(50, 1), (48, 0)])
def test_time_to_collision_looks_09_s_past_the_plan(gap, score):
    scenario = scene(car(gap, speed=0))
    assert scored(scenario, plan(scenario))[0].pdms.ttc == score


@pytest.mark.parametrize(("speeds", "steady"), [([], 1), ([(0.5, 10), (4.5, 4)], 0)])
def test_extended_comfort_compares_a_plan_with_the_one_before(speeds, steady):
    scenario = scene()
    first, second = scored(scenario, plan(scenario), plan(scenario, speeds, frame=5))
    assert (first.epdms.extended_comfort, second.epdms.extended_comfort) == (None, steady)
