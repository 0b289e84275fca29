"""The car-following simulation that turns a fleet at time 0 into a recording."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from drive_stack.datasets.synthetic.fleet import (
    COMFORTABLE_MPS2,
    EGO,
    Driver,
    Fleet,
    LaneChange,
    Mover,
    Queue,
    following_accel,
    safe_speed,
)
from drive_stack.datasets.synthetic.lane_changes import HELD_UP_MPS, LaneChanges, change_length_m
from drive_stack.datasets.synthetic.network import Network
from drive_stack.datasets.synthetic.pace import Pace
from drive_stack.datasets.synthetic.right_of_way import FIRM_MPS2, RightOfWay
from drive_stack.datasets.synthetic.walkers import Walker
from drive_stack.world.scenario import FRAME_S
from planners.boxes import Floats, Ints
from planners.vehicle import PACIFICA

REACT_FRAMES, DECIDE_FRAMES = 2, 6
EASE_S = 1.5  # How quickly a driver on a free road takes up the wished-for speed.
CORNERING_MPS2, BEFORE_TURN_MPS2 = 1.8, 1.0
SPARE_BRAKING_MPS2 = 0.5
SHORT_OF_LINE_M = 1.2
SETTLING_ROUNDS = 12


class Motion(NamedTuple):
    """The fleet's arrays of the same names, each with shape (frames, movers)."""

    way: Ints
    s: Floats
    lane: Floats
    slope: Floats
    speed: Floats
    odometer: Floats


class Flow:
    def __init__(
        self,
        network: Network,
        movers: Sequence[Mover],
        walkers: Sequence[Walker],
        colours: Sequence[Ints | None],
        pace: Pace,
        random: Random,
    ) -> None:
        self._walkers, self._pace = walkers, pace
        self._fleet = fleet = Fleet(movers, network)
        self._lane_changes = LaneChanges(fleet, network, random)
        self._junctions = [
            RightOfWay(passages, shown, fleet, len(network.ways))
            for passages, shown in zip(network.junctions, colours, strict=True)
        ]
        self._drivers = Driver(*np.array([mover.driver for mover in movers]).T)
        self._hold_m = np.full(fleet.count, np.inf)
        self._held_up = np.zeros(fleet.count, dtype=bool)

        self._turn_entry_m, self._turn_speed = np.zeros(fleet.count), np.zeros(fleet.count)
        for car, turning in fleet.turnings.items():
            self._turn_entry_m[car] = turning.source.entry_m
            self._turn_speed[car] = np.sqrt(CORNERING_MPS2 / np.abs(turning.curve.curvatures).max())

    def run(self, frames: int) -> Motion:
        fleet = self._fleet
        scripts = {car: mover.script for car, mover in enumerate(fleet.movers) if mover.script}
        scripted = np.flatnonzero(fleet.scripted)
        speeds = np.array([script.speeds for script in scripts.values()]).reshape(-1, frames + 1)
        changes: dict[int, list[tuple[int, LaneChange]]] = defaultdict(list)
        for car, script in scripts.items():
            for change in script.lane_changes:
                changes[change.frame].append((car, change))

        self._settle()
        history = []
        for frame in range(frames):
            history.append(
                (fleet.way.copy(), fleet.s, fleet.lane, fleet.slope, fleet.speed, fleet.odometer)
            )
            for car, change in changes[frame]:
                fleet.change_lane(car, change.lane, change.length_m)
            if frame % REACT_FRAMES == 0:
                queue = fleet.queue()
                if frame % DECIDE_FRAMES == 0:
                    self._lane_changes.look(queue, self._held_up)
                    self._give_way(frame)
                gain = self._accel(queue, frame) * FRAME_S
            speed = np.maximum(fleet.speed + gain, 0.0)
            speed[scripted] = speeds[:, frame + 1]
            fleet.move((fleet.speed + speed) * (FRAME_S / 2))
            fleet.speed = speed
        return Motion(*map(np.array, zip(*history, strict=True)))

    def _settle(self) -> None:
        """Gives those with no set speed one that is safe where they stand."""
        fleet = self._fleet
        free = np.array([mover.speed is None for mover in fleet.movers])
        fleet.speed = np.where(free, self._wished_speed(0.0), fleet.speed)
        self._give_way(0)
        queue = fleet.queue()
        before_hold = safe_speed(self._room_to_hold(), fleet.time_gap_s)
        for _ in range(SETTLING_ROUNDS):
            safe = np.minimum(fleet.safe_speed_in(queue), before_hold)
            fleet.speed = np.where(free, np.minimum(fleet.speed, safe), fleet.speed)
        if fleet.bound_for[EGO]:
            fleet.change_lane(EGO, fleet.bound_for[EGO], change_length_m(fleet.speed)[EGO])

    def _give_way(self, frame: int) -> None:
        self._hold_m = self._lane_changes.last_chances()
        for junction in self._junctions:
            junction.hold(frame, self._hold_m)
        for walker in self._walkers:
            walker.hold(self._fleet, frame * FRAME_S, self._hold_m)

    def _accel(self, queue: Queue, frame: int) -> Floats:
        fleet = self._fleet
        wished, safe = self._wished_speed(frame * FRAME_S), fleet.safe_speed_in(queue)
        self._held_up = safe < wished - HELD_UP_MPS
        free = np.maximum((wished - fleet.speed) / EASE_S, -COMFORTABLE_MPS2)
        following = following_accel(fleet.speed, safe, fleet.time_gap_s)
        accel = np.minimum(np.minimum(free, following), self._holding_accel())
        return np.asarray(accel.clip(-PACIFICA.max_brake_mps2, self._drivers.accel_mps2))

    def _holding_accel(self) -> Floats:
        """As behind a standing car if there is time, and otherwise just hard enough."""
        fleet, room_m = self._fleet, self._room_to_hold()
        accel = following_accel(fleet.speed, safe_speed(room_m, fleet.time_gap_s), fleet.time_gap_s)
        needed = np.minimum(fleet.speed**2 / (2 * room_m), FIRM_MPS2 + SPARE_BRAKING_MPS2)
        gentle = np.maximum(accel, -needed - SPARE_BRAKING_MPS2)
        return np.asarray(np.where(needed > COMFORTABLE_MPS2, -needed, gentle))

    def _room_to_hold(self) -> Floats:
        fleet = self._fleet
        room_m: Floats = self._hold_m - fleet.s - fleet.half_length - SHORT_OF_LINE_M
        return np.maximum(room_m, 1e-6)

    def _wished_speed(self, time_s: float) -> Floats:
        fleet, drivers = self._fleet, self._drivers
        drift = drivers.restlessness * np.sin(drivers.drift_rad_s * time_s + drivers.drift_phase)
        pace = self._pace.at(
            np.where(fleet.scripted, 0, fleet.bound_for).astype(np.int64), fleet.s, time_s
        )
        wished: Floats = pace * (drivers.haste + drift)
        if not fleet.turnings:
            return wished
        before_m = np.maximum(self._turn_entry_m - fleet.s - EASE_S * fleet.speed, 0.0)
        turning = np.sqrt(self._turn_speed**2 + 2 * BEFORE_TURN_MPS2 * before_m)
        return np.where(np.isfinite(fleet.turn_end_m), np.minimum(wished, turning), wished)
