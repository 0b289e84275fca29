"""Agreement with nuplan-devkit's own answers."""

import json
from dataclasses import asdict
from functools import cache

import numpy as np
import pytest

from drive_stack.datasets.catalog import load_scenario
from drive_stack.evaluation.scores import assess, assess_motion
from drive_stack.evaluation.scores.footprint import footprint
from drive_stack.evaluation.scores.motion import frame_times
from drive_stack.evaluation.scores.progress import expert_lanes, progress_m
from drive_stack.evaluation.scores.tracking import Tracker
from drive_stack.evaluation.scores.trajectory_file import read_trajectory
from drive_stack.world.scenario import FRAME_S, Drive
from planners.vehicle import VehicleState

METRICS = {
    "collision_free": "no_ego_at_fault_collisions",
    "ttc": "time_to_collision_within_bound",
    "drivable": "drivable_area_compliance",
    "speed_limit": "speed_limit_compliance",
    "direction": "driving_direction_compliance",
    "comfort": "ego_is_comfortable",
    "progress": "ego_progress_along_expert_route",
    "making_progress": "ego_is_making_progress",
}
IMPACTS = {
    "STOPPED_EGO_COLLISION": "stopped_ego",
    "STOPPED_TRACK_COLLISION": "stopped_track",
    "ACTIVE_REAR_COLLISION": "rear",
    "ACTIVE_FRONT_COLLISION": "front",
    "ACTIVE_LATERAL_COLLISION": "lateral",
}


@pytest.fixture(scope="module")
def runs(real_data):
    """Every run among replayed traffic: its name, answers, scenario and trajectory."""
    folder = real_data / "nuplan_format"

    @cache
    def scenario(log, token):
        return load_scenario(folder / "nuplan-v1.1/splits/mini" / f"{log}.db", token=token)

    goldens = {path: json.loads(path.read_text()) for path in sorted(folder.glob("golden/*.json"))}
    found = [
        (path.stem, golden, scenario(golden["log"], golden["token"]), read_trajectory(str(path)))
        for path, golden in goldens.items()
        if golden.get("reactive") is False
    ]
    assert found
    return found


def scores_of(golden):
    scores = {name: golden["metrics"][metric] for name, metric in METRICS.items()}
    return scores | {"closed_loop": golden["score"]}


def test_scores(runs):
    for name, golden, scenario, trajectory in runs:
        scores = assess_motion(scenario, trajectory.motion, scenario.tracks).scores
        assert asdict(scores) == pytest.approx(scores_of(golden), abs=1e-6), name


def test_scores_from_vehicle_states_alone(runs):
    for name, golden, scenario, trajectory in runs:
        drive = Drive(trajectory.motion.time_s, trajectory.states, scenario.tracks)
        scores = assess(scenario, drive).scores
        assert asdict(scores) == pytest.approx(scores_of(golden), abs=1e-4), name


def test_collisions(runs):
    for name, golden, scenario, trajectory in runs:
        hits = assess_motion(scenario, trajectory.motion, scenario.tracks).collisions
        found = {(hit.frame, scenario.tracks.names[hit.track], hit.impact) for hit in hits}
        expected = golden["collisions"]
        assert found == {(c["iteration"], c["track_token"], IMPACTS[c["type"]]) for c in expected}
        faults = {hit.frame for hit in hits if hit.at_fault}
        assert faults == {c["iteration"] for c in expected if c["at_fault_in_frame"]}, name
        counted = golden["statistics"]["no_ego_at_fault_collisions"]
        assert sum(hit.at_fault for hit in hits) == counted["number_of_all_at_fault_collisions"]


def test_series(runs):
    for name, golden, scenario, trajectory in runs:
        motion, roadmap = trajectory.motion, scenario.roadmap
        series = assess_motion(scenario, motion, scenario.tracks).series
        assert [[lane.id for lane in lanes] for lanes in series.lanes] == golden["ego_lane_ids"]
        assert series.in_one_lane.tolist() == golden["in_one_lane"], name
        signals = {
            "ego_lon_acceleration": series.comfort.lon_accel,
            "ego_lat_acceleration": series.comfort.lat_accel,
            "ego_lon_jerk": series.comfort.lon_jerk,
            "ego_jerk": series.comfort.jerk,
            "ego_yaw_rate": series.comfort.yaw_rate,
            "ego_yaw_acceleration": series.comfort.yaw_accel,
            "time_to_collision_within_bound": series.ttc_s,
            "speed_limit_compliance": series.overspeed_mps,
            "driving_direction_compliance": series.along_lane_m,
            "corners_in_drivable_area": 1.0 - footprint(roadmap, motion, series.lanes).corner_out,
        }
        for key, signal in signals.items():
            expected = [np.inf if value is None else value for value in golden["series"][key]]
            np.testing.assert_allclose(signal, expected, atol=1e-5, err_msg=f"{name} {key}")
        along_m = progress_m(roadmap, expert_lanes(roadmap, scenario.expert), motion.centre)
        steps_m = golden["series"]["ego_progress_along_expert_route"]
        assert along_m == pytest.approx(sum(steps_m), abs=1e-3), name


def test_the_tracker_turns_each_plan_into_the_next_frame(runs):
    for name, _, _, trajectory in runs:
        states, time_s = trajectory.states, trajectory.motion.time_s
        assert trajectory.plans
        for plan in trajectory.plans:
            poses = plan.at(frame_times(int(plan.time_s[-1] / FRAME_S + 1e-6) + 1))
            step_s = time_s[plan.frame + 1] - time_s[plan.frame]
            after = Tracker(poses).step(VehicleState(*states[plan.frame]), 0, step_s)
            assert after == pytest.approx(states[plan.frame + 1], abs=1e-5), name
