"""Each closed-loop score from both sides of its threshold."""

import gc
import weakref
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.signal import savgol_filter

from drive_stack.evaluation.scores import Impact, assess
from drive_stack.evaluation.scores.smoothing import savgol
from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import RoadMap
from tests.evaluation.driving import LANE_M, car, centres, drive, scene

ROOM_M = (LANE_M - 2.297) / 2


def assessed(scenario, speeds=(), moves=(), seconds=15.0):
    return assess(scenario, drive(scenario, speeds, moves, seconds))


@pytest.mark.parametrize("seconds", [0.1, 0.2, 0.5, 15.0])
def test_a_steady_drive_of_any_length_is_perfect(seconds):
    assert min(asdict(assessed(scene(), seconds=seconds).scores).values()) == pytest.approx(1)


@pytest.mark.parametrize("length", [4, 8, 9, 15, 40])
@pytest.mark.parametrize(("window", "order", "derivative"), [(8, 2, 0), (15, 2, 1), (5, 3, 2)])
def test_the_filter_is_scipys(length, window, order, derivative):
    signal = np.random.default_rng(length).normal(size=length)
    expected = savgol_filter(signal, min(window, length), order, derivative, 0.1)
    np.testing.assert_allclose(savgol(signal, window, order, derivative, 0.1), expected, atol=1e-8)


def cone(ahead):
    return {"kind": "cone", "ahead": ahead}


def swerver():
    return {"ahead": 0, "lane": 3, "speed": 10, "actions": [{"at": 1, "lane": 2}]}


@pytest.mark.parametrize(
    ("actors", "speeds", "moves", "impacts", "score"),
    [
        ([car(20, speed=0)], [], [], [Impact.STOPPED_TRACK], 0),
        ([car(20, speed=5)], [], [], [Impact.FRONT], 0),
        ([car(-20, speed=15)], [], [], [Impact.REAR], 1),
        ([car(-50)], [(3, 0)], [], [Impact.STOPPED_EGO], 1),
        ([swerver()], [], [], [Impact.LATERAL], 1),
        ([{"ahead": -1, "lane": 3, "speed": 10}], [], [(1, 7, 2)], [Impact.LATERAL], 0),
        ([cone(30)], [], [], [Impact.STOPPED_TRACK], 0.5),
        ([cone(30), cone(60)], [], [], [Impact.STOPPED_TRACK] * 2, 0),
    ],
)
def test_collisions(actors, speeds, moves, impacts, score):
    found = assessed(scene(*actors), speeds, moves)
    assert [hit.impact for hit in found.collisions] == impacts
    assert found.scores.collision_free == score


@pytest.mark.parametrize(("gap", "least_s", "score"), [(14.6, 1.0, 1), (14.4, 0.9, 0)])
def test_time_to_collision(gap, least_s, score):
    found = assessed(scene(car(gap, speed=5)), seconds=2.0)
    assert (found.extras.min_ttc_s, found.scores.ttc) == (least_s, score)


@pytest.mark.parametrize(("over_m", "score"), [(0.28, 1), (0.32, 0)])
def test_drivable_area_allows_30_cm(over_m, score):
    found = assessed(scene(ego={"lane": 1, "offset": -ROOM_M - over_m}))
    assert (found.scores.drivable, found.extras.drivable_fraction) == (score, score)


@pytest.mark.parametrize(
    ("seconds", "clipped", "score"), [(4.9, True, 1), (4.9, False, 0), (7, True, 0)]
)
def test_ending_at_the_edge_of_a_cut_out_map_is_no_departure(seconds, clipped, score):
    scenario = scene(pieces=[{"length": 150}])
    scenario = replace(scenario, roadmap=RoadMap(scenario.roadmap.lane_list, clipped=clipped))
    assert assessed(scenario, seconds=seconds).scores.drivable == score


@pytest.mark.parametrize(("speed", "score"), [(-1.7, 1), (-1.9, 0.5), (-5.4, 0.5), (-5.6, 0)])
def test_direction(speed, score):
    found = assessed(scene(ego={"speed": 0}), [(5, speed)])
    assert found.scores.direction == score
    assert found.extras.direction_fraction < 0.1


@pytest.mark.parametrize("connector", [False, True])
def test_an_overlapping_lane_the_other_way_is_not_the_cars_own(connector):
    scenario = scene()
    line, across = np.array([[x, scenario.start.y] for x in (0, 400)]), np.array([0, LANE_M / 2])
    back = line[::-1]
    lanes = [
        Lane("back", back, back - across, back + across, connector=connector),
        Lane("forth", line, line + across, line - across, connector=connector),
    ]
    found = assess(replace(scenario, roadmap=RoadMap(lanes)), drive(scenario))
    assert found.scores.direction == 1


@pytest.mark.parametrize(
    ("limit", "score"), [(10, 1), (9, 1 - 151 / 150 / 2.23), (7, 0), ("none", 1)]
)
def test_speed_limit(limit, score):
    found = assessed(scene(speed_limit=limit))
    assert found.scores.speed_limit == pytest.approx(score)
    assert found.extras.speed_limit_fraction == (score == 1)


@pytest.mark.parametrize(("rate", "score"), [(2.3, 1), (2.5, 0), (-4.0, 1), (-4.1, 0)])
def test_comfort(rate, score):
    found = assessed(scene(), [(2, 10 + 2 * rate)], seconds=2.0)
    assert (found.scores.comfort, found.extras.comfort_fraction) == (score, score)


def test_true_lateral_acceleration_shows_what_comfort_misses():
    scenario = scene(
        pieces=[{"radius": 60, "angle": 170}], lanes=1, ego={"lane": 1, "speed": 19, "position": 20}
    )
    found = assessed(scenario, seconds=6.0)
    assert found.extras.peak_lateral_accel_mps2 == pytest.approx(19**2 / 60, rel=0.05)
    assert not found.series.comfort.lat_accel.any()


@pytest.mark.parametrize(
    ("expert_mps", "progress", "making"), [(5, 1, 1), (20, 0.5, 1), (55, 10 / 55, 0)]
)
def test_progress_is_measured_against_the_expert_over_the_same_time(expert_mps, progress, making):
    expert = centres(drive(scene(ego={"speed": expert_mps})))
    scores = assessed(replace(scene(), expert=expert), moves=[(2, 6, LANE_M)], seconds=10.0).scores
    assert scores.progress == pytest.approx(progress, abs=0.01)
    assert scores.making_progress == making
    assert scores.closed_loop == pytest.approx(making * (5 * scores.progress + 11) / 16)


def test_progress_is_full_without_an_expert():
    assert assessed(replace(scene(), expert=None), [(1, 0)]).scores.progress == 1


def test_an_expert_that_ends_early_sets_a_shorter_distance():
    scenario = scene()
    scenario = replace(scenario, expert=centres(drive(scenario, seconds=3.0)))
    assert assessed(scenario).scores.progress == 1
    assert assessed(scenario, [(3, 0)]).scores.progress == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("red_at_s", "speeds", "count"), [(4.6, [], 1), (4.9, [], 0), (0.1, [(8, 0)], 0)]
)
def test_a_red_light_is_run_when_the_nose_crosses_on_red(red_at_s, speeds, count):
    lights = [{"colour": "green"}, {"at": red_at_s, "colour": "red"}]
    scenario = scene(junctions=[{"position": 150, "lights": lights}])
    assert assessed(scenario, speeds).extras.red_lights_run == count


def test_scoring_does_not_keep_a_map_alive():
    scenario = scene()
    assessed(scenario)
    roadmap = weakref.ref(scenario.roadmap)
    del scenario
    gc.collect()
    assert roadmap() is None
