"""A curve sampled evenly along its length, and the Frenet frame that it defines."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from planners.boxes import Floats, Ints

SPACING_M = 0.5


def arc_length(points: Floats) -> Floats:
    """The distance along a polyline to each of its points."""
    steps, along = points[1:] - points[:-1], np.zeros(max(len(points), 1))
    np.hypot(steps[:, 0], steps[:, 1]).cumsum(out=along[1:])
    return along


def resample(points: Floats, spacing_m: float = SPACING_M) -> Floats:
    """Evenly spaced points from a polyline's first to its last, about `spacing_m` apart."""
    along = arc_length(points)
    even = np.linspace(0.0, along[-1], max(round(along[-1] / spacing_m), 1) + 1)
    return np.column_stack([np.interp(even, along, points[:, axis]) for axis in (0, 1)])


class Path:
    """Stations `s` run along it and offsets `d` to its left. Past its ends it goes on straight."""

    def __init__(self, points: Floats) -> None:
        self.points = resample(points)
        self.s = arc_length(self.points)
        self.length = float(self.s[-1])
        tangent = np.gradient(self.points, axis=0)
        self.heading: Floats = np.unwrap(np.arctan2(tangent[:, 1], tangent[:, 0]))
        self._cos, self._sin = np.cos(self.heading), np.sin(self.heading)
        self._samples_per_m = (len(self.s) - 1) / max(self.length, 1e-9)

    @cached_property
    def curvature(self) -> Floats:
        return np.asarray(np.gradient(self.heading) * self._samples_per_m)

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(self.points, balanced_tree=False)

    def index(self, s: float) -> int:
        """The sample nearest to a station."""
        return min(max(round(s * self._samples_per_m), 0), len(self.s) - 1)

    def indices(self, s: Floats) -> Ints:
        nearest = (s * self._samples_per_m + 0.5).astype(np.int64)
        return np.asarray(np.minimum(np.maximum(nearest, 0), len(self.s) - 1))

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Station and offset of each point; the last axis of `points` is x, y."""
        _, i = self._tree.query(points)
        dx, dy = points[..., 0] - self.points[i, 0], points[..., 1] - self.points[i, 1]
        cos, sin = self._cos[i], self._sin[i]
        return self.s[i] + dx * cos + dy * sin, dy * cos - dx * sin

    def locate(self, x: float, y: float, heading: float) -> tuple[float, float, float]:
        """Station, offset and heading error of one pose."""
        s, d = self.project(np.array([x, y]))
        error = heading - float(np.interp(s, self.s, self.heading))
        return float(s), float(d), math.remainder(error, math.tau)

    def place(self, s: Floats, d: Floats | float = 0.0) -> tuple[Floats, Floats, Floats]:
        """The x, y and the curve's heading at stations and offsets."""
        i = self.indices(s)
        along, cos, sin = s - self.s[i], self._cos[i], self._sin[i]
        x = self.points[i, 0] + along * cos - d * sin
        y = self.points[i, 1] + along * sin + d * cos
        return x, y, np.interp(s, self.s, self.heading)
