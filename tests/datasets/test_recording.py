import math

import numpy as np
import pytest

from drive_stack.datasets.recording import Recording, RecordingCar
from drive_stack.datasets.tracks import assemble, unseen
from drive_stack.errors import InputError
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import HEADING, VX, Kind, Light, X
from planners.vehicle import PACIFICA
from tests.datasets.roads import crossroads, drive

LANES = crossroads()
TIMES = np.arange(200) / 10


def record(poses, kinds=None, **fields):
    states = unseen(len(TIMES), len(poses))
    for column, track in enumerate(poses.values()):
        states[:, column, :5] = np.column_stack([track, np.tile([4.0, 1.8], (len(TIMES), 1))])
    tracks = assemble(list(poses), kinds or [Kind.VEHICLE] * len(poses), states)
    return Recording("test", RoadMap(LANES), tracks, np.arange(len(TIMES)) * 100_000, **fields)


def turner():
    return drive(LANES, ["1", "13", "6"], 40, 5, TIMES)


def test_the_ego_is_centred_on_its_track_and_leaves_the_others():
    lights = tuple({"13": Light.RED if frame < 50 else Light.GREEN} for frame in range(60))
    recording = record({"a": turner(), "b": drive(LANES, ["5"], 0, 2, TIMES)}, lights=lights)
    scenario = recording.scenario("a", 2.0)
    assert PACIFICA.centre(scenario.start) == pytest.approx((-50, -1.75))
    assert scenario.start.speed == pytest.approx(5)
    assert scenario.expert == pytest.approx(turner()[20:])
    assert scenario.tracks.names == ("b",)
    assert scenario.tracks.at(0).states[0, :2] == pytest.approx([1.75, -96])
    assert [scenario.lights_at(frame)["13"] for frame in (29, 30)] == [Light.RED, Light.GREEN]
    assert recording.scenario("a", 19).lights_at(0) == {"13": Light.GREEN}
    assert scenario.roadmap is recording.roadmap


@pytest.mark.parametrize(("start_s", "duration_s"), [(0, 19.9), (4.9, 15), (12, 15)])
def test_a_scenario_lasts_fifteen_seconds_or_the_rest(start_s, duration_s):
    assert record({"a": turner()}).scenario("a", start_s).duration_s == duration_s


def test_a_start_in_a_bend_steers_into_it():
    start = record({"a": turner()}).scenario("a", 12).start
    assert start.steer == pytest.approx(math.atan(PACIFICA.wheelbase_m / 11.75), abs=0.01)


@pytest.mark.parametrize("drift_m", [-1.2, 0, 1.2])
@pytest.mark.parametrize(
    ("ids", "route"),
    [(["1", "13", "6"], ("101", "112", "104")), (["1", "11", "3"], ("101", "111", "102"))],
)
def test_the_route_takes_the_junction_lane_that_leads_where_the_car_went(ids, route, drift_m):
    poses = drive(LANES, ids, 40, 5, TIMES)
    poses[:, 1] += drift_m
    recording = record({"a": poses})
    assert recording.scenario("a").route == route
    assert recording.scenario("a", 11).route == route[1:]


def test_a_car_off_the_lanes_has_no_route():
    assert record({"a": np.tile([50.0, 50, 0], (200, 1))}).scenario().route == ()


def test_the_default_ego_is_the_recording_car_or_else_the_longest_clear_drive_in_lane():
    poses = {
        "slow": drive(LANES, ["5"], 0, 2, TIMES),
        "best": turner(),
        "astray": drive(LANES, ["7"], 0, 9, TIMES) + np.array([0, 30, 0]),
        "cyclist": drive(LANES, ["4"], 0, 9, TIMES),
    }
    kinds = [Kind.VEHICLE] * 3 + [Kind.BICYCLE]
    assert record(poses, kinds).vehicles == ("slow", "best", "astray")
    assert "best" not in record(poses, kinds).scenario().tracks.names
    assert "slow" not in record(poses, kinds, car=RecordingCar("slow")).scenario().tracks.names


def test_a_gap_in_a_track_is_bridged_for_the_expert_but_is_no_place_to_start():
    poses = turner()
    poses[10:20] = poses[150:] = np.nan
    recording = record({"a": poses})
    assert recording.span_s("a") == (0, 14.9)
    assert recording.scenario().expert == pytest.approx(turner()[:150])
    with pytest.raises(InputError, match=r"not in test at 1\.8 s; .* at 2\.0 s"):
        recording.scenario("a", 1.8)


@pytest.mark.parametrize(
    ("ego", "start_s", "message"),
    [
        ("z", 0, "no vehicle 'z'; .* such as a"),
        ("a", -1, "from 0 to 19.9 s"),
        ("a", 20, "from 0 to 19.9 s"),
        ("a", math.nan, "from 0 to 19.9 s"),
        ("a", 1e308, "from 0 to 19.9 s"),
    ],
)
def test_an_unknown_ego_or_start_is_refused(ego, start_s, message):
    with pytest.raises(InputError, match=message):
        record({"a": turner()}).scenario(ego, start_s)


@pytest.mark.parametrize("step_s", [0.04, 0.1, 0.5])
def test_any_rate_becomes_ten_hertz_with_headings_taking_the_short_way(step_s):
    times = np.arange(round(2 / step_s) + 1) * step_s
    states = unseen(len(times), 1)
    states[:, 0, :5] = [[3 * t, 0, math.remainder(3 + t / 4, math.tau), 4, 2] for t in times]
    frames = assemble(["a"], [Kind.VEHICLE], states, step_s).states[:, 0]
    assert frames[:, X] == pytest.approx(3 * TIMES[:21])
    assert np.unwrap(frames[:, HEADING]) == pytest.approx(3 + TIMES[:21] / 4)
    assert frames[:, VX] == pytest.approx(3)
