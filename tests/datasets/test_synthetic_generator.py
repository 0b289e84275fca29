import numpy as np
import pytest
import shapely
from scipy.spatial import cKDTree

from drive_stack.datasets.synthetic.generator import generate
from drive_stack.datasets.synthetic.scenario_file import BUILT_IN, load
from drive_stack.world.lane import Sign
from drive_stack.world.scene import BOX, LENGTH, VX, Kind, Light
from drive_stack.world.side import Side
from planners.boxes import corners, overlap
from planners.vehicle import PACIFICA


@pytest.fixture(scope="module")
def scenes():
    return [generate(seed) for seed in range(40)]


def boxes(scenario):
    """Every box by frame, the expert's last, and where each is present."""
    tracks = scenario.tracks
    size = np.tile([PACIFICA.length_m, PACIFICA.width_m], (tracks.frames, 1))
    expert = np.hstack([scenario.expert, size])[:, None]
    present = np.pad(tracks.present, ((0, 0), (0, 1)), constant_values=True)
    return np.hstack([tracks.states[..., BOX], expert]), present


def is_vehicle(scenario):
    return np.append(scenario.tracks.kinds == Kind.VEHICLE, True)


def test_a_seed_names_one_scene(scenes):
    assert np.array_equal(generate(3).tracks.states, scenes[3].tracks.states)
    assert len({scenario.start for scenario in scenes}) == len(scenes)


def test_no_vehicle_touches_anyone(scenes):
    for scenario in [*scenes, *map(load, BUILT_IN.values())]:
        all_boxes, present = boxes(scenario)
        frame, track = np.nonzero(present)
        found = all_boxes[frame, track]
        apart_in_time = np.column_stack([found[:, :2], 100 * frame])
        pairs = cKDTree(apart_in_time).query_pairs(18, output_type="ndarray")
        pairs = pairs[is_vehicle(scenario)[track[pairs]].any(axis=1)]
        assert not overlap(found[pairs[:, 0]], found[pairs[:, 1]]).any(), scenario.name


def test_vehicles_keep_to_the_road(scenes):
    for scenario in scenes:
        roadmap = scenario.roadmap
        areas = [*(lane.polygon for lane in roadmap.lane_list), *roadmap.drivable]
        road = shapely.union_all(shapely.buffer(areas, 0.3))
        all_boxes, present = boxes(scenario)
        driven = all_boxes[::5][(present & is_vehicle(scenario))[::5]]
        driven[:, LENGTH] = 0.0  # Half of a car may hang over the map's edge.
        assert shapely.contains_xy(road, corners(driven).reshape(-1, 2)).all(), scenario.name


def test_motion_is_smooth_and_matches_the_velocities(scenes):
    for tracks in (scenario.tracks for scenario in scenes):
        moving = tracks.present[1:] & tracks.present[:-1] & (tracks.kinds == Kind.VEHICLE)
        before, after = tracks.states[:-1][moving], tracks.states[1:][moving]
        error = (after - before)[:, :2] - 0.1 * (after + before)[:, VX:] / 2
        assert np.abs(error).max() < 0.2
        assert np.percentile(np.abs(error), 99) < 0.01
        accel = 10 * (np.hypot(*after[:, VX:].T) - np.hypot(*before[:, VX:].T))
        assert -5 < accel.min() < accel.max() < 3
        assert not tracks.states[~tracks.present].any()


def test_nobody_runs_a_red_light(scenes):
    entered = []
    for scenario in scenes:
        all_boxes, present = boxes(scenario)
        fronts = corners(all_boxes)[..., [0, 3], :].mean(axis=-2)
        for lane in scenario.roadmap.lane_list:
            if lane.sign is Sign.LIGHT:
                heading = lane.path.heading[0]
                axes = np.array(
                    [[np.cos(heading), -np.sin(heading)], [np.sin(heading), np.cos(heading)]]
                )
                s, d = np.moveaxis((fronts - lane.centreline[0]) @ axes, -1, 0)
                crossing = (
                    (s[:-1] < 0) & (s[1:] >= 0) & (np.abs(d[1:]) < 1) & present[:-1] & present[1:]
                )
                entered += [scenario.lights_at(frame)[lane.id] for frame in np.nonzero(crossing)[0]]
    assert entered.count(Light.GREEN) > 50
    assert Light.RED not in entered


def test_the_scenes_are_varied(scenes):
    speeds = [scenario.start.speed for scenario in scenes]
    assert 2 <= min(speeds) < 5
    assert max(speeds) > 25
    assert {scenario.roadmap.driving_side for scenario in scenes} == set(Side)
    kinds = {kind for scenario in scenes for kind in scenario.tracks.kinds}
    assert kinds == {Kind.VEHICLE, Kind.PEDESTRIAN, Kind.BICYCLE}
    assert {lane.sign for scenario in scenes for lane in scenario.roadmap.lane_list} == set(Sign)
    assert all(20 <= scenario.duration_s <= 25 for scenario in scenes)


def test_some_drivers_change_lane(scenes):
    changed = []
    for scenario in (scenario for scenario in scenes if not scenario.roadmap.intersections):
        tracks, roadmap = scenario.tracks, scenario.roadmap
        first, last = tracks.states[[0, -1]][:, tracks.present[0] & tracks.present[-1]]
        numbers = [
            [roadmap.lane_list[i].id[-1] for i in roadmap.match(poses[:, :2], poses[:, 2]).lane]
            for poses in (first, last)
        ]
        changed += [before != after for before, after in zip(*numbers, strict=True)]
    assert 0.02 < np.mean(changed) < 0.25
