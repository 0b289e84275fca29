"""Puts a lane's lines the way that `Lane` needs them."""

from __future__ import annotations

import math

import numpy as np

from drive_stack.world.path import arc_length
from planners.boxes import Floats

LONGEST_M = 100_000.0


def plausible(line: Floats) -> Floats:
    """The same line, unless a wild point would make it too long to sample."""
    if not arc_length(line)[-1] < LONGEST_M:
        raise ValueError(f"a line of its map is not finite, or over {LONGEST_M / 1000:g} km long")
    return line


def midline(left: Floats, right: Floats) -> Floats:
    """Halfway between two edges, point by point where they pair up, else by share of length."""
    if len(left) == len(right):
        return (left + right) / 2
    shares = [along / along[-1] for along in (arc_length(left), arc_length(right))]
    knots = np.union1d(*shares)
    ends = [
        np.column_stack([np.interp(knots, share, axis) for axis in edge.T])
        for share, edge in zip(shares, (left, right), strict=True)
    ]
    return np.asarray(np.mean(ends, axis=0))


def edges_along(centreline: Floats, edge: Floats, other_edge: Floats) -> tuple[Floats, Floats]:
    """The left and the right edge, running with the centreline however they were stored."""
    one, other = _running_with(centreline, edge), _running_with(centreline, other_edge)
    x, y = (np.concatenate([one, other[::-1], one[:1]]) - centreline[0]).T
    clockwise = x[:-1] @ y[1:] < y[:-1] @ x[1:]
    return (one, other) if clockwise else (other, one)


def _running_with(centreline: Floats, line: Floats) -> Floats:
    start, end = centreline[0], centreline[-1]
    forward = math.dist(start, line[0]) + math.dist(end, line[-1])
    backward = math.dist(start, line[-1]) + math.dist(end, line[0])
    return line if forward <= backward else line[::-1]
