"""The scenarios that the devkit would offer from a log."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from drive_stack.datasets.nuplan.database import connect
from drive_stack.errors import InputError

UNTAGGED = "unknown"
EDGE_SCENES = 2  # This many at each end of a log hold no scenarios.


class Anchor(NamedTuple):
    """The frame that a scenario is named after and cut around."""

    log: Path
    token: str
    time_us: int
    type: str
    map_name: str
    has_goal: bool


def read_anchors(log: Path, types: Sequence[str] | None = None) -> list[Anchor]:
    """In order of time. Every frame is one; its type is its alphabetically last wanted tag."""
    with connect(log, "a nuPlan log") as connection:
        return _anchors(connection, log, types)


def choose_anchor(connection: sqlite3.Connection, log: Path, token: str | None) -> Anchor:
    """The scenario with this token; without one, the first that is tagged, or else the first."""
    remedy = f"see those that it has with: drive-stack scenarios {log}"
    if token is None:
        anchors = _anchors(connection, log)
        if not anchors:
            raise InputError(f"{log} is too short to hold a scenario; use a log of five scenes")
        return min(anchors, key=lambda anchor: anchor.type == UNTAGGED)
    if not re.fullmatch(r"[0-9a-fA-F]{16}", token.strip()):
        raise InputError(f"the token {token!r} is not 16 hexadecimal digits; {remedy}")
    if not (anchors := _anchors(connection, log, token=bytes.fromhex(token))):
        raise InputError(f"{log.name} has no scenario {token}; {remedy}")
    return anchors[0]


def _anchors(
    connection: sqlite3.Connection,
    log: Path,
    types: Sequence[str] | None = None,
    token: bytes | None = None,
) -> list[Anchor]:
    [(map_name,)] = connection.execute("SELECT map_version FROM log LIMIT 1")
    rows = connection.execute(
        """WITH scenes AS (
               SELECT token, goal_ego_pose_token IN (SELECT token FROM ego_pose) AS has_goal
               FROM scene ORDER BY name
               LIMIT max((SELECT count(*) FROM scene) - 2 * :edge, 0) OFFSET :edge)
           SELECT frame.token, frame.timestamp, max(coalesce(tag.type, :untagged)), has_goal
           FROM lidar_pc AS frame
           JOIN scenes ON scenes.token = frame.scene_token
           LEFT JOIN scenario_tag AS tag ON tag.lidar_pc_token = frame.token
           WHERE (:token IS NULL OR frame.token = :token)
             AND (:types IS NULL
                  OR coalesce(tag.type, :untagged) IN (SELECT value FROM json_each(:types)))
           GROUP BY frame.token ORDER BY frame.timestamp""",
        {
            "edge": EDGE_SCENES,
            "untagged": UNTAGGED,
            "token": token,
            "types": None if types is None else json.dumps(list(types)),
        },
    )
    name = map_name.removesuffix(".gpkg")
    return [Anchor(log, id_.hex(), us, type_, name, bool(goal)) for id_, us, type_, goal in rows]
