"""Fills the lanes around the ego with background traffic, each car with a driver of its own."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random

from drive_stack.datasets.synthetic.fleet import COMFORTABLE_MPS2, EGO, LONGEST_CAR_M, Driver, Mover
from drive_stack.datasets.synthetic.lane_changes import LAST_CHANCE_M
from drive_stack.datasets.synthetic.network import MAIN, ONCOMING, Network, Turning, Way
from drive_stack.datasets.synthetic.pace import Pace
from drive_stack.datasets.synthetic.spec import Traffic

BEHIND_M, AHEAD_M = 80.0, 150.0  # The least that is filled around the ego.
DRIFT = 0.25  # The share of its way by which the ego may leave its neighbours or drop back.
CROSS_STREET_SHARE = 0.5  # Of the density on the ego's road.
TURN_SHARE, CROSS_STREET_TURN_SHARE = 0.12, 0.3
TIME_GAP_S = (0.7, 2.5, 1.1)  # Least, most and commonest.
TYPICAL_CAR_M = 7.0  # Its length and its gap at a standstill.
TRUCK_LANES = 2
IN_LANE = 0.8  # Someone nearer to a lane than this share of its width is in the way.
BERTH_M, BERTH_S = 3.0, 0.7  # The room left around the ego and the actors.


def draw_driver(random: Random, *, truck: bool = False) -> Driver:
    return Driver(
        time_gap_s=random.uniform(1.5, 2.5) if truck else random.triangular(*TIME_GAP_S),
        standing_gap_m=random.uniform(1.5, 3.0),
        accel_mps2=random.uniform(0.6, 1.0) if truck else random.uniform(1.1, 2.2),
        haste=random.uniform(0.9, 1.0) if truck else random.uniform(0.95, 1.1),
        restlessness=random.uniform(0.01, 0.05),
        drift_rad_s=random.uniform(0.25, 0.8),
        drift_phase=random.uniform(0.0, math.tau),
        weave_m=random.uniform(0.0, 0.1 if truck else 0.25),
    )


class Population:
    def __init__(
        self, network: Network, traffic: Traffic, pace: Pace, duration_s: float, random: Random
    ) -> None:
        self._network, self._traffic, self._pace = network, traffic, pace
        self._duration_s, self._random = duration_s, random
        self._count = 0

    def around(self, cast: Sequence[Mover]) -> Iterator[Mover]:
        """The traffic that goes with the ego and the scripted road users."""
        for way in self._network.ways:
            for lane in range(1, way.lanes + 1):
                fixed = [
                    mover for mover in cast if mover.way is way and abs(mover.lane - lane) < IN_LANE
                ]
                for car in self._fill(way, lane, cast[EGO]):
                    if self._has_road(car) and all(self._is_clear(car, other) for other in fixed):
                        yield car._replace(turning=self._turning(car))

    def _fill(self, way: Way, lane: int, ego: Mover) -> Iterator[Mover]:
        """Works outwards from the ego in its own lane, so that its gaps are like anyone's."""
        density = self._traffic.density * (1.0 if way.id <= ONCOMING else CROSS_STREET_SHARE)
        if not density:
            return
        mean_speed = self._pace.mean.item(lane)
        spare_s = max((1000 / density - TYPICAL_CAR_M) / mean_speed - sum(TIME_GAP_S) / 3, 0.0)
        first_m, last_m = self._window(way, ego.s, mean_speed * self._duration_s)
        anchor = ego
        if way is not ego.way or round(ego.lane) != lane:
            anchor = self._draw(way, lane, first_m + self._random.random() * (last_m - first_m))
            yield anchor
        for direction, end_m in ((1, last_m), (-1, first_m)):
            car = anchor
            while (car := self._next(car, direction, spare_s)).s * direction < end_m * direction:
                yield car

    def _window(self, way: Way, ego_m: float, driven_m: float) -> tuple[float, float]:
        """The stations from which a car can come near the ego; negative before the map."""
        if way.id == MAIN:
            return ego_m - BEHIND_M - DRIFT * driven_m, ego_m + AHEAD_M + DRIFT * driven_m
        if way.id == ONCOMING:
            abreast_m = way.curve.length - ego_m
            return max(abreast_m - 2 * driven_m - BEHIND_M, -driven_m), abreast_m + BEHIND_M
        (passage,) = self._network.passages(way)
        return passage.entry_m - driven_m, passage.exit_m + BEHIND_M

    def _next(self, car: Mover, direction: int, spare_s: float) -> Mover:
        other = self._draw(car.way, round(car.lane), car.s)
        driver = (car if direction > 0 else other).driver
        time_gap_s = driver.time_gap_s + spare_s * self._random.expovariate(1.0)
        gap_m = driver.standing_gap_m + time_gap_s * self._speed(car)
        apart_m, way = gap_m + (car.length_m + other.length_m) / 2, car.way
        return other._replace(s=way.curve.advance(car.s, way.offset(car.lane), direction * apart_m))

    def _draw(self, way: Way, lane: int, s: float) -> Mover:
        random = self._random
        lane_ends = way.lane_end is not None and way.lane_end.lane == lane
        truck = lane <= TRUCK_LANES and not lane_ends and random.random() < self._truck_chance(way)
        if truck:
            size = (random.uniform(8.0, 17.0), min(2.5, way.lane_width_m - 0.4))
        else:
            size = (random.triangular(3.7, 5.8, 4.5), random.uniform(1.7, 2.05))
        self._count += 1
        driver = draw_driver(random, truck=truck)
        return Mover(f"traffic_{self._count}", way, s, lane, *size, driver=driver)

    def _truck_chance(self, way: Way) -> float:
        return self._traffic.trucks * way.lanes / min(way.lanes, TRUCK_LANES)

    def _turning(self, car: Mover) -> Turning | None:
        if car.length_m > LONGEST_CAR_M:
            return None
        for turning in self._network.turnings.values():
            passage = turning.source
            if passage.way is car.way and turning.lane == car.lane and passage.entry_m > car.s:
                share = CROSS_STREET_TURN_SHARE if passage.cross_street else TURN_SHARE
                if self._random.random() < share:
                    return turning
        return None

    def _has_road(self, car: Mover) -> bool:
        """Nobody starts inside a junction, or too near the end of a lane to leave it."""
        end = car.way.lane_end
        if end and end.lane == car.lane and car.s > end.position - 2 * LAST_CHANCE_M:
            return False
        return not any(
            passage.entry_m - car.length_m < car.s < passage.exit_m + car.length_m / 2
            for passage in self._network.passages(car.way)
        )

    def _is_clear(self, car: Mover, other: Mover) -> bool:
        if other.speed is None and round(other.lane) == car.lane:
            return True  # The ego going with the flow: the lane was spaced out from it.
        rear, front = (self._speed(mover) for mover in sorted([car, other], key=lambda m: m.s))
        braking_m = max(rear**2 - front**2, 0.0) / (2 * COMFORTABLE_MPS2)
        gap_m = abs(car.s - other.s) - (car.length_m + other.length_m) / 2
        return gap_m > min(BERTH_M + BERTH_S * rear + braking_m, AHEAD_M)

    def _speed(self, mover: Mover) -> float:
        if mover.speed is not None:
            return mover.speed
        return float(self._pace.at(round(mover.lane), mover.s, 0.0))
