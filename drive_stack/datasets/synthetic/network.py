"""Lays a road out as one-way carriageways, and the turns between them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from drive_stack.datasets.synthetic.curve import Curve, quarter_turn
from drive_stack.datasets.synthetic.spec import Control, Junction, Kerbside, LaneEnd, Road
from drive_stack.world.lane import Sign
from drive_stack.world.side import Side, Turn
from planners.boxes import Floats

Number = TypeVar("Number", float, Floats)

CORNER_M = 7.0  # The kerb's radius at a junction.
CROSS_STREET_M = 300.0
SEGMENT_M = 60.0
KERBSIDE_M = {None: 0.0, Kerbside.BIKE_LANE: 1.8, Kerbside.SHOULDER: 3.0}
SIGNS = {  # On the ego's road, and on the cross street.
    Control.LIGHTS: (Sign.LIGHT, Sign.LIGHT),
    Control.PRIORITY: (Sign.NONE, Sign.YIELD),
    Control.GIVE_WAY: (Sign.YIELD, Sign.NONE),
    Control.STOP: (Sign.STOP, Sign.NONE),
    Control.ALL_WAY_STOP: (Sign.STOP, Sign.STOP),
}
MAIN, ONCOMING = 0, 1


@dataclass(frozen=True, eq=False)
class Way:
    """One direction of one street. A fractional lane number is a place between lane centres."""

    id: int  # Indexes `Network.ways`.
    name: str
    curve: Curve
    lanes: int
    lane_width_m: float
    kerb: Side
    inner_m: float = 0.0  # The offset of the edge that is further from the kerb.
    kerbside: Kerbside | None = None
    lane_end: LaneEnd | None = None

    @property
    def lane_step_m(self) -> float:
        """The change in offset from one lane to the next."""
        return -self.kerb.sign * self.lane_width_m

    @property
    def kerb_m(self) -> float:
        return self.offset(0.5) + self.kerb.sign * KERBSIDE_M[self.kerbside]

    def offset(self, lane: Number) -> Number:
        return self.inner_m + (lane - self.lanes - 0.5) * self.lane_step_m

    def middle(self, lane: int) -> float:
        """The place of a lane's centreline: its number, except for the narrower lane 0."""
        return lane or 0.5 - KERBSIDE_M[self.kerbside] / self.lane_width_m / 2

    def outermost(self, turn: Turn) -> int:
        """The lane from which a turn is made, and into which it leads."""
        return 1 if turn.value == self.kerb.value else self.lanes

    def lanes_at(self, s: float) -> list[int]:
        ended = self.lane_end.lane if self.lane_end and s >= self.lane_end.position else None
        return [n for n in range(0 if self.kerbside else 1, self.lanes + 1) if n != ended]


@dataclass(frozen=True, eq=False)
class Passage:
    """Where a way runs through a junction."""

    way: Way
    entry_m: float
    exit_m: float
    sign: Sign
    cross_street: bool


@dataclass(frozen=True, eq=False)
class Turning:
    name: str
    turn: Turn
    source: Passage
    target: Passage
    curve: Curve

    @property
    def lane(self) -> int:
        return self.source.way.outermost(self.turn)

    @property
    def target_lane(self) -> int:
        return self.target.way.outermost(self.turn)

    @property
    def end_m(self) -> float:
        """Where the turn ends, with stations counted on from the source's."""
        return self.source.entry_m + self.curve.length


class Network:
    """The ego's way, the oncoming one even if it has no lanes, and two more for each junction."""

    def __init__(self, road: Road) -> None:
        self.road = road
        pieces = [(piece.length_m, piece.curvature) for piece in road.pieces]
        curve = Curve((*road.origin, math.radians(road.heading)), pieces)
        inner_m = -road.drive_on.sign * road.lanes * road.lane_width / 2
        main = Way(
            MAIN, "main", curve, road.lanes, road.lane_width, road.drive_on, inner_m,
            road.kerbside, road.lane_end,
        )  # fmt: skip
        oncoming = Way(
            ONCOMING, "oncoming", curve.reversed(), road.oncoming, road.lane_width, road.drive_on,
            -inner_m, road.kerbside if road.oncoming else None,
        )  # fmt: skip
        self.main, self.oncoming = main, oncoming
        self.ways = [main, oncoming]
        self.right_m, self.left_m = sorted([main.kerb_m, -oncoming.kerb_m])
        # Each lists its passages anticlockwise from the ego's: a left turn leads into the next.
        self.junctions = [self._add_junction(n, j) for n, j in enumerate(road.junctions, 1)]
        self.turnings = {
            (source, turn): _turning(number, turn, source, target)
            for number, passages in enumerate(self.junctions, 1)
            for i, source in enumerate(passages)
            for turn, target in ((Turn.LEFT, passages[(i + 1) % 4]), (Turn.RIGHT, passages[i - 1]))
            if source.way.lanes and target.way.lanes
        }

    def passages(self, way: Way) -> list[Passage]:
        """In the order in which the way meets them."""
        own = [passage for passages in self.junctions for passage in passages if passage.way is way]
        return sorted(own, key=lambda passage: passage.entry_m)

    def segments(self, way: Way) -> list[tuple[float, float]]:
        """The stretches that a way's lanes are cut into. Each junction is one."""
        boxes = {passage.entry_m: passage.exit_m for passage in self.passages(way)}
        ends = [way.lane_end.position] if way.lane_end else []
        cuts = [0.0]
        for start, end in pairwise(sorted({0.0, *boxes, *boxes.values(), *ends, way.curve.length})):
            count = 1 if start in boxes else math.ceil((end - start) / SEGMENT_M)
            cuts += np.linspace(start, end, count + 1)[1:].tolist()
        return list(pairwise(cuts))

    def _add_junction(self, number: int, junction: Junction) -> tuple[Passage, ...]:
        main, (own_sign, cross_sign) = self.main, SIGNS[junction.rule]
        entry_m = junction.position
        exit_m = entry_m + 2 * (CORNER_M + junction.cross_lanes * main.lane_width_m)
        across_m = self.left_m - self.right_m + 2 * CORNER_M
        x, y, heading = main.curve.place(
            (entry_m + exit_m) / 2, self.right_m - CORNER_M - CROSS_STREET_M
        )
        street = Curve((x, y, heading + math.pi / 2), [(2 * CROSS_STREET_M + across_m, 0.0)])

        def add(name: str, curve: Curve) -> Passage:
            way = Way(
                len(self.ways), name, curve, junction.cross_lanes, main.lane_width_m, main.kerb
            )
            self.ways.append(way)
            return Passage(way, CROSS_STREET_M, CROSS_STREET_M + across_m, cross_sign, True)

        own, length = Passage(main, entry_m, exit_m, own_sign, False), main.curve.length
        return (
            own,
            add(f"from_right_{number}", street),
            replace(own, way=self.oncoming, entry_m=length - exit_m, exit_m=length - entry_m),
            add(f"from_left_{number}", street.reversed()),
        )


def _turning(junction: int, turn: Turn, source: Passage, target: Passage) -> Turning:
    start, end = (
        way.curve.place(s, way.offset(way.outermost(turn)))
        for way, s in ((source.way, source.entry_m), (target.way, target.exit_m))
    )
    name = f"{source.way.name}.{turn}_turn_{junction}"
    return Turning(name, turn, source, target, quarter_turn(start, end))
