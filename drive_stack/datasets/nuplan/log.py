"""Reads one scenario of a nuPlan log, cut as the devkit cuts it."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from drive_stack.datasets.nuplan.database import connect
from drive_stack.datasets.nuplan.maps import find_map, read_map
from drive_stack.datasets.nuplan.scenarios import UNTAGGED, Anchor, choose_anchor
from drive_stack.datasets.recording import Recording, RecordingCar
from drive_stack.datasets.tracks import assemble, unseen
from drive_stack.world.scenario import FRAME_S, Tracks
from drive_stack.world.scene import HEADING, VX, Kind, Light
from planners.boxes import Floats
from planners.vehicle import PACIFICA

EGO = "ego"
TAGGED_WINDOW_US = (-3_000_000, 12_000_000)
UNTAGGED_WINDOW_US = (0, 20_000_000)
KINDS = {
    "vehicle": Kind.VEHICLE,
    "pedestrian": Kind.PEDESTRIAN,
    "bicycle": Kind.BICYCLE,
    "traffic_cone": Kind.CONE,
    "barrier": Kind.BARRIER,
    "czone_sign": Kind.SIGN,
}
LIGHTS = {"green": Light.GREEN, "yellow": Light.AMBER, "red": Light.RED}
POSE = "pose.x, pose.y, qw, qx, qy, qz"


def read(path: Path, token: str | None = None, maps: str | Path | None = None) -> Recording:
    with connect(path, "a nuPlan log") as connection:
        anchor = choose_anchor(connection, path, token)
        frames, time_us, *ego = zip(*_frames(connection, anchor), strict=True)
        motion = np.array(ego, dtype=float).T
        axle = np.column_stack([_planar(motion[:, :6]), motion[:, 6:]])
        if not np.isfinite(axle).all():
            raise ValueError("a pose of its own car is missing")
        tracks = _tracks(connection, frames, axle)
        lights = _lights(connection, frames)
        car = _car(connection, anchor, axle)
    movers = tracks.states[tracks.present & (tracks.kinds == Kind.VEHICLE)]
    top_speed = float(np.hypot(*tracks.states[:, 0, VX:].T).max())
    roadmap = read_map(find_map(anchor.map_name, path, maps), movers[:, :HEADING], top_speed)
    end_s = (len(frames) - 2) * FRAME_S  # The devkit never simulates the last frame.
    name = f"{path.stem}:{anchor.token}"
    return Recording(name, roadmap, tracks, np.array(time_us), lights, car, end_s)


def _frames(connection: sqlite3.Connection, anchor: Anchor) -> list[tuple[Any, ...]]:
    """Token, time, pose and body-frame motion of the frames in the window, thinned to 10 Hz."""
    window = UNTAGGED_WINDOW_US if anchor.type == UNTAGGED else TAGGED_WINDOW_US
    rows = connection.execute(
        f"""SELECT frame.token, frame.timestamp, {POSE}, vx, vy, acceleration_x, acceleration_y
            FROM lidar_pc AS frame LEFT JOIN ego_pose AS pose ON pose.token = frame.ego_pose_token
            WHERE frame.timestamp BETWEEN ? AND ? ORDER BY frame.timestamp""",
        [anchor.time_us + offset for offset in window],
    ).fetchall()
    if len(rows) < 5:
        raise ValueError(f"scenario {anchor.token} has only {len(rows)} frames")
    step_s = float(np.median(np.diff([row[1] for row in rows]))) / 1e6
    stride = round(FRAME_S / step_s, 1)
    if not (stride >= 1 and stride.is_integer()):
        raise ValueError(f"its frames are {step_s:.3f} s apart, not 0.05 s")
    return rows[:: int(stride)]


def _planar(poses: Floats) -> Floats:
    """Rows of x, y and a quaternion as x, y and heading."""
    x, y, qw, qx, qy, qz = poses.T
    # The devkit's yaw, which is pyquaternion's: the z angle of an x-y-z rotation.
    yaw = np.arctan2(2 * (qw * qz - qx * qy), qw**2 + qx**2 - qy**2 - qz**2)
    return np.column_stack([x, y, yaw])


def _tracks(connection: sqlite3.Connection, frames: Sequence[bytes], axle: Floats) -> Tracks:
    """The recording car first, then everyone else in order of appearance."""
    columns: dict[bytes, int] = {}
    boxes = []
    for frame in frames:
        rows = connection.execute(
            """SELECT track_token, x, y, yaw, length, width, vx, vy
               FROM lidar_box WHERE lidar_pc_token = ?""",
            (frame,),
        ).fetchall()
        seen = [columns.setdefault(row[0], len(columns) + 1) for row in rows]
        boxes.append((seen, np.array([row[1:] for row in rows], dtype=float)))
    states = unseen(len(frames), len(columns) + 1)
    for frame_states, (seen, values) in zip(states, boxes, strict=True):
        if seen:
            frame_states[seen] = values

    x, y, heading, vx, vy = axle[:, :5].T
    forward = np.exp(1j * heading)
    centre, velocity = x + 1j * y + PACIFICA.axle_to_centre_m * forward, (vx + 1j * vy) * forward
    box = np.broadcast_arrays(
        centre.real, centre.imag, heading, PACIFICA.length_m, PACIFICA.width_m
    )
    states[:, 0] = np.column_stack([*box, velocity.real, velocity.imag])
    names = [EGO, *(track.hex() for track in columns)]
    return assemble(names, [Kind.VEHICLE, *(_kind(connection, t) for t in columns)], states)


def _kind(connection: sqlite3.Connection, track: bytes) -> Kind:
    [(category,)] = connection.execute(
        """SELECT name FROM track JOIN category ON category.token = track.category_token
           WHERE track.token = ?""",
        (track,),
    )
    return KINDS.get(category, Kind.OBJECT)


def _lights(
    connection: sqlite3.Connection, frames: Sequence[bytes]
) -> tuple[dict[str, Light], ...]:
    lights: dict[bytes, dict[str, Light]] = {frame: {} for frame in frames}
    for frame, connector, status in connection.execute(
        f"""SELECT lidar_pc_token, lane_connector_id, status FROM traffic_light_status
            WHERE lidar_pc_token IN ({", ".join("?" * len(frames))})""",
        frames,
    ):
        lights[frame][str(connector)] = LIGHTS.get(status, Light.UNKNOWN)
    return tuple(lights.values())


def _car(connection: sqlite3.Connection, anchor: Anchor, axle: Floats) -> RecordingCar:
    """Route and goal are those of the anchor's scene, which need not be the first frame's."""
    [(roadblocks, *pose)] = connection.execute(
        f"""SELECT roadblock_ids, {POSE} FROM lidar_pc AS frame
            JOIN scene ON scene.token = frame.scene_token
            LEFT JOIN ego_pose AS pose ON pose.token = scene.goal_ego_pose_token
            WHERE frame.token = ?""",
        (bytes.fromhex(anchor.token),),
    )
    route = tuple(re.findall(r"\d+", roadblocks or ""))
    if not anchor.has_goal:
        return RecordingCar(EGO, axle, route)
    x, y, heading = _planar(np.array([pose]))[0].tolist()
    return RecordingCar(EGO, axle, route, (x, y, heading))
