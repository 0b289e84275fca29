"""The reader against what nuplan-devkit itself read from the same files."""

import json
import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from drive_stack.datasets.catalog import load_recording
from drive_stack.datasets.listing import list_scenarios
from drive_stack.datasets.nuplan.database import connect
from drive_stack.datasets.nuplan.geopackage import GeoPackage
from drive_stack.datasets.nuplan.maps import find_map
from drive_stack.datasets.nuplan.scenarios import read_anchors
from drive_stack.world.lane import Sign
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import Kind, Light

LOGS = ["av2_3b3570b4", "av2_3bffdcff", "ngsim_us101_22", "waymo_7b24d74b"]
TYPE_NAMES = {Kind.CONE: "TRAFFIC_CONE", Kind.SIGN: "CZONE_SIGN", Kind.OBJECT: "GENERIC_OBJECT"}


@pytest.fixture(scope="module", params=LOGS)
def case(request, real_data):
    root = real_data / "nuplan_format"
    log = root / f"nuplan-v1.1/splits/mini/{request.param}.db"
    golden = json.loads((root / f"golden/{request.param}.reader.json").read_text())
    recording = load_recording(log, maps=root / "maps")
    x, y = recording.car.axle[0, :2]
    with connect(find_map(golden["map_name"], log, root / "maps"), "a map") as connection:
        package, city = GeoPackage(connection), (x - 5000, y - 5000, x + 5000, y + 5000)
        layers = {
            name: {feature.id: feature.shape for feature in package.layer(name, city)}
            for name in ("boundaries", "stop_polygons", "walkways", "carpark_areas")
        }
    return SimpleNamespace(
        log=log, golden=golden, recording=recording, roadmap=recording.roadmap, **layers
    )


def assert_same(ours, golden):
    """Every field of the golden, and no other, to a micrometre."""
    if isinstance(golden, dict):
        assert ours.keys() == golden.keys()
        for key in golden:
            assert_same(ours[key], golden[key])
    elif isinstance(golden, list):
        for own, theirs in zip(ours, golden, strict=True):
            assert_same(own, theirs)
    else:
        assert ours == (
            pytest.approx(golden, rel=0, abs=1e-6) if isinstance(golden, float) else golden
        )


def test_the_scenario(case):
    recording, lanes = case.recording, case.roadmap.lane_list
    [entry] = list_scenarios(case.log).entries
    groups = Counter(connector for connector, _ in {(lane.connector, lane.group) for lane in lanes})
    ours = {
        "log": case.log.stem,
        "token": entry.token,
        "scenario_type": entry.type,
        "map_name": entry.map,
        "iterations": recording.tracks.frames,
        "database_interval": FRAME_S,
        "tagged_scenarios_in_log": [entry.token],
        "unfiltered_scenarios_by_type": Counter(anchor.type for anchor in read_anchors(case.log)),
        "time_us": recording.time_us.tolist(),
        "route_roadblock_ids": recording.scenario().route,
        "mission_goal": recording.car.goal,
        "map_object_counts": {
            "LANE": sum(not lane.connector for lane in lanes),
            "LANE_CONNECTOR": sum(lane.connector for lane in lanes),
            "ROADBLOCK": groups[False],
            "ROADBLOCK_CONNECTOR": groups[True],
            "STOP_LINE": len(case.stop_polygons),
            "CROSSWALK": len(case.roadmap.crosswalks),
            "INTERSECTION": len(case.roadmap.intersections),
            "WALKWAYS": len(case.walkways),
            "CARPARK_AREA": len(case.carpark_areas),
        },
    }
    tested_below = ("frames", "lanes", "connectors", "points")
    assert_same(ours, {k: v for k, v in case.golden.items() if k not in tested_below})
    assert round(recording.scenario().duration_s / FRAME_S) + 1 == 149


def test_frames(case):
    scenario = case.recording.scenario()
    for golden in case.golden["frames"]:
        frame = golden["iteration"]
        agents, objects = scenario.tracks.at(frame), {}
        for id_, kind, state in zip(agents.ids, agents.kinds, agents.states, strict=True):
            objects[scenario.tracks.names[id_]] = {
                "track_token": scenario.tracks.names[id_],
                "type": TYPE_NAMES.get(kind, Kind(kind).name),
                "center": state[:3],
                "length": state[3],
                "width": state[4],
                "velocity": state[5:],
            }
        ego = dict(
            zip(
                ["x", "y", "heading", "vx", "vy", "ax", "ay"],
                case.recording.car.axle[frame],
                strict=True,
            )
        )
        ego |= dict.fromkeys(
            ["steering_angle", "yaw_rate", "yaw_acceleration"], scenario.start.steer
        )
        x, y, heading = scenario.expert[frame]
        ours = {
            "iteration": frame,
            "ego": ego | {"time_us": case.recording.time_us[frame]},
            "ego_center": [x, y, math.remainder(heading, math.tau)],
            "object_count": len(agents),
            "count_by_type": Counter(seen["type"] for seen in objects.values()),
            "objects": [objects[seen["track_token"]] for seen in golden["objects"]],
            "lights": {
                id_: "YELLOW" if light is Light.AMBER else light.name
                for id_, light in scenario.lights_at(frame).items()
            },
        }
        assert_same(ours, golden)


def test_lanes_and_connectors(case):
    for golden in case.golden["lanes"] + case.golden["connectors"]:
        lane = case.roadmap.lanes[golden["id"]]
        line = lane.centreline
        first, last = (math.atan2(dy, dx) for dx, dy in np.diff(line, axis=0)[[0, -1]])
        ours = {
            "id": lane.id,
            "roadblock_id": lane.group,
            "speed_limit_mps": lane.speed_limit_mps,
            "incoming": sorted(before.id for before in case.roadmap.predecessors(lane)),
            "outgoing": sorted(lane.successors),
            "baseline_start": [*line[0], first],
            "baseline_end": [*line[-1], last],
            "length": shapely.LineString(line).length,
            "area": lane.polygon.area,
        }
        for key, edge in [("left_boundary", lane.left_edge), ("right_boundary", lane.right_edge)]:
            ours[key] = (
                case.boundaries[golden[key]].equals(shapely.LineString(edge)) and golden[key]
            )
        if lane.connector:
            lit = lane.sign is Sign.LIGHT
            stop = shapely.Point(lane.path.place(np.array(lane.stop_line_m))[:2])
            at_stop = [
                id_ for id_, p in case.stop_polygons.items() if lit and p.distance(stop) < 0.01
            ]
            ours |= {"has_traffic_lights": lit, "stop_lines": at_stop}
        else:
            row = {
                other.index: other.id
                for other in case.roadmap.lane_list
                if other.group == lane.group
            }
            ours |= {"left": row.get(lane.index - 1), "right": row.get(lane.index + 1)}
        assert_same(ours, golden)


def test_points(case):
    for golden in case.golden["points"]:
        point = shapely.Point(golden["x"], golden["y"])
        holding = [lane for lane in case.roadmap.lane_list if lane.polygon.contains(point)]
        ours = {
            "x": point.x,
            "y": point.y,
            "drivable": shapely.contains(case.roadmap.drivable, point).any(),
            "in_intersection": shapely.contains(case.roadmap.intersections, point).any(),
            "lanes": sorted(lane.id for lane in holding if not lane.connector),
            "connectors": sorted(lane.id for lane in holding if lane.connector),
        }
        assert_same(ours, golden)
