import numpy as np
import pytest

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.world.scene import HEADING, LENGTH, VX, WIDTH, Kind, X, Y
from planners.vehicle import PACIFICA

CROSSROADS = {"lanes": 1, "oncoming": 1, "junctions": [{"position": 200}]}


def scene(**keys):
    return from_mapping({"format": 1, **keys}, "test")


def speeds(positions):
    return np.linalg.norm(np.diff(positions[:, :2], axis=0), axis=1) * 10


def test_the_ego_starts_with_its_centre_where_it_is_put():
    road = {"origin": [664_000, 3_997_000], "heading": 90}
    scenario = scene(road=road, ego={"lane": 2, "position": 40, "speed": "36 km/h", "offset": 0.5})
    assert PACIFICA.centre(scenario.start) == pytest.approx((663_997.7, 3_997_040), abs=1e-6)
    assert scenario.expert[0] == pytest.approx((663_997.7, 3_997_040, np.pi / 2), abs=1e-6)
    assert scenario.start.speed == pytest.approx(10)
    assert scenario.tracks.states.shape == (201, 0, 7)


@pytest.mark.parametrize(("drive_on", "lane_2_y"), [("right", 1.8), ("left", -1.8)])
def test_actors_stand_relative_to_the_ego(drive_on, lane_2_y):
    actors = [
        {"ahead": 30, "kind": "truck", "name": "lorry"},
        {"ahead": -10, "lane": 2, "offset": 0.4, "length": 6, "speed": 5},
        {"ahead": 80, "oncoming": True, "speed": 5},
        {"ahead": 50, "kind": "cone", "offset": -25},
    ]
    tracks = scene(road={"drive_on": drive_on, "oncoming": 2}, actors=actors).tracks
    assert tracks.names == ("lorry", "car_2", "car_3", "cone_4")
    assert tracks.kinds.tolist() == [Kind.VEHICLE] * 3 + [Kind.CONE]
    expected = [
        [130, -lane_2_y, 12, 2.5, 0],
        [90, lane_2_y + 0.4, 6, 1.9, 5],
        [180, 3 * lane_2_y, 4.6, 1.9, -5],
        [150, -lane_2_y - 25, 0.4, 0.4, 0],
    ]
    assert tracks.states[0][:, [X, Y, LENGTH, WIDTH, VX]] == pytest.approx(np.array(expected))


def test_an_actor_brakes_and_sets_off_on_time():
    actions = [{"at": 2, "speed": 0, "rate": 5}, {"at": 10, "speed": 6}]
    track = scene(actors=[{"ahead": 50, "speed": 20, "actions": actions}]).tracks.states[:, 0]
    assert track[[20, 40, 60, 100, 110, 200], VX] == pytest.approx([20, 10, 0, 0, 2, 6])
    assert track[80, X] == pytest.approx(150 + 40 + 40)


def test_an_actor_changes_lane_in_the_time_given_while_braking():
    actions = [{"at": 1, "lane": 1, "over": 3, "speed": 8}]
    actor = {"ahead": 30, "lane": 2, "speed": 20, "actions": actions}
    track = scene(actors=[actor]).tracks.states[:, 0]
    assert track[[10, 40, 200], Y] == pytest.approx([1.8, -1.8, -1.8], abs=1e-3)
    assert -1.7 < track[35, Y] < track[15, Y] < 1.7
    course = np.arctan2(*(track[26, [Y, X]] - track[24, [Y, X]]))
    assert track[25, HEADING] == pytest.approx(course, abs=1e-3)


@pytest.mark.parametrize("lane", [1, 4])
def test_speed_and_distance_are_true_in_every_lane_of_a_bend(lane):
    scenario = scene(
        road={"lanes": 4, "pieces": [{"radius": 100, "angle": 270}]},
        ego={"lane": lane},
        actors=[{"ahead": 20, "speed": 10}],
    )
    track = scenario.tracks.states[:, 0]
    assert speeds(track) == pytest.approx(10, abs=0.01)
    assert np.linalg.norm(track[0, :2] - scenario.expert[0, :2]) == pytest.approx(20, abs=0.05)
    assert scenario.start.steer == pytest.approx(PACIFICA.wheelbase_m / 100, rel=0.07)


def test_an_actor_is_absent_beyond_the_road():
    actor = {"ahead": 49.5, "speed": 10}
    tracks = scene(road={"pieces": [{"length": 200}]}, actors=[actor]).tracks
    assert np.flatnonzero(tracks.present[:, 0]).tolist() == list(range(51))
    assert not tracks.states[51:].any()


@pytest.mark.parametrize(
    ("comes_from", "turn", "at_line", "heading"),
    [
        ("right", "straight", (212.4, -8.8), 90),
        ("right", "right", (212.4, -8.8), 0),
        ("left", "right", (208.8, 12.4), 180),
        ("oncoming", "left", (221.2, 3.6), -90),
    ],
)
def test_a_junction_car_passes_its_line_on_time(comes_from, turn, at_line, heading):
    car = {"comes_from": comes_from, "turn": turn, "at": 5, "speed": 6}
    track = scene(road=CROSSROADS, junction_cars=[car]).tracks.states[:, 0]
    assert track[50, :2] == pytest.approx(at_line)
    assert np.cos(track[-1, HEADING] - np.radians(heading)) == pytest.approx(1)
    assert speeds(track) == pytest.approx(6, abs=0.01)


def test_a_pedestrian_crosses_and_the_expert_waits():
    scenario = scene(
        road={"lanes": 1, "oncoming": 1},
        ego={"speed": 10},
        pedestrians=[{"ahead": 60, "at": 4, "speed": 1}],
    )
    track = scenario.tracks.states[:, 0]
    assert track[[0, 40, 60, 200], Y] == pytest.approx([-2.3, -2.3, -0.3, 5.9])
    in_lane = np.abs(track[:, Y]) < 1.8
    assert scenario.expert[in_lane, X].max() + PACIFICA.length_m / 2 < 159 < scenario.expert[-1, X]


@pytest.mark.parametrize(
    ("junction", "waits_until_s"),
    [
        ({"lights": [{"colour": "red"}, {"at": 16, "colour": "green"}]}, 16),
        ({"control": "stop"}, 10),
    ],
)
def test_the_expert_stops_at_the_line_and_goes_on(junction, waits_until_s):
    road = {"junctions": [{"position": 200, **junction}]}
    expert = scene(road=road, ego={"speed": 12}, duration=25).expert
    before = expert[:, X] + PACIFICA.length_m / 2 < 200
    assert waits_until_s < before.sum() / 10 < 20
    assert speeds(expert[before]).min() < 0.3


def test_the_expert_gives_way_only_where_it_must():
    def crossing_s(control):
        road = {"junctions": [{"position": 180, "control": control}]}
        traffic = {"density": 60, "speed": 12, "seed": 1}
        return (scene(road=road, traffic=traffic).expert[:, X] < 180).sum() / 10

    assert crossing_s("priority") + 5 < crossing_s("give_way")


def test_the_expert_leaves_a_lane_that_ends():
    expert = scene(road={"lane_end": {"lane": 1, "position": 300}}).expert
    assert expert[expert[:, X] > 290, Y] == pytest.approx(1.8)


def test_traffic_that_an_actor_would_hit_is_left_out():
    def ahead_in_lane_2(actors):
        tracks = scene(actors=actors, traffic={"speed": 5, "density": 30}).tracks
        return ((tracks.states[0, :, X] > 150) & (tracks.states[0, :, Y] > 0)).sum()

    assert ahead_in_lane_2([]) > 2
    assert ahead_in_lane_2([{"ahead": -90, "lane": 2, "speed": 40}]) == 0


def test_traffic_has_the_density_and_speeds_asked_for():
    traffic = {"density": 20, "speed": 15, "lane_step": 5}
    road, ego = {"pieces": [{"length": 2000}]}, {"position": 500}
    starts = [scene(road=road, ego=ego, traffic={**traffic, "seed": seed}) for seed in range(12)]
    cars = np.vstack([scenario.tracks.states[0] for scenario in starts])
    cars = cars[np.abs(cars[:, X] - 500) < 150]
    for lane, speed in ((cars[cars[:, Y] < 0], 15), (cars[cars[:, Y] > 0], 20)):
        assert lane[:, VX].mean() == pytest.approx(speed, abs=1)
        assert len(lane) / len(starts) / 0.3 == pytest.approx(20, rel=0.2)
