"""The present moment, which is all that the two loops ever see."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from planners.boxes import Bools, Floats, Ints
from planners.vehicle import VehicleState

X, Y, HEADING, LENGTH, WIDTH, VX, VY = range(7)
"""Columns of an agent's state: the box about its centre, then its velocity in the map frame."""
COLUMNS = 7
BOX = slice(X, VX)


class Kind(IntEnum):
    """Those from CONE on never move."""

    VEHICLE = 0
    PEDESTRIAN = 1
    BICYCLE = 2
    CONE = 3
    BARRIER = 4
    SIGN = 5
    OBJECT = 6


class Light(IntEnum):
    UNKNOWN = 0
    GREEN = 1
    AMBER = 2
    RED = 3


@dataclass(frozen=True, eq=False)
class Agents:
    """Tracked objects, one to a row. An id stays with its object from one moment to the next."""

    ids: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    kinds: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    states: Floats = field(default_factory=lambda: np.zeros((0, COLUMNS)))

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Ints | Bools) -> Agents:
        return Agents(self.ids[rows], self.kinds[rows], self.states[rows])


@dataclass(frozen=True, eq=False)
class Observation:
    time_s: float
    ego: VehicleState
    agents: Agents = field(default_factory=Agents)
    lights: Mapping[str, Light] = field(default_factory=dict)  # By the id of the lane they guard.
