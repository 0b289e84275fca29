"""Follows agents from tick to tick, to know how they brake and to bridge a tracker's dropouts."""

from __future__ import annotations

import logging

import numpy as np

from drive_stack.world.scene import HEADING, VX, VY, Agents
from planners.boxes import Floats
from planners.vehicle import VehicleState

RANGE_M, RANGE_S = 120.0, 10.0  # The second is at the faster of the ego and the other.
MAX_AGENTS = 500  # The nearest are kept.
ACCEL_FILTER_S = 0.5
REMEMBER_S = 1.0


class TrackMemory:
    """Both methods return the agents, in order of id, and each one's rate of change of speed."""

    def __init__(self) -> None:
        self._agents = Agents()
        self._accels: Floats = np.zeros(0)
        self._unseen_s: Floats = np.zeros(0)
        self._crowd_reported = False

    def coast(self, dt: float) -> tuple[Agents, Floats]:
        """Moves everyone on, for a tick with no news."""
        states = self._agents.states.copy()
        states[:, :HEADING] += dt * states[:, VX:]
        self._agents = Agents(self._agents.ids, self._agents.kinds, states)
        return self._agents, self._accels

    def update(self, seen: Agents, ego: VehicleState, dt: float) -> tuple[Agents, Floats]:
        known, _ = self.coast(dt)
        accels, unseen_s = np.zeros(len(seen)), np.zeros(len(seen))
        if len(known):
            rows = np.minimum(known.ids.searchsorted(seen.ids), len(known) - 1)
            same, was = known.ids[rows] == seen.ids, self._accels[rows]
            raw = (_speeds(seen) - _speeds(known)[rows]) / (dt + self._unseen_s[rows])
            accels = same * (was + (np.clip(raw, -10.0, 5.0) - was) * dt / (dt + ACCEL_FILTER_S))
            lost = self._unseen_s < REMEMBER_S
            lost[rows[same]] = False
            if lost.any():
                seen = _join(seen, known.take(lost))
                accels = np.append(accels, self._accels[lost])
                unseen_s = np.append(unseen_s, self._unseen_s[lost] + dt)

        distance = np.hypot(seen.states[:, 0] - ego.x, seen.states[:, 1] - ego.y)
        kept = np.flatnonzero(
            distance < np.maximum(RANGE_S * _speeds(seen), max(RANGE_M, RANGE_S * ego.speed))
        )
        if len(kept) > MAX_AGENTS:
            self._report_crowd(len(kept))
            kept = kept[np.argpartition(distance[kept], MAX_AGENTS)[:MAX_AGENTS]]
        kept = kept[np.argsort(seen.ids[kept])]
        self._agents, self._accels, self._unseen_s = seen.take(kept), accels[kept], unseen_s[kept]
        return self._agents, self._accels

    def _report_crowd(self, count: int) -> None:
        if not self._crowd_reported:
            message = "%d agents are in range; only the nearest %d are kept"
            logging.getLogger(__name__).warning(message, count, MAX_AGENTS)
        self._crowd_reported = True


def _speeds(agents: Agents) -> Floats:
    return np.hypot(agents.states[:, VX], agents.states[:, VY])


def _join(a: Agents, b: Agents) -> Agents:
    return Agents(
        np.append(a.ids, b.ids), np.append(a.kinds, b.kinds), np.vstack([a.states, b.states])
    )
