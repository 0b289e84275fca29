"""A quick sketch of how fast to go, which the MPC takes as its reference and first guess."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from planners.boxes import Bools, Floats

STAGES = 20
STAGE_S = 0.2
TIMES: Floats = np.linspace(0.0, STAGES * STAGE_S, STAGES + 1)

SPEED_GAIN = 1.1  # 1/s
APPROACH_MPS2 = 1.5  # How hard to brake for something seen in good time.
OPENING_MPS = 1.5  # How much slower than a lead to drive while the gap is too short.
GAP_GAIN = 0.45  # 1/s: how quickly the last metres of a gap are closed.
OPENING_MPS2 = 0.6
BRISK, URGENT = 3.0, 5.5  # Values of `Lead.haste`.
HEED_M = 8.0  # With this much to spare, half of a lead's acceleration is copied.
CAP_PREVIEW_S = 0.9
ARRIVED_M = 0.2
HARDEST_MPS2 = 7.0


@dataclass(frozen=True)
class Mode:
    """All that tells Cruise, Accelerate, Decelerate and Stop apart along the road."""

    speed: float
    accel: float
    decel: float


@dataclass(frozen=True, eq=False)
class Lead:
    """Something to stay behind. Each array has one value for each of `TIMES`."""

    cause: str
    limit: Floats  # The station at which the car would touch it.
    speed: Floats
    blocks: Bools  # When it is in the way. It is respected up to the last such time.
    standoff_m: float
    headway_s: float = 0.0
    haste: float = 1.0  # Multiplies the rates at which the gap is closed or opened.
    firm: bool = True  # False for a car alongside: drop back from it, but not at any price.
    exact: bool = False  # A place to stop at, with steady braking all the way.

    @classmethod
    def line(cls, cause: str, station: float) -> Lead:
        """A place to stop at."""
        always = np.ones(len(TIMES), dtype=bool)
        limit = np.full(len(TIMES), station + 0.6)
        return cls(cause, limit, np.zeros(len(TIMES)), always, standoff_m=0.6, exact=True)


class Pace(NamedTuple):
    s: Floats
    speed: Floats
    accel: Floats
    binding: str  # The cause of the lead that sets the pace now, if one does.


def sketch(
    s: float, speed: float, mode: Mode, cap: Callable[[float], float], leads: Sequence[Lead]
) -> Pace:
    """Rolls out the most cautious of three laws: the mode's speed, the road's `cap`, each lead."""
    followers = [_Follower(lead) for lead in leads]
    rows, binding = [], ""
    # Aiming below zero ends a stop in finite time.
    target = mode.speed if mode.speed > 0 else -1.0
    for stage in range(STAGES + 1):
        accel = min(max(SPEED_GAIN * (target - speed), -mode.decel), mode.accel)
        preview = max(speed, 1.0) * CAP_PREVIEW_S
        allowed = min(cap(s), cap(s + preview))
        accel = min(accel, max((allowed**2 - speed**2) / (2 * preview), -2 * APPROACH_MPS2))
        for follower in followers:
            if stage <= follower.last and (wanted := follower.accel(stage, s, speed)) < accel:
                accel = wanted
                binding = follower.lead.cause if stage == 0 else binding
        accel = max(accel, -HARDEST_MPS2, -speed / STAGE_S)
        rows.append((s, speed, accel))
        s += (speed + accel * STAGE_S / 2) * STAGE_S
        speed = max(speed + accel * STAGE_S, 0.0)
    stations, speeds, accels = np.array(rows).T
    return Pace(stations, speeds, accels, binding)


class _Follower:
    """The following law for one lead, on plain floats because it runs stage by stage."""

    def __init__(self, lead: Lead) -> None:
        self.lead = lead
        self._limit: list[float] = lead.limit.tolist()
        self._speed: list[float] = lead.speed.tolist()
        self._blocks: list[bool] = lead.blocks.tolist()
        self.last = STAGES - self._blocks[::-1].index(True)

    def accel(self, stage: int, s: float, speed: float) -> float:
        lead, lead_speed = self.lead, self._speed[stage]
        lead_accel = (self._speed[min(stage + 1, STAGES)] - lead_speed) / STAGE_S
        gap, closing = self._limit[stage] - s, speed - lead_speed
        spare = gap - lead.standoff_m - lead.headway_s * lead_speed
        if lead.exact:
            return _stop_within(spare, speed, gap)
        haste = max(lead.haste, BRISK - lead_speed)  # A gap to a standing car is closed crisply.
        if spare > 0:
            # Close in along a curve of steady braking that flattens into an exponential.
            knee = APPROACH_MPS2 / (GAP_GAIN * haste)
            root = math.sqrt(2 * APPROACH_MPS2 * spare + knee**2)
            allowed, slope = root - knee, APPROACH_MPS2 / root
        else:
            allowed, slope = haste * max(GAP_GAIN * spare, -OPENING_MPS), 0.0
        heed = 1 / (1 + max(spare, 0.0) / HEED_M)
        accel = SPEED_GAIN * (allowed - closing) - slope * closing + 0.7 * lead_accel * heed

        # Brake as hard as it takes to keep clear, but not much harder.
        needed = 0.0
        if lead.firm and self._blocks[stage]:
            room = gap - min(lead.standoff_m, 0.5 * gap) - 0.2 * max(closing, 0.0)
            needed = -self._braking_to_clear(stage, speed, max(room, 0.1))
            if needed < -APPROACH_MPS2:
                accel = min(accel, needed)
        opening = OPENING_MPS2 * lead.haste
        gentlest = max(min(opening + 0.45 * closing, APPROACH_MPS2), opening)
        return max(accel, 1.1 * needed - gentlest)

    def _braking_to_clear(self, stage: int, speed: float, room: float) -> float:
        """The least steady braking that uses no more than `room`, now or as the lead slows."""
        lead_speed, final = self._speed[stage], min(self._speed[STAGES], self._speed[stage])
        braking = max(speed - lead_speed, 0.0) ** 2 / (2 * room)
        if final < lead_speed and speed > final:
            lead_gain = (
                self._limit[STAGES] - self._limit[stage] - final * (STAGES - stage) * STAGE_S
            )
            braking = max(braking, (speed - final) ** 2 / (2 * (room + max(lead_gain, 0.0))))
        return braking


def _stop_within(spare_m: float, speed: float, most_m: float) -> float:
    allowed = math.sqrt(2 * APPROACH_MPS2 * max(spare_m - ARRIVED_M, 0.0))
    if speed < allowed:
        return SPEED_GAIN * (allowed - speed) - APPROACH_MPS2 * speed / allowed
    # The last moments may use up the standoff, rather than end in a jolt.
    room = max(spare_m, min(most_m, speed * STAGE_S * 2), 0.05)
    return -max(speed**2 / (2 * room), APPROACH_MPS2 * (spare_m < ARRIVED_M))
