"""A run's plots against time. Places are percentages of a plot's width and height."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from drive_stack.evaluation.report.stored import Run
from drive_stack.evaluation.scores.assessment import LEAST_TTC_S
from drive_stack.sim.phases import State
from drive_stack.sim.transcript import driver

HALF_HEIGHT_TTC_S = 4.0
TTC_MARKS_S = (0, 1, 3, 10)
MOST_MARKS = 7


class Mark(NamedTuple):
    at: float
    label: str


class Curve(NamedTuple):
    style: str
    label: str
    points: str


class Plot(NamedTuple):
    name: str
    marks: list[Mark]
    curves: list[Curve]


class Band(NamedTuple):
    start: float
    width: float
    planner: str


class Charts:
    def __init__(self, run: Run) -> None:
        self._result, self._footage = run.result, run.footage
        self._end_s = run.result.time_s[-1] or 1.0
        self._phases = run.result.phases

    def place(self, time_s: float) -> float:
        return round(100 * min(time_s / self._end_s, 1.0), 2)

    def time_marks(self) -> list[Mark]:
        return [Mark(self.place(t), f"{t:g} s") for t in _round_steps(self._end_s, MOST_MARKS)]

    def speed(self) -> Plot:
        driven = list(zip(self._result.time_s, self._result.speed_mps, strict=True))
        limit = [(t, phase.state.speed_limit_mps) for phase in self._phases for t in phase.time_s]
        top = 1.1 * max(1.0, *(speed for _, speed in driven + limit))
        return Plot(
            "speed",
            [Mark(100 * speed / top, f"{speed:g}") for speed in _round_steps(top, 3)],
            [
                self._curve("bound", "limit", ((t, speed / top) for t, speed in limit)),
                self._curve("main", "ego", ((t, speed / top) for t, speed in driven)),
            ],
        )

    def ttc(self) -> Plot:
        front = [
            (t, _squeeze(ttc_s))
            for phase in self._phases
            for t, ttc_s in zip(phase.time_s, phase.ttc_front_s, strict=False)
        ]
        scored = zip(self._result.time_s, map(_squeeze, self._footage.ttc_s), strict=True)
        least = [(t, _squeeze(LEAST_TTC_S)) for t in (0.0, self._end_s)]
        return Plot(
            "ttc",
            [*(Mark(100 * _squeeze(ttc_s), str(ttc_s)) for ttc_s in TTC_MARKS_S), Mark(100, "∞")],
            [
                self._curve("bound", f"{LEAST_TTC_S} s", least),
                self._curve("second", "as scored", scored),
                self._curve("main", "car ahead", front),
            ],
        )

    def requested(self) -> list[Band]:
        return self._bands(lambda state: state.requested)

    def granted(self) -> list[Band]:
        return self._bands(lambda state: driver(state.planner, state.emergency))

    def _bands(self, planner_of: Callable[[State], str]) -> list[Band]:
        starts = [(t, planner_of(phase.state)) for phase in self._phases for t in phase.time_s[:1]]
        changes = [next(run) for _, run in groupby(starts, itemgetter(1))]
        ends = [t for t, _ in changes[1:]] + [self._end_s]
        return [
            Band(self.place(start), self.place(end - start), planner)
            for (start, planner), end in zip(changes, ends, strict=False)
        ]

    def _curve(self, style: str, label: str, heights: Iterable[tuple[float, float]]) -> Curve:
        points = " ".join(f"{self.place(t):g},{100 * (1 - height):.1f}" for t, height in heights)
        return Curve(style, label, points)


def _squeeze(ttc_s: float | None) -> float:
    """From 0 to 1, which is infinity. Short times, which matter, get most of the room."""
    return 1.0 if ttc_s is None else ttc_s / (ttc_s + HALF_HEIGHT_TTC_S)


def _round_steps(top: float, most: int) -> list[float]:
    """0, then up to `most` multiples of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(top / (most + 1)))
    step = next(power * k for k in (1, 2, 5, 10, 20) if top / (power * k) < most + 1)
    return [i * step for i in range(int(top / step) + 1)]
