"""Writes a small nuPlan data set in the standard layout: the crossroads, and 50 s of driving."""

import sqlite3
import struct
from contextlib import closing

import numpy as np
import pyproj
import shapely

from tests.datasets.roads import crossroads

ORIGIN = np.array([330_000.0, 4_690_000.0])
START_US = 1_600_000_000_000_000
TO_DEGREES = pyproj.Transformer.from_crs(32619, 4326, always_xy=True)
FRAMES, SCENE_FRAMES = 1000, 160
TAGS = [
    (10, "stationary"),
    (400, "changing_lane"),
    (400, "starting_left_turn"),
    (500, "changing_lane"),
]
MAP_COLUMNS = {
    "lanes_polygons": "lane_group_fid, lane_index, speed_limit_mps, "
    "left_boundary_fid, right_boundary_fid",
    "lane_connectors": "exit_lane_fid, entry_lane_fid, lane_group_connector_fid, "
    "speed_limit_mps, traffic_light_stop_line_fids",
    "gen_lane_connectors_scaled_width_polygons": "lane_connector_fid, "
    "left_boundary_fid, right_boundary_fid",
    "baseline_paths": "lane_fid, lane_connector_fid",
    "boundaries": "boundary_type_fid",
    "stop_polygons": "stop_polygon_type_fid",
    "road_segments": "note",
    "intersections": "note",
    "generic_drivable_areas": "note",
    "carpark_areas": "note",
    "crosswalks": "note",
}
LOG_COLUMNS = {
    "log": "map_version",
    "scene": "name, goal_ego_pose_token, roadblock_ids",
    "lidar_pc": "timestamp, ego_pose_token, scene_token",
    "ego_pose": "x, y, qw, qx, qy, qz, vx, vy, acceleration_x, acceleration_y",
    "lidar_box": "lidar_pc_token, track_token, x, y, yaw, length, width, vx, vy",
    "track": "category_token",
    "category": "name",
    "scenario_tag": "lidar_pc_token, type",
    "traffic_light_status": "lidar_pc_token, lane_connector_id, status",
}


def token(number):
    return number.to_bytes(8, "big")


def write_data_set(root):
    write_map(root / "maps/us-ma-boston/9.12.1817/map.gpkg", crossroads())
    return write_log(root / "nuplan-v1.1/splits/mini/drive.db")


def write_map(path, lanes):
    """Right boundaries run against their lanes and baseline ids are floats, as they may."""
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE meta AS SELECT 'projectedCoordSystem' key, 'epsg:32619' value")
        for table, columns in MAP_COLUMNS.items():
            db.execute(f"CREATE TABLE {table} (fid INTEGER PRIMARY KEY, geom, {columns})")
            db.execute(
                f"CREATE VIRTUAL TABLE rtree_{table}_geom USING rtree(id, minx, maxx, miny, maxy)"
            )

        def add(table, shape, *values, fid=None):
            shape = shapely.transform(
                shape, lambda p: np.column_stack(TO_DEGREES.transform(*(p + ORIGIN).T))
            )
            west, south, east, north = shape.bounds
            header = struct.pack("<2sBBi4d", b"GP", 0, 0b11, 4326, west, east, south, north)
            fid = _insert(db, table, fid, header + shape.wkb, *values)
            _insert(db, f"rtree_{table}_geom", fid, west, east, south, north)
            return fid

        before = {onward: lane.id for lane in lanes for onward in lane.successors}
        for lane in lanes:
            id_, centreline = int(lane.id), shapely.LineString(lane.centreline)
            left = add("boundaries", shapely.LineString(lane.left_edge), 2 if id_ == 4 else 0)
            right = add("boundaries", shapely.LineString(lane.right_edge[::-1]), 0)
            if lane.connector:
                ends = int(before[lane.id]), int(lane.successors[0])
                lights = "901, 902" if id_ in (11, 13) else ""
                add("lane_connectors", centreline, *ends, int(lane.group), None, lights, fid=id_)
                add("gen_lane_connectors_scaled_width_polygons", lane.polygon, id_, left, right)
                add("baseline_paths", centreline, None, float(id_))
            else:
                add(
                    "lanes_polygons",
                    lane.polygon,
                    int(lane.group),
                    lane.index,
                    12.0,
                    left,
                    right,
                    fid=id_,
                )
                add("baseline_paths", centreline, float(id_), None)
                add("road_segments", lane.polygon, None)
        add("stop_polygons", shapely.box(-14, -7, -13, -3.6), 2, fid=901)
        add("stop_polygons", shapely.box(-12, -3.4, -11, 0), 2, fid=902)
        add("stop_polygons", shapely.box(0, -13, 3.5, -12), 1, fid=903)
        add("intersections", shapely.box(-10, -10, 10, 10), None)
        add("carpark_areas", shapely.MultiPolygon([shapely.box(20, 20, 40, 40)]), None)
        add("carpark_areas", shapely.box(200, 0, 220, 20), None)
        add("carpark_areas", shapely.box(3000, 0, 3020, 20), None)


def write_log(path, frames=FRAMES):
    """The ego goes east at 2 m/s, a car without velocities north at 3 m/s, past a cone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for table, columns in LOG_COLUMNS.items():
            db.execute(f"CREATE TABLE {table} (token BLOB PRIMARY KEY, {columns})")
        db.execute("CREATE INDEX boxes_by_frame ON lidar_box (lidar_pc_token)")
        _insert(db, "log", token(0), "us-ma-boston")
        for scene in range(frames // SCENE_FRAMES + 1):
            goal, route = (token(900), "101 111 102") if scene == 2 else (None, "")
            _insert(db, "scene", token(scene), f"scene-{scene:04}", goal, route)
        for number, name in enumerate(["vehicle", "traffic_cone"]):
            _insert(db, "category", token(number), name)
            _insert(db, "track", token(0xA0 + number), token(number))
        for number, (frame, tag) in enumerate(TAGS):
            _insert(db, "scenario_tag", token(number), token(frame), tag)
        for frame in range(frames):
            key, time_s = token(frame), frame / 20
            _insert(
                db, "lidar_pc", key, START_US + frame * 50_000, key, token(frame // SCENE_FRAMES)
            )
            ego = ORIGIN + np.array([-90 + 2 * time_s, -1.75])
            _insert(db, "ego_pose", key, *ego, 1, 0, 0, 0, 2.0, 0.1, 0.3, 0.2)
            car, cone = ORIGIN + np.array([[1.75, -90 + 3 * time_s], [-50, -8]])
            _insert(
                db, "lidar_box", key + b"a", key, token(0xA0), *car, np.pi / 2, 4, 2, None, None
            )
            _insert(db, "lidar_box", key + b"b", key, token(0xA1), *cone, 0, 0.3, 0.3, 0.5, 0.5)
            _insert(db, "traffic_light_status", key, key, 11, "red" if frame < 400 else "green")
    return path


def _insert(db, table, *values):
    marks = ", ".join("?" * len(values))
    return db.execute(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid
