from fractions import Fraction

import numpy as np
import pytest
import shapely

from drive_stack.datasets.catalog import load_recording
from drive_stack.errors import InputError
from drive_stack.world.lane import Sign
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import Kind, Light
from drive_stack.world.side import Side
from tests.datasets.roads import crossroads
from tests.datasets.scenarionet_files import scene, write


@pytest.fixture(scope="module")
def waymo(tmp_path_factory):
    return load_recording(write(tmp_path_factory.mktemp("scenarionet") / "scene.pkl"))


def test_the_recording_car_is_the_ego_and_tracks_are_masked(waymo):
    scenario = waymo.scenario()
    assert [scenario.roadmap.lanes[id_].group for id_ in ("1", "13", "6")] == list(scenario.route)
    assert scenario.tracks.kinds.tolist() == [Kind.BICYCLE]
    assert [len(scenario.tracks.at(frame)) for frame in (9, 10)] == [0, 1]
    assert not scenario.tracks.states[:10].any()
    assert waymo.time_us[10] == 1_002_000


def test_lights_and_signs_are_on_the_lane_being_entered(waymo):
    lanes = waymo.roadmap.lane_list
    signs = {lane.id: (lane.sign, round(lane.stop_line_m, 1)) for lane in lanes if lane.sign}
    assert signs == {"13": (Sign.LIGHT, -1), "14": (Sign.STOP, 0)}
    assert waymo.lights[:4] == ({"13": Light.RED}, {"13": Light.GREEN}, {"13": Light.UNKNOWN}, {})


def test_edges_follow_a_kerb_or_else_lie_halfway_to_the_next_lane(waymo):
    lanes = waymo.roadmap.lanes
    assert lanes["7"].half_widths[90] == pytest.approx([1.75, 1.55])
    assert lanes["2"].half_widths[90] == pytest.approx([1.75, 1.8])
    assert lanes["2"].speed_limit_mps == 10


def test_a_solid_line_closes_only_its_own_stretch(waymo):
    points = np.array([[-60, -1.75], [-20, -1.75]])
    beside = waymo.roadmap.beside(points, np.zeros(2), np.full(2, 1.75), Side.RIGHT)
    assert beside.access.tolist() == [Access.OPEN, Access.SOLID_LINE]


def test_the_road_reaches_to_the_kerbs_and_no_further(waymo):
    road = shapely.union_all(waymo.roadmap.drivable)
    assert shapely.contains_xy(road, -50, [-10.2, -9.8, 3.1, 3.5]).tolist() == [
        False,
        True,
        True,
        False,
    ]


def test_nuscenes_gets_links_from_geometry_no_limit_and_a_car_the_right_way_round(tmp_path):
    content = scene()
    content["metadata"]["dataset"] = "nuscenes"
    for feature in content["map_features"].values():
        feature.pop("exit_lanes", None)
    state = content["tracks"][9]["state"]
    state["length"], state["width"] = state["width"], state["length"]
    recording = load_recording(write(tmp_path / "scene.pkl", content, protocol=5))
    lanes = recording.roadmap.lane_list
    assert [lane.successors for lane in lanes] == [lane.successors for lane in crossroads()]
    assert {lane.speed_limit_mps for lane in lanes} == {None}
    assert recording.tracks.states[0, 1, 3:5].tolist() == [4.5, 1.8]


def test_a_pickle_that_asks_for_anything_but_data_is_refused(tmp_path):
    path = write(tmp_path / "scene.pkl", scene() | {"extra": Fraction(1, 3)})
    with pytest.raises(InputError, match=r"'fractions\.Fraction', which is not plain data"):
        load_recording(path)
