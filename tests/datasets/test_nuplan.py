import shutil

import numpy as np
import pytest
import shapely

from drive_stack.datasets.catalog import load_recording, load_scenario
from drive_stack.errors import InputError
from drive_stack.world.lane import Sign
from drive_stack.world.scene import VX, Kind, Light
from tests.datasets.nuplan_files import ORIGIN, START_US, token, write_data_set


@pytest.fixture(autouse=True)
def _no_maps_root(monkeypatch):
    monkeypatch.delenv("NUPLAN_MAPS_ROOT", raising=False)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return write_data_set(tmp_path_factory.mktemp("data set #1?"))


@pytest.fixture(scope="module")
def recording(log):
    return load_recording(log, maps=log.parents[3] / "maps")


def test_the_first_tagged_scenario_is_cut_from_three_seconds_before_its_tag(recording):
    assert recording.time_us.tolist() == list(
        range(START_US + 17_000_000, START_US + 32_000_001, 100_000)
    )
    scenario = recording.scenario()
    assert scenario.start == pytest.approx(
        (*(ORIGIN + np.array([-56, -1.75])), 0, 2, 0.3, 0), abs=1e-9
    )
    assert scenario.expert[0, 0] - scenario.start.x == pytest.approx(1.461)
    assert scenario.duration_s == 14.9
    assert scenario.route == ("101", "111", "102")
    assert recording.car.goal == pytest.approx((ORIGIN[0], ORIGIN[1] - 1.75, 0), abs=1e-9)
    assert [scenario.lights_at(frame)["11"] for frame in (29, 30)] == [Light.RED, Light.GREEN]


def test_an_untagged_frame_starts_twenty_seconds(log):
    recording = load_recording(log, token=token(0x1FA).hex().upper())
    assert recording.time_us[[0, -1]].tolist() == [START_US + 25_300_000, START_US + 45_300_000]


def test_a_log_without_a_route_gets_the_one_that_was_driven(log):
    recording = load_recording(log, token=token(700).hex())
    assert recording.scenario().route == ("101", "111", "102")


def test_missing_velocities_are_derived_and_those_of_cones_dropped(recording):
    agents = recording.scenario().tracks.at(0)
    assert agents.kinds.tolist() == [Kind.VEHICLE, Kind.CONE]
    assert agents.states[:, VX:] == pytest.approx(np.array([[0, 3], [0, 0]]), abs=1e-6)


def test_another_vehicle_can_be_the_ego_among_the_recording_car(recording):
    scenario = recording.scenario(token(0xA0).hex(), 2.0)
    assert scenario.route == ("103", "113")
    assert "ego" in scenario.tracks.names
    assert scenario.duration_s == 12.9


def test_lanes_alternate_with_connectors_and_edges_run_with_them(recording):
    lanes = recording.roadmap.lanes
    assert (lanes["1"].successors, lanes["13"].successors) == (("11", "13"), ("6",))
    assert (lanes["2"].group, lanes["2"].index, lanes["2"].speed_limit_mps) == ("101", 1, 12.0)
    assert lanes["11"].speed_limit_mps is None
    assert lanes["1"].right_edge[0] - ORIGIN == pytest.approx([-100, -3.5], abs=1e-6)
    assert {id_ for id_, lane in lanes.items() if lane.junction} == {"11", "12", "13", "14"}
    [solid] = recording.roadmap.solid_lines
    assert solid == pytest.approx(lanes["4"].left_edge, abs=1e-6)


def test_signs_guard_the_connector_with_the_line_on_its_approach(recording):
    lanes = recording.roadmap.lane_list
    signs = {lane.id: (lane.sign, round(lane.stop_line_m, 2)) for lane in lanes if lane.sign}
    assert signs == {"11": (Sign.LIGHT, -2), "13": (Sign.LIGHT, -2), "14": (Sign.STOP, -3)}


def test_the_map_reaches_as_far_as_an_episode_can_and_no_further(recording):
    area = shapely.union_all(recording.roadmap.drivable)
    places = ORIGIN + np.array([[0, 0], [30, 30], [3010, 10]])
    assert shapely.contains_xy(area, *places.T).tolist() == [True, True, False]
    assert area.bounds[2] - ORIGIN[0] == pytest.approx(220)


def test_maps_are_found_by_option_or_environment_and_nothing_is_written(log, tmp_path, monkeypatch):
    root = log.parents[3]
    before = sorted(root.rglob("*"))
    moved = shutil.copy(log, tmp_path)
    with pytest.raises(InputError, match=r"no map us-ma-boston.*--maps or NUPLAN_MAPS_ROOT"):
        load_scenario(moved)
    monkeypatch.setenv("NUPLAN_MAPS_ROOT", str(root / "maps"))
    assert load_scenario(moved).roadmap.lanes
    with pytest.raises(InputError, match=f"no map us-ma-boston in {tmp_path}"):
        load_scenario(moved, maps=tmp_path)
    assert sorted(root.rglob("*")) == before


def test_the_index_chooses_among_versions_and_a_truncated_map_is_named(log, tmp_path):
    maps = shutil.copytree(log.parents[3] / "maps", tmp_path / "maps")
    newer = shutil.copytree(maps / "us-ma-boston/9.12.1817", maps / "us-ma-boston/9.99")
    (newer / "map.gpkg").write_bytes((newer / "map.gpkg").read_bytes()[:30_000])
    index = maps / "nuplan-maps-v1.0.json"
    index.write_text('{"us-ma-boston": {"version": "9.12.1817"}}')
    assert load_scenario(log, maps=maps).roadmap.lanes
    index.write_text('{"us-ma-boston": {"version": "9.99"}}')
    with pytest.raises(InputError, match="gpkg is damaged or is not a nuPlan map"):
        load_scenario(log, maps=maps)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("xyz", "not 16 hexadecimal"),
        ("f" * 16, "has no scenario"),
        (token(10).hex(), "has no scenario"),
    ],
)
def test_an_unknown_token_is_refused(log, given, message):
    with pytest.raises(InputError, match=message):
        load_recording(log, token=given)
