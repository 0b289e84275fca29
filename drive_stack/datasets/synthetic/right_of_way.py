"""Decides who may enter a junction, and who must wait at the line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drive_stack.datasets.synthetic.fleet import COMFORTABLE_MPS2, Fleet
from drive_stack.datasets.synthetic.network import Passage
from drive_stack.world.lane import Sign
from drive_stack.world.scene import Light
from planners.boxes import Floats, Ints

FIRM_MPS2 = 3.0  # A driver who would have to brake harder than this carries on.
NOTICE_M, NOTICE_S = 12.0, 3.0  # Drivers look at the junction this long before they must brake.
CLEAR_M = 3.0  # A tail that reaches no further back into the junction is out of the way.
STOPPED_MPS, AT_LINE_M = 0.3, 5.0


class _Movement(NamedTuple):
    passage: Passage
    across: bool  # It turns across the oncoming lanes.

    def conflicts(self, other: _Movement) -> bool:
        if self.passage is other.passage:
            return False
        return (
            self.across or other.across or self.passage.cross_street != other.passage.cross_street
        )


@dataclass
class _Claim:
    car: int
    lane: tuple[int, float]
    distance_m: float
    movement: _Movement
    rank: int  # The lowest goes first.


class RightOfWay:
    """Lets cars in by rank, then by distance, if their paths cross none already taken."""

    def __init__(
        self, passages: Sequence[Passage], colours: Ints | None, fleet: Fleet, ways: int
    ) -> None:
        self._passages = {passage.way.id: passage for passage in passages}
        self._colours, self._fleet = colours, fleet
        self._entry_m, self._exit_m = np.full(ways, np.inf), np.full(ways, -np.inf)
        for way, passage in self._passages.items():
            self._entry_m[way], self._exit_m[way] = passage.entry_m, passage.exit_m
        self._admitted = {car for car, mover in enumerate(fleet.movers) if mover.speed}
        self._has_stopped: set[int] = set()

    def hold(self, frame: int, hold_m: Floats) -> None:
        """Lowers `hold_m` to the stop line for those who must wait."""
        admitted, claims = self._survey()
        taken, blocked = set(admitted.values()), set()
        for claim in sorted(claims, key=lambda claim: (claim.rank, claim.distance_m)):
            free = claim.lane not in blocked and not any(map(claim.movement.conflicts, taken))
            if free and self._may_go(claim, frame):
                admitted[claim.car] = claim.movement
                taken.add(claim.movement)
            else:
                blocked.add(claim.lane)
                hold_m[claim.car] = min(hold_m[claim.car], claim.movement.passage.entry_m)
        self._admitted = set(admitted)

    def _survey(self) -> tuple[dict[int, _Movement], list[_Claim]]:
        """Those who are past stopping, and the claims of the others."""
        fleet = self._fleet
        distance = self._entry_m[fleet.way] - fleet.s - fleet.half_length
        notice = NOTICE_M + fleet.speed * (NOTICE_S + fleet.speed / (2 * COMFORTABLE_MPS2))
        inside = fleet.s - fleet.half_length < self._exit_m[fleet.way] - CLEAR_M
        turns = {
            car: turning.turn
            for car, turning in fleet.turnings.items()
            if turning.source is self._passages.get(turning.source.way.id)
        }
        inside[list(turns)] = True
        near = np.flatnonzero(inside & (distance < notice))

        committed, claims, lane_ranks = {}, [], dict[tuple[int, float], int]()
        for car in near[distance[near].argsort()].tolist():
            distance_m, speed = distance.item(car), fleet.speed.item(car)
            passage = self._passages[fleet.way.item(car)]
            movement = _Movement(passage, car in turns and turns[car].value != passage.way.kerb)
            too_fast = car in self._admitted and speed**2 > 2 * FIRM_MPS2 * distance_m
            if distance_m < 0 or too_fast or (fleet.scripted[car] and speed):
                committed[car] = movement
            elif not fleet.scripted[car]:
                if speed < STOPPED_MPS and distance_m < AT_LINE_M:
                    self._has_stopped.add(car)
                # Nobody outranks the car in front: a claim that cannot be used would block others.
                lane = (passage.way.id, fleet.bound_for.item(car))
                lane_ranks[lane] = max(_rank(movement), lane_ranks.get(lane, 0))
                claims.append(_Claim(car, lane, distance_m, movement, lane_ranks[lane]))
        return committed, claims

    def _may_go(self, claim: _Claim, frame: int) -> bool:
        passage = claim.movement.passage
        if self._colours is not None:
            colour = self._colours.item(int(passage.cross_street), frame)
            return colour in (Light.GREEN, Light.UNKNOWN)
        return passage.sign is not Sign.STOP or claim.car in self._has_stopped


def _rank(movement: _Movement) -> int:
    passage = movement.passage
    minor = passage.cross_street if passage.sign is Sign.LIGHT else passage.sign is not Sign.NONE
    return 2 * minor + movement.across
