"""A line of straights and arcs, exact at any station and offset."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from drive_stack.world.path import SPACING_M
from planners.boxes import Floats

BEYOND_M = 1e6


class Curve:
    """Made of pieces, each a length and a curvature. It goes on straight past both ends."""

    def __init__(self, start: ArrayLike, pieces: Sequence[tuple[float, float]]) -> None:
        self.pieces = tuple(pieces)
        lengths, self.curvatures = np.array([(0.0, 0.0), *pieces, (0.0, 0.0)]).T
        x, y, heading = np.asarray(start)
        self._stations = _before(lengths)
        self._headings = heading + _before(lengths * self.curvatures)
        dx, dy = _chord(self._headings, self.curvatures, lengths)
        self._x, self._y = x + _before(dx), y + _before(dy)
        self.joints = self._stations[1:]
        self.length = float(self.joints[-1])

    def place(self, s: ArrayLike, d: ArrayLike = 0.0) -> Floats:
        """Poses at stations and offsets to the left; the last axis is x, y, heading."""
        s, d = np.broadcast_arrays(s, d)
        i = np.searchsorted(self.joints, s, side="right")
        along, curvature, start = s - self._stations[i], self.curvatures[i], self._headings[i]
        dx, dy = _chord(start, curvature, along)
        heading = start + curvature * along
        x, y = self._x[i] + dx - d * np.sin(heading), self._y[i] + dy + d * np.cos(heading)
        return np.stack([x, y, heading], axis=-1)

    def curvature(self, s: float) -> float:
        return float(self.curvatures[np.searchsorted(self.joints, s, side="right")])

    def is_straight(self, start: float, end: float) -> bool:
        first, last = np.searchsorted(self.joints, [start + 1e-6, end - 1e-6])
        return not self.curvatures[first : last + 1].any()

    def polylines(self, start: float, end: float, offsets: Sequence[float]) -> Floats:
        """One stretch at each offset, with shape (offsets, points, 2)."""
        count = 2 if self.is_straight(start, end) else round((end - start) / SPACING_M) + 2
        return self.place(np.linspace(start, end, count), np.array(offsets)[:, None])[..., :2]

    def advance(self, s: float, d: float, distance_m: float) -> float:
        """The station reached by driving a distance at an offset from the curve."""
        stations = np.concatenate([[-BEYOND_M], self.joints, [BEYOND_M]])
        driven = stations - d * np.append(self._headings, self._headings[-1])
        return float(np.interp(np.interp(s, stations, driven) + distance_m, driven, stations))

    def reversed(self) -> Curve:
        pieces = [(length, -curvature) for length, curvature in self.pieces[::-1]]
        return Curve((self._x[-1], self._y[-1], self._headings[-1] + np.pi), pieces)


def quarter_turn(start: Floats, end: Floats) -> Curve:
    """The widest arc between two poses at a right angle, with a straight to make up the rest."""
    dx, dy = end[:2] - start[:2]
    cos, sin = np.cos(start[2]), np.sin(start[2])
    forward, left = dx * cos + dy * sin, dy * cos - dx * sin
    radius = min(forward, abs(left))
    arc = (radius * np.pi / 2, np.sign(left) / radius)
    return Curve(start, [(forward - radius, 0.0), arc, (abs(left) - radius, 0.0)])


def _before(steps: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(steps[:-1])])


def _chord(heading: Floats, curvature: Floats, length: Floats) -> tuple[Floats, Floats]:
    half_turn = curvature * length / 2
    chord = length * np.sinc(half_turn / np.pi)
    return chord * np.cos(heading + half_turn), chord * np.sin(heading + half_turn)
