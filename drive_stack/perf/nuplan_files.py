"""Writes logs and maps in nuPlan's layout, with only the tables and columns that we read."""

from __future__ import annotations

import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import shapely

from drive_stack.world.lane import Lane

ORIGIN = np.array([330_000.0, 4_690_000.0])  # In Boston's projected frame.
PROJECTION, MAP_NAME = "epsg:32619", "us-ma-boston"
MAP_FILE = f"maps/{MAP_NAME}/9.12.1817/map.gpkg"
BOUNDARIES = "left_boundary_fid right_boundary_fid"
MAP_COLUMNS = {
    "lanes_polygons": f"lane_group_fid lane_index speed_limit_mps {BOUNDARIES}",
    "lane_connectors": "exit_lane_fid entry_lane_fid lane_group_connector_fid speed_limit_mps "
    "traffic_light_stop_line_fids",
    "gen_lane_connectors_scaled_width_polygons": f"lane_connector_fid {BOUNDARIES}",
    "baseline_paths": "lane_fid lane_connector_fid",
    "boundaries": "boundary_type_fid",
    "stop_polygons": "stop_polygon_type_fid",
    "road_segments": "",
    "intersections": "",
    "generic_drivable_areas": "",
    "carpark_areas": "",
    "crosswalks": "",
}
LOG_COLUMNS = {
    "log": "map_version",
    "scene": "name goal_ego_pose_token roadblock_ids",
    "lidar_pc": "timestamp ego_pose_token scene_token",
    "ego_pose": "x y qw qx qy qz vx vy acceleration_x acceleration_y",
    "lidar_box": "lidar_pc_token track_token x y yaw length width vx vy",
    "track": "category_token",
    "category": "name",
    "scenario_tag": "lidar_pc_token type",
    "traffic_light_status": "lidar_pc_token lane_connector_id status",
}

Layers = dict[str, dict[int, list[Any]]]  # By layer and id: a shape about ORIGIN, then its columns.


def token(number: int) -> bytes:
    return number.to_bytes(8, "big")


def layers_of(lanes: Sequence[Lane], speed_limit_mps: float) -> Layers:
    """Right boundaries run against their lanes and baseline ids are floats, as they may."""
    layers: Layers = defaultdict(dict)
    before = {onward: int(lane.id) for lane in lanes for onward in lane.successors}
    for lane in lanes:
        id_, group, centreline = int(lane.id), int(lane.group), shapely.LineString(lane.centreline)
        left, right = 2 * id_, 2 * id_ + 1
        layers["boundaries"][left] = [shapely.LineString(lane.left_edge), 0]
        layers["boundaries"][right] = [shapely.LineString(lane.right_edge[::-1]), 0]
        outline = lane.polygon
        if lane.connector:
            ends = before[lane.id], int(lane.successors[0])
            layers["lane_connectors"][id_] = [centreline, *ends, group, None, ""]
            layers["gen_lane_connectors_scaled_width_polygons"][id_] = [outline, id_, left, right]
            layers["baseline_paths"][id_] = [centreline, None, float(id_)]
        else:
            layers["lanes_polygons"][id_] = [outline, group, lane.index, speed_limit_mps]
            layers["lanes_polygons"][id_] += left, right
            layers["baseline_paths"][id_] = [centreline, float(id_), None]
            layers["road_segments"][id_] = [outline]
    return layers


def write_map(path: Path, layers: Layers) -> None:
    degrees = pyproj.Transformer.from_crs(PROJECTION, 4326, always_xy=True)
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        _add_table(db, "meta", "key, value", [("projectedCoordSystem", PROJECTION)])
        for name, columns in MAP_COLUMNS.items():
            features = layers.get(name, {})
            shapes = shapely.transform(
                np.array([values[0] for values in features.values()], dtype=object),
                lambda points: np.column_stack(degrees.transform(*(points + ORIGIN).T)),
            )
            boxes = shapely.bounds(shapes)[:, [0, 2, 1, 3]].tolist()
            rows = (
                (id_, struct.pack("<2sBBi4d", b"GP", 0, 0b11, 4326, *box) + wkb, *values[1:])
                for (id_, values), box, wkb in zip(
                    features.items(), boxes, shapely.to_wkb(shapes), strict=True
                )
            )
            declared = ", ".join(["fid INTEGER PRIMARY KEY", "geom", *columns.split()])
            _add_table(db, name, declared, rows)
            index = f"rtree_{name}_geom"
            db.execute(f"CREATE VIRTUAL TABLE {index} USING rtree(id, minx, maxx, miny, maxy)")
            entries = ((id_, *box) for id_, box in zip(features, boxes, strict=True))
            db.executemany(f"INSERT INTO {index} VALUES (?, ?, ?, ?, ?)", entries)


def write_log(path: Path, tables: Mapping[str, Iterable[Sequence[object]]]) -> None:
    """A row's token is its number in its table."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for name, columns in LOG_COLUMNS.items():
            rows = ((token(i), *row) for i, row in enumerate(tables.get(name, ())))
            _add_table(db, name, ", ".join(["token BLOB PRIMARY KEY", *columns.split()]), rows)
        for name in "lidar_box", "traffic_light_status":
            db.execute(f"CREATE INDEX {name}_by_frame ON {name} (lidar_pc_token)")


def _add_table(db: sqlite3.Connection, name: str, columns: str, rows: Iterable[Any]) -> None:
    db.execute(f"CREATE TABLE {name} ({columns})")
    db.executemany(f"INSERT INTO {name} VALUES (?{', ?' * columns.count(',')})", rows)
