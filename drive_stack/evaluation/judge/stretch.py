"""The lanes that a car followed from one lane change to the next, as one curve."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from drive_stack.evaluation.judge.spans import runs
from drive_stack.evaluation.lanes import carry_on
from drive_stack.world.lane import Lane
from drive_stack.world.path import Path, arc_length
from drive_stack.world.scenario import Scenario
from planners.boxes import Bools, Floats

CURVATURE_SPAN_M = 20.0  # Centrelines are noisy over shorter distances.
BEND_RADIUS_M = 1000.0
BEND_RAD = math.radians(15)


class Stretch:
    """The driven lanes, carried on at both ends."""

    def __init__(self, scenario: Scenario, driven: Sequence[Lane], frames: range) -> None:
        self.frames = frames
        behind = carry_on(scenario, driven[0], ahead=False)
        self.lanes = [*reversed(behind), *driven, *carry_on(scenario, driven[-1], ahead=True)]
        points = np.vstack([lane.centreline for lane in self.lanes])
        counts = [len(lane.centreline) for lane in self.lanes]
        self.path = Path(points)
        self._ends_m = arc_length(points)[np.cumsum(counts) - 1]

    def lanes_between(self, start_m: float, end_m: float) -> list[Lane]:
        first, last = self._ends_m.searchsorted([start_m, end_m])
        return self.lanes[first : last + 1]

    @cached_property
    def curvature(self) -> Floats:
        """At each sample of `path`."""
        s, heading = self.path.s, self.path.heading
        before, after = (np.interp(s + way * CURVATURE_SPAN_M / 2, s, heading) for way in (-1, 1))
        return np.asarray((after - before) / CURVATURE_SPAN_M)

    @cached_property
    def in_bend(self) -> Bools:
        """At each sample of `path`."""
        inside = np.zeros(len(self.path.s), dtype=bool)
        for way in (-1, 1):
            for run in runs(way * self.curvature > 1 / BEND_RADIUS_M):
                inside[run] = abs(self.path.heading[run[-1]] - self.path.heading[run[0]]) > BEND_RAD
        return inside
