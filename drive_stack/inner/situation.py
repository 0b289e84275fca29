"""The scene as a script and a scheduler see it: the nearest cars by lane, and a few facts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from drive_stack.world.side import Side
from schedulingdsl import Flag, Quantity, Role

_ROLES = {
    Role.FRONT: (0, True),
    Role.REAR: (0, False),
    Role.LEFT_FRONT: (1, True),
    Role.LEFT_REAR: (1, False),
    Role.RIGHT_FRONT: (-1, True),
    Role.RIGHT_REAR: (-1, False),
}


class Car(NamedTuple):
    id: int
    lane: int  # 1 is the next lane on the left, 0 the ego's own, -1 the next on the right.
    ahead_m: float  # Centre to centre along the lane; negative behind.
    gap_m: float  # Bumper to bumper; 0 alongside.
    speed: float


@dataclass(frozen=True)
class Situation:
    speed: float = 0.0
    speed_limit: float = 0.0  # The posted one, or what stands in for it.
    cars: tuple[Car, ...] = ()  # Up to three ahead and three behind in each lane, nearest first.
    flags: frozenset[Flag] = frozenset()
    kerb: Side = Side.RIGHT  # The side on which traffic drives.

    def car(self, role: Role) -> Car | None:
        """A car alongside fills both the front and the rear role of its lane."""
        lane, front = _ROLES[role]
        for car in self.cars:
            if car.lane == lane and ((car.ahead_m > 0) == front or (lane and car.gap_m == 0)):
                return car
        return None

    def has_lane(self, side: Side) -> bool:
        return self.holds(Flag.LEFT_LANE if side is Side.LEFT else Flag.RIGHT_LANE)

    def holds(self, flag: Flag) -> bool:
        return flag in self.flags

    def measure(self, quantity: Quantity, role: Role) -> float:
        if role is Role.EGO:
            return self.speed
        car = self.car(role)
        if car is None:
            return math.nan if quantity is Quantity.SPEED else math.inf
        if quantity is Quantity.SPEED:
            return car.speed
        if quantity is Quantity.GAP:
            return car.gap_m
        _, front = _ROLES[role]
        follower, leader = (self.speed, car.speed) if front else (car.speed, self.speed)
        rate = follower - leader if quantity is Quantity.TTC else follower
        return car.gap_m / rate if rate > 0 else math.inf
