"""Everyone who moves along the road, as arrays, and who follows whom."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drive_stack.datasets.synthetic.network import Network, Turning, Way
from drive_stack.world.scene import Kind
from planners.boxes import Bools, Floats, Ints

EGO = 0  # The ego's slot is the first mover.
COMFORTABLE_MPS2 = 2.0
SWEPT_M = 1.4  # Anything this near to a lane's centreline is in the way of its traffic.
LANE_SPAN_M = 1e6  # All lanes lie end to end on one number line, each in a span this long.
LANE_SLOTS = 64  # For each way, with room for actors far off the road.
MOUTH_M = 4.0
LONGEST_CAR_M = 7.0  # Anything longer keeps its lane and goes straight on.


class Driver(NamedTuple):
    time_gap_s: float = 1.5
    standing_gap_m: float = 2.0
    accel_mps2: float = 1.5
    haste: float = 1.0  # The speed wished for, as a share of the traffic's.
    restlessness: float = 0.0  # The share by which that speed drifts.
    drift_rad_s: float = 0.0
    drift_phase: float = 0.0
    weave_m: float = 0.0


class LaneChange(NamedTuple):
    frame: int
    lane: float
    length_m: float


@dataclass(frozen=True, eq=False)
class Script:
    speeds: Floats  # By frame.
    lane_changes: tuple[LaneChange, ...] = ()


class Mover(NamedTuple):
    """A road user at time 0, moved by its script if it has one and otherwise by its driver."""

    name: str
    way: Way
    s: float
    lane: float
    length_m: float
    width_m: float
    kind: Kind = Kind.VEHICLE
    speed: float | None = None  # None for whatever suits the traffic around it.
    driver: Driver = Driver()
    turning: Turning | None = None
    script: Script | None = None


class Queue(NamedTuple):
    """Every place taken in every lane, in order along the number line."""

    keys: Floats
    cars: Ints
    slots: Ints  # Each one's index among the flattened (2, cars) places.


class Fleet:
    """Until it is through, a turning car counts as on its first way, past the stop line."""

    def __init__(self, movers: Sequence[Mover], network: Network) -> None:
        self.movers = movers
        self.count = len(movers)
        self.way = np.array([mover.way.id for mover in movers])
        self.s = np.array([mover.s for mover in movers], dtype=float)
        self.lane = np.array([mover.lane for mover in movers], dtype=float)
        self.speed = np.array([mover.speed or 0.0 for mover in movers])
        self.half_length = np.array([mover.length_m / 2 for mover in movers])
        self.scripted = np.array([mover.script is not None for mover in movers])
        self.time_gap_s = np.array([mover.driver.time_gap_s for mover in movers])
        self.standing_gap_m = np.array([mover.driver.standing_gap_m for mover in movers])
        self.odometer = np.zeros(self.count)
        self.slope = np.zeros(self.count)  # Lanes crossed for each metre driven.
        self.bound_for = np.rint(self.lane)  # The lane that it is in, or is changing to.

        self.turnings = {car: mover.turning for car, mover in enumerate(movers) if mover.turning}
        self.turn_end_m = np.full(self.count, np.inf)
        self._joins_m = np.full(self.count, np.inf)
        self._joined_key = np.zeros(self.count)
        for car, turning in self.turnings.items():
            target = turning.target
            self.turn_end_m[car] = turning.end_m
            # Any sooner, and it would queue behind the cars that wait at the target's stop line.
            inside_m = target.exit_m - target.entry_m - MOUTH_M
            self._joins_m[car] = max(turning.source.entry_m, turning.end_m - inside_m)
            self._joined_key[car] = key(
                target.way.id, turning.target_lane, target.exit_m - turning.end_m
            )

        self._sweep = (
            np.array([m.width_m for m in movers]) / 2 + SWEPT_M
        ) / network.road.lane_width
        self._nowhere = -LANE_SPAN_M * (LANE_SLOTS + np.arange(self.count))
        self._change_from, self._change_by = self.lane.copy(), np.zeros(self.count)
        self._change_start_m, self._change_length_m = np.zeros(self.count), np.ones(self.count)

        ways = network.ways
        self._joints = np.concatenate([key(way.id, 0, way.curve.joints) for way in ways])
        self._curvatures = np.concatenate([[0.0], *(way.curve.curvatures[1:] for way in ways)])
        self._lane_zero_m = np.array([way.offset(0.0) for way in ways])
        self._lane_step_m = network.main.lane_step_m

    @property
    def changing_lane(self) -> Bools:
        unfinished = self.odometer < self._change_start_m + self._change_length_m
        return np.asarray(unfinished & (self._change_by != 0))

    def change_lane(self, car: int, lane: float, length_m: float) -> None:
        """Sideways motion goes by distance, so a car that stops half way does not slide."""
        self._change_from[car], self._change_by[car] = self.lane[car], lane - self.lane[car]
        self._change_start_m[car], self._change_length_m[car] = self.odometer[car], length_m
        self.bound_for[car] = round(lane)

    def move(self, distance_m: Floats) -> None:
        self.odometer = self.odometer + distance_m
        self.s = self.s + distance_m / self._metres_per_station()
        for car in np.flatnonzero(self.s >= self.turn_end_m).tolist():
            self._finish_turn(car)
        done = np.minimum((self.odometer - self._change_start_m) / self._change_length_m, 1.0)
        by_done = self._change_by * done
        self.lane = self._change_from + by_done * done * (3 - 2 * done)
        self.slope = 6 * by_done * (1 - done) / self._change_length_m

    def queue(self) -> Queue:
        """A car takes a second place while it straddles two lanes or turns into another way."""
        reach = np.minimum(self._sweep + self.half_length * np.abs(self.slope), 0.95)
        low = np.minimum(np.ceil(self.lane - reach), self.bound_for)
        high = np.maximum(np.floor(self.lane + reach), self.bound_for)
        first = key(self.way, low, self.s)
        second = np.where(high > low, first + (high - low) * LANE_SPAN_M, self._nowhere)
        second = np.where(self.s > self._joins_m, self._joined_key + self.s, second)
        keys = np.concatenate([first, second])
        slots = keys.argsort(kind="stable")
        return Queue(keys[slots], slots % self.count, slots)

    def safe_speed_in(self, queue: Queue) -> Floats:
        """Each car's safe speed behind its leaders."""
        half = self.half_length[queue.cars]
        gap, lead_speed = np.full(2 * self.count, np.inf), np.zeros(2 * self.count)
        apart_m = np.diff(queue.keys) * self._metres_per_station()[queue.cars[:-1]]
        gap[queue.slots[:-1]] = apart_m - half[1:] - half[:-1]
        lead_speed[queue.slots[:-1]] = self.speed[queue.cars[1:]]
        room = stopping_room(gap, lead_speed).reshape(2, -1).min(axis=0)
        return safe_speed(room - self.standing_gap_m, self.time_gap_s)

    def _metres_per_station(self) -> Floats:
        """Less than one on the inside of a bend."""
        piece = np.searchsorted(self._joints, key(self.way, 0, self.s), side="right")
        offset = self._lane_zero_m[self.way] + self.lane * self._lane_step_m
        return np.asarray(1 - self._curvatures[piece] * offset)

    def _finish_turn(self, car: int) -> None:
        turning = self.turnings.pop(car)
        self.way[car] = turning.target.way.id
        self.s[car] += turning.target.exit_m - turning.end_m
        self._change_from[car] += turning.target_lane - turning.lane
        self.bound_for[car] += turning.target_lane - turning.lane
        self.turn_end_m[car] = self._joins_m[car] = np.inf


def key(way: Ints | int, lane: Floats | int, s: Floats | float) -> Floats:
    return np.asarray((way * LANE_SLOTS + lane) * LANE_SPAN_M + s)


def stopping_room(gap_m: Floats, lead_speed: Floats) -> Floats:
    """How far away the leader would come to rest."""
    return gap_m + lead_speed**2 / (2 * COMFORTABLE_MPS2)


def safe_speed(room_m: Floats, time_gap_s: Floats) -> Floats:
    """Gipps's: the speed from which a driver who waits out the time gap still stops in the room."""
    lag = COMFORTABLE_MPS2 * time_gap_s
    return np.asarray(np.sqrt(lag**2 + 2 * COMFORTABLE_MPS2 * np.maximum(room_m, 0.0)) - lag)


def following_accel(speed: Floats, safe: Floats, time_gap_s: Floats) -> Floats:
    """Closing on the safe speed in half the time gap is just enough to keep a queue stable."""
    return 2 * (safe - speed) / time_gap_s
