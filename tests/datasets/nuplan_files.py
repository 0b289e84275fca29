"""Writes a small nuPlan data set in the standard layout: the crossroads, and 50 s of driving."""

import numpy as np
import shapely

from drive_stack.perf import nuplan_files
from drive_stack.perf.grid import START_US
from drive_stack.perf.nuplan_files import MAP_FILE, MAP_NAME, ORIGIN, token
from tests.datasets.roads import crossroads

FRAMES, SCENE_FRAMES = 1000, 160
TAGS = [
    (10, "stationary"),
    (400, "changing_lane"),
    (400, "starting_left_turn"),
    (500, "changing_lane"),
]
FIRST_TRACK = 0xA0


def write_data_set(root):
    write_map(root / MAP_FILE, crossroads())
    return write_log(root / "nuplan-v1.1/splits/mini/drive.db")


def write_map(path, lanes):
    """Lane 4 has a solid line on its left, and connectors 11 and 13 have lights."""
    layers = nuplan_files.layers_of(lanes, 12.0)
    if lane := layers["lanes_polygons"].get(4):
        layers["boundaries"][lane[-2]][-1] = 2
    for id_ in {11, 13} & set(layers["lane_connectors"]):
        layers["lane_connectors"][id_][-1] = "901, 902"
    layers["stop_polygons"] = {
        901: [shapely.box(-14, -7, -13, -3.6), 2],
        902: [shapely.box(-12, -3.4, -11, 0), 2],
        903: [shapely.box(0, -13, 3.5, -12), 1],
    }
    layers["intersections"][1] = [shapely.box(-10, -10, 10, 10)]
    layers["carpark_areas"] = {
        1: [shapely.MultiPolygon([shapely.box(20, 20, 40, 40)])],
        2: [shapely.box(200, 0, 220, 20)],
        3: [shapely.box(3000, 0, 3020, 20)],
    }
    nuplan_files.write_map(path, layers)


def write_log(path, frames=FRAMES):
    """The ego goes east at 2 m/s, a car without velocities north at 3 m/s, past a cone."""
    tables = {
        "log": [(MAP_NAME,)],
        "scene": [
            (f"scene-{scene:04}", *((token(900), "101 111 102") if scene == 2 else (None, "")))
            for scene in range(frames // SCENE_FRAMES + 1)
        ],
        "category": [("vehicle",), ("traffic_cone",)],
        "track": [(token(0),)] * (FIRST_TRACK + 1) + [(token(1),)],
        "scenario_tag": [(token(frame), tag) for frame, tag in TAGS],
    } | {name: [] for name in ("lidar_pc", "ego_pose", "lidar_box", "traffic_light_status")}
    for frame in range(frames):
        key, time_s = token(frame), frame / 20
        ego, car, cone = ORIGIN + np.array(
            [[-90 + 2 * time_s, -1.75], [1.75, -90 + 3 * time_s], [-50, -8]]
        )
        tables["lidar_pc"].append((START_US + frame * 50_000, key, token(frame // SCENE_FRAMES)))
        tables["ego_pose"].append((*ego, 1, 0, 0, 0, 2.0, 0.1, 0.3, 0.2))
        tables["lidar_box"] += [
            (key, token(FIRST_TRACK), *car, np.pi / 2, 4, 2, None, None),
            (key, token(FIRST_TRACK + 1), *cone, 0, 0.3, 0.3, 0.5, 0.5),
        ]
        tables["traffic_light_status"].append((key, 11, "red" if frame < 400 else "green"))
    nuplan_files.write_log(path, tables)
    return path
