"""How fast the traffic wants to go, by lane, place and time."""

from __future__ import annotations

import math
from random import Random

import numpy as np

from drive_stack.datasets.synthetic.amounts import MAX_LANES
from drive_stack.datasets.synthetic.spec import Traffic
from planners.boxes import Floats, Ints

WAVE_MPS = 5.0  # Congestion travels back up the road at about this speed.
SHORTEST_WAVE_M = 150.0
OVERSWING = 1.15  # So that the deepest waves stand still for a while.
LANE_LAG_RAD = 1.2


class Pace:
    """A wave of slow and fast stretches, a little out of step from one lane to the next."""

    def __init__(self, traffic: Traffic, speed: float, random: Random) -> None:
        self.mean = speed + traffic.lane_step * np.maximum(np.arange(MAX_LANES + 1) - 1, 0)
        self._swing = OVERSWING * traffic.waves
        steepest_mps2 = random.uniform(0.8, 1.6)
        wave_m = math.tau * self._swing * speed * (speed + WAVE_MPS) / steepest_mps2
        self._rad_per_m = math.tau / max(wave_m, SHORTEST_WAVE_M)
        lags = [random.uniform(-LANE_LAG_RAD, LANE_LAG_RAD) for _ in self.mean]
        self._phase = random.uniform(0, math.tau) + np.cumsum(lags)

    def at(self, lane: Ints | int, s: Floats | float, time_s: float) -> Floats:
        wave = np.sin((s + WAVE_MPS * time_s) * self._rad_per_m + self._phase[lane])
        return np.asarray(self.mean[lane] * np.maximum(1 + self._swing * wave, 0.0))
