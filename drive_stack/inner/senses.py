"""Makes a usable present out of whatever arrives: late, repeated, out of order or not a number."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from drive_stack.world.scene import HEADING, VX, VY, Agents, Light, Observation
from planners.boxes import Floats
from planners.vehicle import Control, Vehicle, VehicleState

STALE_S = 0.5  # Coasting on the last good input is trusted for this long.
LONGEST_TICK_S = 1.0  # A longer step is a jump of the clock, not time that passed.
RESET_AFTER = 3  # This many rising times in the past mean that the clock was set back.
FASTEST_MPS = 100.0
FURTHEST_M = 1e8
RANGE_M, RANGE_S = 100.0, 7.0
MAX_AGENTS = 200  # The nearest are kept.
ACCEL_FILTER_S = 0.5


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
            agents, clock_s = _coast(before.agents, dt), before.clock_s + dt
            self._present = replace(before, clock_s=clock_s, dt=dt, ego=ego, agents=agents)
        elif not trouble:
            agents, trouble = _mend(observation.agents, before, dt)
            ego = observation.ego._replace(speed=max(observation.ego.speed, 0.0))
            agents = _nearest(agents, ego)
            clock_s = before.clock_s + dt if before else 0.0
            accels = _accels(agents, before, dt)
            self._present = Present(clock_s, dt, ego, agents, accels, observation.lights)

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


def _coast(agents: Agents, dt: float) -> Agents:
    states = agents.states.copy()
    states[:, :HEADING] += dt * states[:, VX:]
    return Agents(agents.ids, agents.kinds, states)


def _mend(agents: Agents, before: Present | None, dt: float) -> tuple[Agents, str]:
    """An invalid track is replaced by its last good state, moved on."""
    valid = (np.abs(agents.states) < FURTHEST_M).all(axis=1)
    if valid.all():
        return agents, ""
    good = agents.take(valid)
    known = _coast(before.agents, dt) if before else Agents()
    known = known.take(np.isin(known.ids, agents.ids[~valid]))
    ids, kinds = np.append(good.ids, known.ids), np.append(good.kinds, known.kinds)
    return Agents(ids, kinds, np.vstack([good.states, known.states])), "a tracked object is invalid"


def _nearest(agents: Agents, ego: VehicleState) -> Agents:
    """Those in range, in order of id."""
    distance = np.hypot(agents.states[:, 0] - ego.x, agents.states[:, 1] - ego.y)
    rows = np.flatnonzero(distance < max(RANGE_M, RANGE_S * ego.speed))
    if len(rows) > MAX_AGENTS:
        rows = rows[np.argpartition(distance[rows], MAX_AGENTS)[:MAX_AGENTS]]
    return agents.take(rows[np.argsort(agents.ids[rows])])


def _accels(agents: Agents, before: Present | None, dt: float) -> Floats:
    if not before or not len(before.agents):
        return np.zeros(len(agents))
    known, states = before.agents, agents.states
    rows = np.minimum(known.ids.searchsorted(agents.ids), len(known) - 1)
    was = np.hypot(known.states[rows, VX], known.states[rows, VY])
    raw = np.clip((np.hypot(states[:, VX], states[:, VY]) - was) / dt, -10.0, 5.0)
    filtered = before.accels[rows] + (raw - before.accels[rows]) * dt / (dt + ACCEL_FILTER_S)
    return np.where(known.ids[rows] == agents.ids, filtered, 0.0)
