"""When simulated drivers change lane: for a turn, at a lane's end, or now and then to get on."""

from __future__ import annotations

from random import Random

import numpy as np

from drive_stack.datasets.synthetic.fleet import (
    COMFORTABLE_MPS2,
    EGO,
    LONGEST_CAR_M,
    Fleet,
    Queue,
    following_accel,
    key,
    safe_speed,
    stopping_room,
)
from drive_stack.datasets.synthetic.network import MAIN, Network
from planners.boxes import Bools, Floats, Ints

CHANGE_S, SHORTEST_CHANGE_M = 4.5, 15.0
PREPARE_M = 250.0  # How far ahead a turn or a lane's end makes a driver move over.
LAST_CHANCE_M = 20.0  # For each lane still to cross, a driver waits this far short of it.
GAP_M, GAP_S = 1.5, 0.4  # The least that a driver moves into, at each end.
HELD_UP_MPS = 1.5
WHIM, IMPATIENCE = 0.006, 0.08  # Chances of trying at each look, on a free road and when held up.


def change_length_m(speed: Floats) -> Floats:
    return np.maximum(CHANGE_S * speed, SHORTEST_CHANGE_M)


class LaneChanges:
    def __init__(self, fleet: Fleet, network: Network, random: Random) -> None:
        self._fleet, self._network = fleet, network
        self._luck = np.random.default_rng(random.getrandbits(32))
        self._free_to_roam = ~fleet.scripted & (2 * fleet.half_length < LONGEST_CAR_M)
        self._free_to_roam[EGO] = False
        self._step = 1

    def look(self, queue: Queue, held_up: Bools) -> None:
        """Starts the changes that are wanted and safe."""
        fleet = self._fleet
        # One direction at a time, so that two cars never take the same gap from both sides.
        self._step = -self._step
        goal, deadline_m = self._goals()
        pressed = deadline_m - fleet.s < PREPARE_M
        needs = pressed & ~fleet.scripted & ((goal - fleet.bound_for) * self._step > 0)
        tempted = self._luck.random(fleet.count) < np.where(held_up, IMPATIENCE, WHIM)
        wishes = needs | (tempted & self._free_to_roam & ~pressed)
        cars = np.flatnonzero(wishes & ~fleet.changing_lane)
        if len(cars):
            cars = cars[self._fits(cars, queue)]
            for car, length_m in zip(
                cars.tolist(), change_length_m(fleet.speed[cars]), strict=True
            ):
                if self._is_allowed(car, length_m):
                    fleet.change_lane(car, fleet.bound_for[car] + self._step, length_m)

    def last_chances(self) -> Floats:
        """The station at which each driver in the wrong lane stops to wait for a gap."""
        goal, deadline_m = self._goals()
        to_cross = np.abs(goal - self._fleet.bound_for)
        return np.asarray(np.where(to_cross > 0, deadline_m - LAST_CHANCE_M * to_cross, np.inf))

    def _goals(self) -> tuple[Floats, Floats]:
        """The lane that each driver must be in, and by which station."""
        fleet, end = self._fleet, self._network.road.lane_end
        goal, deadline_m = fleet.bound_for.copy(), np.full(fleet.count, np.inf)
        if end:
            ending = (fleet.way == MAIN) & (fleet.bound_for == end.lane)
            goal[ending], deadline_m[ending] = 2 if end.lane == 1 else end.lane - 1, end.position
        if goal[EGO] == 0:
            goal[EGO], deadline_m[EGO] = 1, fleet.s[EGO] + PREPARE_M / 2
        for car, turning in fleet.turnings.items():
            goal[car], deadline_m[car] = turning.lane, turning.source.entry_m
        return goal, deadline_m

    def _fits(self, cars: Ints, queue: Queue) -> Bools:
        fleet = self._fleet
        keys = key(fleet.way[cars], fleet.bound_for[cars] + self._step, fleet.s[cars])
        place = np.searchsorted(queue.keys, keys)
        front, rear = place % len(queue.keys), place - 1
        followers = np.stack([cars, queue.cars[rear]])
        leaders = np.stack([queue.cars[front], cars])
        apart = np.abs(queue.keys[np.stack([front, rear])] - keys)
        gap = apart - fleet.half_length[followers] - fleet.half_length[leaders]
        speed, time_gap_s = fleet.speed[followers], fleet.time_gap_s[followers]
        room = stopping_room(gap, fleet.speed[leaders]) - fleet.standing_gap_m[followers]
        accel = following_accel(speed, safe_speed(room, time_gap_s), time_gap_s)
        return np.asarray(((gap > GAP_M + GAP_S * speed) & (accel > -COMFORTABLE_MPS2)).all(axis=0))

    def _is_allowed(self, car: int, length_m: float) -> bool:
        fleet, network = self._fleet, self._network
        way, start_m = network.ways[fleet.way[car]], fleet.s[car]
        lanes = (fleet.bound_for[car], fleet.bound_for[car] + self._step)
        closed = [(passage.entry_m, passage.exit_m) for passage in network.passages(way)]
        if way.id == MAIN:
            solid = (line for line in network.road.solid_lines if set(line.between) == set(lanes))
            closed += [(line.start, line.end or np.inf) for line in solid]
        if way.lane_end and way.lane_end.lane == lanes[1] and car not in fleet.turnings:
            closed.append((way.lane_end.position - PREPARE_M, np.inf))
        clear = all(start_m + length_m < begin or start_m > end for begin, end in closed)
        return clear and bool(1 <= lanes[1] <= way.lanes)
