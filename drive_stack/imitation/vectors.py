"""A scene as the planner reads it: a row for the ego, each near road user and each lane piece."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from drive_stack.inner.corridor import Corridor
from drive_stack.inner.router import Router
from drive_stack.inner.settings import Settings
from drive_stack.probes.moment import seen_from
from drive_stack.world.lane import LaneKind, Sign
from drive_stack.world.path import Path, resample
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import HEADING, LENGTH, VX, WIDTH, Agents, Kind, Light, Observation
from planners.boxes import Floats, Ints
from planners.vehicle import VehicleState

AGENTS, PIECES = 16, 16
ROUTE_M = np.array([0.0, 3, 6, 10, 15, 20, 30, 45, 60, 80, 100])  # Where the way ahead is sampled.
EGO_COLUMNS, AGENT_COLUMNS, PIECE_COLUMNS = 4 + 3 * len(ROUTE_M), 14, 7
IS_VEHICLE = 11  # One of an agent's columns.
PIECE_M = 30.0
LOOK_S = 1.5  # Rows are those nearest to where the car will be in this long,
ASIDE_WEIGHT = 3.0  # and a road user's distance from the way ahead counts this many times.
# About the size that each quantity has. Inputs are in these units.
AHEAD_M, ASIDE_M, SPEED_MPS = 20.0, 3.0, 10.0


class Vectors(NamedTuple):
    """Arrays, or tensors with a batch axis in front. A row that is not needed is all zeros."""

    ego: Any  # Its speed, where it must stop, and the way ahead with its speed limits.
    agents: Any  # (AGENTS, AGENT_COLUMNS), the most critical first.
    lanes: Any  # (PIECES, PIECE_COLUMNS)


class Reading(NamedTuple):
    vectors: Vectors
    ids: Ints  # Of the road users in its rows.
    offset_m: float  # From the lane's centreline.


class Vectorizer:
    def __init__(self, roadmap: RoadMap, route: tuple[str, ...]) -> None:
        self._router = Router(roadmap, route, Settings.unposted_limit_mps)
        self._pieces = _pieces_of(roadmap)
        self._middles = cKDTree(self._pieces[:, 1])

    def read(self, scene: Observation) -> Reading:
        ego, lane = scene.ego, self._router.find(*scene.ego[:3])
        corridor = self._router.corridor(lane) if lane else None
        forward = np.array([np.cos(ego.heading), np.sin(ego.heading)])
        path = corridor.path if corridor else Path(ego[:2] + np.outer([0, 1], forward))
        s, offset_m, _ = path.locate(*ego[:3])

        way = seen_from(ego, np.column_stack(path.place(s + ROUTE_M))) - np.outer(ROUTE_M, (1, 0))
        limits, stops = np.zeros(len(ROUTE_M)), np.zeros(3)
        if corridor:
            limits = corridor.limit[path.indices(s + ROUTE_M)] - ego.speed
            stops = _nearness_of_stops(corridor, s, scene.lights)
        own = np.hstack([ego.speed / SPEED_MPS, stops, np.arcsinh([*way.T, limits / 2]).ravel()])

        agents, ids = _agent_rows(ego, scene.agents, path, s)
        _, near = self._middles.query(ego[:2] + LOOK_S * ego.speed * forward, PIECES)
        points = seen_from(ego, self._pieces[near[near < len(self._pieces)]])
        lanes = np.arcsinh(points / (AHEAD_M, ASIDE_M)).reshape(len(points), -1)
        vectors = Vectors(own.astype(np.float32), _padded(agents, AGENTS), _padded(lanes, PIECES))
        return Reading(vectors, ids, offset_m)


def _pieces_of(roadmap: RoadMap) -> Floats:
    """The start, middle and end of each."""
    pieces = []
    for lane in roadmap.lane_list:
        if lane.kind is LaneKind.ROAD:
            points = resample(lane.centreline, lane.path.length / 2 / _count(lane.path.length))
            pieces += [points[i : i + 3] for i in range(0, len(points) - 2, 2)]
    return np.array(pieces).reshape(-1, 3, 2)


def _count(length_m: float) -> int:
    return max(round(length_m / PIECE_M), 1)


def _nearness_of_stops(corridor: Corridor, s: float, lights: Mapping[str, Light]) -> Floats:
    """Of the next red light, amber light and sign: 1 at its line, and 0 with none ahead."""
    nearness = np.zeros(3)
    for lane, start in zip(corridor.lanes, corridor.starts, strict=True):
        if (ahead_m := start + lane.stop_line_m - s) > 0:
            light = lights.get(lane.id)
            stops = light is Light.RED, light is Light.AMBER, lane.sign in (Sign.STOP, Sign.YIELD)
            nearness = np.maximum(nearness, np.array(stops) / (1 + ahead_m / AHEAD_M))
    return nearness


def _agent_rows(ego: VehicleState, agents: Agents, path: Path, s: float) -> tuple[Floats, Ints]:
    stations, offsets = path.project(agents.states[:, :HEADING])
    away_m = np.hypot(stations - s - LOOK_S * ego.speed, ASIDE_WEIGHT * offsets)
    near = away_m.argsort()[:AGENTS]
    states, kinds = agents.states[near], agents.kinds[near]
    turn = states[:, HEADING] - ego.heading
    velocity = seen_from(ego, states[:, VX:] + ego[:2]) - (ego.speed, 0.0)
    along_way = np.column_stack([stations[near] - s, offsets[near]])
    columns = [
        seen_from(ego, states) / (AHEAD_M, ASIDE_M),
        np.arcsinh(along_way / (AHEAD_M / 2, ASIDE_M / 3)),
        np.arcsinh(velocity / 2),
        np.cos(turn),
        np.sin(turn),
        states[:, [LENGTH, WIDTH]] / ASIDE_M,
        kinds[:, None] == (Kind.VEHICLE, Kind.PEDESTRIAN, Kind.BICYCLE),
    ]
    return np.column_stack(columns).clip(-8, 8), agents.ids[near]


def _padded(rows: Floats, count: int) -> Any:
    """The first column is 1 in every row that holds something."""
    padded = np.zeros((count, 1 + rows.shape[1]), np.float32)
    padded[: len(rows), 0], padded[: len(rows), 1:] = 1, rows
    return padded
