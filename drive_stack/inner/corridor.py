"""A chain of lanes as one smooth Frenet frame, with what the map says along it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from drive_stack.world.lane import Lane
from drive_stack.world.path import SPACING_M, Path, arc_length, resample
from drive_stack.world.roadmap import Access, Beside, RoadMap
from drive_stack.world.side import Side
from planners.boxes import Bools, Floats, Ints

CORNERING_MPS2 = 3.0
SLOWING_MPS2 = 1.3  # For a bend or a lower limit ahead.
NARROWEST_HALF_M = 1.3
MERGING_RAD, TRIBUTARY_M = 0.5, 60.0
BESIDE_STRIDE = 4  # The next lanes are looked up at every fourth sample.


def _gaussian(sigma_m: float, reach_m: float) -> Floats:
    kernel = np.exp(-0.5 * (np.arange(-reach_m, reach_m + 0.01, SPACING_M) / sigma_m) ** 2)
    return np.asarray(kernel / kernel.sum())


_BLUR = _gaussian(2.5, 12.0)
# Blurring twice and subtracting takes out a map's kinks without shrinking its bends.
_SMOOTH = 2 * _BLUR - np.convolve(_BLUR, _BLUR, "same")
_SMOOTH /= _SMOOTH.sum()


def _filter(values: Floats, kernel: Floats) -> Floats:
    padded = np.pad(values, len(kernel) // 2, "reflect", reflect_type="odd")
    return np.asarray(np.convolve(padded, kernel, "valid"))


class Corridor:
    """Arrays hold one value for each sample of `path`."""

    def __init__(self, roadmap: RoadMap, lanes: Sequence[Lane], unposted_limit_mps: float) -> None:
        self.roadmap, self.lanes = roadmap, tuple(lanes)
        last = self.lanes[-1]
        raw = np.vstack([lane.path.points[:-1] for lane in lanes] + [last.path.points[-1:]])
        widths = np.vstack([lane.half_widths[:-1] for lane in lanes] + [last.half_widths[-1:]])
        even = resample(raw)
        self.path = Path(np.column_stack([_filter(even[:, axis], _SMOOTH) for axis in (0, 1)]))

        raw_s = arc_length(raw)
        raw_s *= self.path.length / raw_s[-1]
        firsts = np.cumsum([0] + [len(lane.path.s) - 1 for lane in lanes[:-1]])
        self.starts: Floats = raw_s[firsts]
        self._lane_of = self.starts.searchsorted(self.path.s, "right") - 1
        x, y, heading = self.path.place(raw_s)
        moved = (raw[:, 1] - y) * np.cos(heading) - (raw[:, 0] - x) * np.sin(heading)
        self.half_width = {
            side: np.interp(self.path.s, raw_s, widths[:, i] + side.sign * moved)
            for i, side in enumerate(Side)
        }
        self.junction: Bools = np.array([lane.junction for lane in lanes])[self._lane_of]
        self.posted: Floats = _limits(lanes)[self._lane_of]  # NaN where there is none.
        self.limit: Floats = np.nan_to_num(self.posted, nan=unposted_limit_mps)
        self.max_speed = self._max_speed()
        self._max_speeds: list[float] = self.max_speed.tolist()
        self._tributaries: dict[int, list[tuple[Floats, Floats]]] = {}
        self._beside: dict[Side, Beside] = {}

    def lane_at(self, s: float) -> Lane:
        return self.lanes[int(self._lane_of[self.path.index(s)])]

    def between(self, start: float, end: float) -> slice:
        return slice(self.path.index(start), self.path.index(end) + 1)

    def cap(self, s: float) -> float:
        """The highest speed from which every bend and limit ahead can be met in comfort."""
        return self._max_speeds[self.path.index(s)]

    def room(self, side: Side, where: slice | Ints) -> Floats:
        """The distance to the lane's edge, where the map makes it wide enough to believe."""
        return np.asarray(np.maximum(self.half_width[side][where], NARROWEST_HALF_M))

    def beside(self, side: Side) -> Beside:
        if side not in self._beside:
            path, some = self.path, slice(None, None, BESIDE_STRIDE)
            found = self.roadmap.beside(
                path.points[some], path.heading[some], self.half_width[side][some], side
            )
            self._beside[side] = Beside._make(a.repeat(BESIDE_STRIDE)[: len(path.s)] for a in found)
        return self._beside[side]

    def next_junction(self, s: float) -> tuple[float, float] | None:
        """Where the junction that `s` is in, or else the next one, begins and ends."""
        return next((span for span in self._junctions if span[1] > s), None)

    def tributaries(self, start: float, end: float) -> list[tuple[Floats, Floats]]:
        """Stations and offsets of the lanes that run alongside and then join in this stretch."""
        first, last = self.starts.searchsorted([start, end]).tolist()
        for i in range(max(first, 1), last):
            if i not in self._tributaries:
                self._tributaries[i] = list(self._joining(i))
        return [each for i in range(max(first, 1), last) for each in self._tributaries[i]]

    def _joining(self, i: int) -> Iterator[tuple[Floats, Floats]]:
        own = self.lanes[i - 1]
        for lane in self.roadmap.predecessors(self.lanes[i]):
            if lane is own or max(abs(lane.turn_rad), abs(own.turn_rad)) > MERGING_RAD:
                continue
            points = lane.path.points
            while len(points) * SPACING_M < TRIBUTARY_M and (
                before := self.roadmap.predecessors(lane)
            ):
                lane = min(before, key=lambda each: abs(each.turn_rad))
                points = np.vstack([lane.path.points[:-1], points])
            s, d = self.path.project(points[-round(TRIBUTARY_M / SPACING_M) :: BESIDE_STRIDE])
            if (np.diff(s) > 0).all():
                yield np.append(s, s[-1] + 2.0), np.append(d, 0.0)

    @cached_property
    def roadside(self) -> Floats:
        """The distance to the kerbside edge of the lane, or of its shoulder."""
        kerb = self.roadmap.driving_side
        beside = self.beside(kerb)
        return np.where(beside.access == Access.SHOULDER, beside.far_edge_m, self.half_width[kerb])

    @cached_property
    def no_stopping(self) -> Bools:
        return self.junction | self.roadmap.on_crosswalk(self.path.points)

    @cached_property
    def merge(self) -> Side | None:
        """Where the road goes on, if the last lane ends before its neighbour."""
        return self.roadmap.merges_to(self.lanes[-1])

    @cached_property
    def end(self) -> float | None:
        """The station past which there is no lane wide enough to drive in."""
        last = self.lanes[-1]
        if self.roadmap.successors(last) or self.roadmap.leaves_map(last):
            return None
        width = self.half_width[Side.LEFT] + self.half_width[Side.RIGHT]
        wide = np.flatnonzero(width > 2 * NARROWEST_HALF_M)
        return float(self.path.s[wide[-1]]) if len(wide) else self.path.length

    @cached_property
    def _junctions(self) -> list[tuple[float, float]]:
        edges = np.flatnonzero(np.diff(self.junction, prepend=False, append=False))
        stations = np.append(self.path.s, self.path.length)[edges].tolist()
        return list(zip(stations[::2], stations[1::2], strict=True))

    def _max_speed(self) -> Floats:
        curvature = np.abs(_filter(self.path.curvature, _BLUR))
        squared = np.minimum(self.limit**2, CORNERING_MPS2 / np.maximum(curvature, 1e-6))
        braking = 2 * SLOWING_MPS2 * self.path.s
        return np.asarray(np.sqrt(np.minimum.accumulate((squared + braking)[::-1])[::-1] - braking))


def _limits(lanes: Sequence[Lane]) -> Floats:
    """A connector without a limit keeps that of the lane before it."""
    limits: list[float] = []
    for lane in lanes:
        inherited = limits[-1] if limits and lane.connector else np.nan
        limits.append(lane.speed_limit_mps or inherited)
    return np.array(limits)
