"""The present as seen from one corridor: the car and the others in its Frenet frame."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drive_stack.inner.corridor import Corridor
from drive_stack.inner.senses import Present
from drive_stack.world.scene import HEADING, LENGTH, VX, VY, WIDTH, Kind
from drive_stack.world.side import Side
from planners.boxes import Bools, Floats, Ints
from planners.pace import STAGE_S, TIMES
from planners.vehicle import Vehicle

STILL_MPS = 0.4  # Below this, a tracked velocity is mostly noise.
ALIGNED = math.cos(math.radians(35))
DRIFT_NOISE_MPS = 0.2
DRIFT_S = 1.3  # Sideways motion dies away with this time constant.
BRAKING_LASTS_S = 1.5
ACCEL_NOISE_MPS2 = 0.3
HARD_BRAKING_MPS2 = 3.5  # Anyone braking harder is taken to be stopping.
FLOW_REACH_M = 9.0
JOIN_M, IN_LANE_M = 30.0, 1.3

_NAMES: dict[int, str] = {
    Kind.VEHICLE: "a vehicle",
    Kind.PEDESTRIAN: "a pedestrian",
    Kind.BICYCLE: "a cyclist",
}


class Others(NamedTuple):
    """Every agent, row for row. Sizes are those of its box's shadow on the corridor's axes."""

    s: Floats
    d: Floats
    along: Floats
    across: Floats
    half_length: Floats
    half_width: Floats
    facing: Floats  # The cosine of its heading relative to the lane.
    still: Bools
    flowing: Bools  # Standing, or going our way: it can be forecast along the lane.


class Flow(NamedTuple):
    """Agents that keep to the road nearby, with a column for each of `TIMES`."""

    rows: Ints
    s: Floats
    d: Floats
    speed: Floats
    half_length: Floats
    half_width: Floats


class View:
    def __init__(self, corridor: Corridor, present: Present, vehicle: Vehicle) -> None:
        self.corridor, self.present, self.vehicle = corridor, present, vehicle
        ego, reach = present.ego, vehicle.axle_to_centre_m
        points = np.array([(ego.x, ego.y), vehicle.centre(ego)])
        stations, offsets = corridor.path.project(points)
        self.s, self.d, self.centre_d = float(stations[0]), float(offsets[0]), float(offsets[1])
        lane_heading = float(np.interp(self.s, corridor.path.s, corridor.path.heading))
        self.angle = math.remainder(ego.heading - lane_heading, math.tau)
        self.centre_s, self.front_s = self.s + reach, self.s + vehicle.axle_to_front_m
        self.here = corridor.path.index(self.centre_s)
        self.speed = ego.speed

    @property
    def speed_limit(self) -> float:
        return float(self.corridor.limit[self.here])

    def edge(self, side: Side) -> float:
        """The distance from the car's centre to its lane's edge; negative once past it."""
        return float(self.corridor.half_width[side][self.here]) - side.sign * self.centre_d

    def name(self, row: int) -> str:
        return name_of(self.present.agents.kinds[row])

    @cached_property
    def others(self) -> Others:
        agents, path = self.present.agents, self.corridor.path
        states = agents.states
        s, d = path.project(states[:, :HEADING])
        heading = path.heading[path.indices(s)]
        cos, sin = np.cos(heading), np.sin(heading)
        still = (np.hypot(states[:, VX], states[:, VY]) < STILL_MPS) | (agents.kinds >= Kind.CONE)
        along = np.where(still, 0.0, states[:, VX] * cos + states[:, VY] * sin)
        across = np.where(still, 0.0, states[:, VY] * cos - states[:, VX] * sin)
        turn = states[:, HEADING] - heading
        facing, askew = np.cos(turn), np.abs(np.sin(turn))
        half_length = (states[:, LENGTH] * np.abs(facing) + states[:, WIDTH] * askew) / 2
        half_width = (states[:, WIDTH] * np.abs(facing) + states[:, LENGTH] * askew) / 2
        flowing = still | ((facing > ALIGNED) & (agents.kinds != Kind.PEDESTRIAN))
        return Others(s, d, along, across, half_length, half_width, facing, still, flowing)

    @cached_property
    def flow(self) -> Flow:
        return self._forecast(self.others.flowing)

    @cached_property
    def passers(self) -> Flow:
        """The flow, and those coming the other way: everyone whom the car may pass closely."""
        others = self.others
        oncoming = (
            (others.facing < -ALIGNED) & (np.abs(others.d) < FLOW_REACH_M / 2) & ~others.flowing
        )
        return self._forecast(others.flowing | oncoming) if oncoming.any() else self.flow

    def _forecast(self, chosen: Bools) -> Flow:
        others = self.others
        rows = np.flatnonzero(chosen & (np.abs(others.d) < FLOW_REACH_M))
        accel = np.where(others.still[rows], 0.0, self.present.accels[rows])
        way = np.where(others.flowing[rows], 1.0, -1.0)
        speed = way[:, None] * speeds_ahead(np.maximum(way * others.along[rows], 0.0), accel, TIMES)
        s = others.s[rows, None] + travelled(speed, STAGE_S)
        d = others.d[rows, None] + drift(others.across[rows], TIMES)
        # Those in a lane that joins ours follow it in.
        for stations, offsets in self.corridor.tributaries(
            self.s, self.s + JOIN_M + 3 * self.speed
        ):
            lane_d = np.interp(s, stations, offsets)
            on_it = (np.abs(d[:, 0] - lane_d[:, 0]) < IN_LANE_M) & (
                np.abs(lane_d[:, 0]) > IN_LANE_M
            )
            on_it &= way > 0
            d[on_it] = (d[:, :1] + lane_d - lane_d[:, :1])[on_it]
        sizes = others.half_length[rows, None], others.half_width[rows, None]
        return Flow(rows, s, d, speed, *sizes)


def name_of(kind: int) -> str:
    return _NAMES.get(kind, "an obstacle")


def speeds_ahead(speed: Floats, accel: Floats, times: Floats) -> Floats:
    """Speeds by agent and time. Braking is believed in full, and speeding up by half."""
    lasts_s = np.where(accel < -HARD_BRAKING_MPS2, np.inf, BRAKING_LASTS_S)
    believed = _beyond(accel, ACCEL_NOISE_MPS2) * np.where(accel > 0, 0.5, 1.0)
    gained = believed[:, None] * np.minimum(times, lasts_s[:, None])
    return np.asarray(np.maximum(speed[:, None] + gained, 0))


def travelled(speeds: Floats, step_s: float) -> Floats:
    """Distances by agent and time, from speeds at even times."""
    return np.asarray(step_s * (speeds.cumsum(axis=1) - (speeds + speeds[:, :1]) / 2))


def drift(across: Floats, times: Floats) -> Floats:
    """Sideways travel by agent and time."""
    believed = _beyond(across, DRIFT_NOISE_MPS)
    return np.asarray(believed[:, None] * DRIFT_S * (1 - np.exp(-times / DRIFT_S)))


def _beyond(values: Floats, noise: float) -> Floats:
    return values - np.minimum(np.maximum(values, -noise), noise)
