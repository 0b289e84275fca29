"""Makes a usable present out of whatever arrives: late, repeated, out of order or not a number."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from drive_stack.inner.memory import TrackMemory
from drive_stack.world.scene import Agents, Light, Observation
from planners.boxes import Floats
from planners.vehicle import Control, Vehicle, VehicleState

STALE_S = 0.5  # Coasting on the last good input is trusted for this long.
LONGEST_TICK_S = 1.0  # A longer step is a jump of the clock, not time that passed.
RESET_AFTER = 3  # This many rising times in the past mean that the clock was set back.
FASTEST_MPS = 100.0
FURTHEST_M = 1e8


@dataclass(frozen=True, eq=False)
class Present:
    clock_s: float  # The loop's own, which never jumps, so that no timer stalls.
    dt: float
    ego: VehicleState
    agents: Agents
    accels: Floats  # Each agent's rate of change of speed.
    lights: Mapping[str, Light]


class Senses:
    def __init__(self, vehicle: Vehicle, period_s: float) -> None:
        self.fault = ""  # Why the input cannot be trusted, once coasting has gone on too long.
        self._vehicle, self._period_s = vehicle, period_s
        self._tracks = TrackMemory()
        self._present: Present | None = None
        self._now_s = self._newest_s = self._suspect_s = -math.inf
        self._suspects = 0
        self._doubt_s = 0.0

    def update(self, observation: Observation, now_s: float, last: Control) -> Present | None:
        """None until a first usable observation has come."""
        dt = now_s - self._now_s
        dt = dt if 0 < dt <= LONGEST_TICK_S else self._period_s
        self._now_s = now_s
        trouble = self._late(observation.time_s, now_s)
        if not trouble and not _plausible(observation.ego):
            trouble = "the car's own position is invalid"

        before = self._present
        if trouble and before:
            ego = self._vehicle.advance(before.ego, last, dt)
            self._present = Present(
                before.clock_s + dt, dt, ego, *self._tracks.coast(dt), before.lights
            )
        elif not trouble:
            valid = np.asarray((np.abs(observation.agents.states) < FURTHEST_M).all(axis=1))
            trouble = "" if valid.all() else "a tracked object is invalid"
            ego = observation.ego._replace(speed=max(observation.ego.speed, 0.0))
            tracks = self._tracks.update(observation.agents.take(valid), ego, dt)
            clock_s = before.clock_s + dt if before else 0.0
            self._present = Present(clock_s, dt, ego, *tracks, observation.lights)

        self._doubt_s = min(max(self._doubt_s + (dt if trouble else -dt), 0.0), 2 * STALE_S)
        if trouble and (self._doubt_s > STALE_S or not self._present):
            self.fault = self.fault or trouble
        elif self._doubt_s == 0:
            self.fault = ""
        return self._present

    def _late(self, time_s: float, now_s: float) -> str:
        if not now_s - time_s <= STALE_S:
            return "the scene has stopped arriving"
        if time_s <= self._newest_s:
            self._suspects = self._suspects + 1 if time_s > self._suspect_s else 1
            self._suspect_s = time_s
            if self._suspects < RESET_AFTER:
                repeated = time_s == self._newest_s
                return "the scene has stopped arriving" if repeated else "the scene is out of order"
        self._newest_s, self._suspects = time_s, 0
        return ""


def _plausible(ego: VehicleState) -> bool:
    finite = math.isfinite(sum(ego)) and max(abs(ego.x), abs(ego.y)) < FURTHEST_M
    return finite and max(abs(ego.speed), abs(ego.accel)) < FASTEST_MPS and abs(ego.steer) < 1.5
