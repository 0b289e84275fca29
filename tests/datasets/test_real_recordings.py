"""What the driver relies on, in every real recording."""

import math
from itertools import pairwise

import numpy as np
import pytest
import shapely

from drive_stack.datasets.catalog import load_recording
from drive_stack.datasets.listing import list_scenarios
from drive_stack.world.lane import Sign
from drive_stack.world.side import Side


@pytest.fixture(scope="module")
def recordings(real_data):
    entries = list_scenarios(real_data).entries
    assert {entry.format for entry in entries} == {"nuplan", "scenarionet", "commonroad"}
    return [load_recording(entry.source, token=entry.token) for entry in entries]


def test_lanes_join_and_have_their_edges_on_the_right_sides(recordings):
    for roadmap in (recording.roadmap for recording in recordings):
        for lane in roadmap.lane_list:
            left, right = (lane.path.project(e)[1] for e in (lane.left_edge, lane.right_edge))
            assert np.median(left) > 0 > np.median(right)
            assert lane.path.length >= 0.25
            for onward in roadmap.successors(lane):
                assert math.dist(lane.centreline[-1], onward.centreline[0]) < 0.1


def test_lights_guard_junction_lanes(recordings):
    for recording in recordings:
        for lane in (recording.roadmap.lanes[id_] for id_ in set().union(*recording.lights)):
            assert (lane.sign, lane.junction) == (Sign.LIGHT, True)


def test_velocities_are_in_the_map_frame(recordings):
    for tracks in (recording.tracks for recording in recordings):
        assert np.isfinite(tracks.states).all()
        moved = np.diff(tracks.states[..., :2], axis=0) / 0.1
        moving = tracks.present[1:] & tracks.present[:-1] & (np.hypot(*moved.T).T > 3)
        assert np.median(np.hypot(*(moved - tracks.states[1:, :, 5:])[moving].T)) < 0.3


def test_motorways_have_no_junctions_and_only_singapore_drives_on_the_left(recordings):
    for recording in recordings:
        if "us101" in recording.name.lower():
            assert not any(lane.junction for lane in recording.roadmap.lane_list)
        if "nuscenes" not in recording.name:
            assert recording.roadmap.driving_side is Side.RIGHT
        elif "0796" in recording.name:
            assert recording.roadmap.driving_side is Side.LEFT


def test_recording_cars_stay_on_the_road(recordings):
    for recording in (recording for recording in recordings if recording.car):
        road = shapely.union_all(recording.roadmap.drivable)
        assert shapely.contains_xy(road, *recording.scenario().expert[:, :2].T).all()


def test_routes_follow_the_lanes_but_for_a_few_lane_changes(recordings):
    steps = []
    for recording in recordings:
        roadmap = recording.roadmap
        links = {(a.group, b.group) for a in roadmap.lane_list for b in roadmap.successors(a)}
        for name in recording.vehicles:
            if recording.span_s(name)[0] == 0:
                steps += [step in links for step in pairwise(recording.scenario(name).route)]
    assert np.mean(steps) > 0.95
