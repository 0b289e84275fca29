"""A drive in terms of lanes: where the car was in its own, and when it changed to another."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.judge.matching import follow, links
from drive_stack.evaluation.judge.spans import first
from drive_stack.evaluation.judge.stretch import Stretch
from drive_stack.evaluation.lanes import fit
from drive_stack.evaluation.scores import Motion
from drive_stack.world.lane import LaneKind
from drive_stack.world.scenario import FRAME_S, Drive, Scenario
from drive_stack.world.side import Side
from planners.boxes import Bools, Floats, Ints

CENTRED_M, CENTRED_RAD, CENTRED_S = 0.5, math.radians(5), 0.5
STOPPED_MPS = 0.1
UNPOSTED_LIMIT_MPS = 29.0
LANES_APART_M = 1.5  # Nearer centrelines are one lane that the map has not linked up.
LEAST_HALF_WIDTH_M = 1.25  # Some maps draw lanes that taper to nothing.
DRIFT_MPS = 0.1


class LaneChange(NamedTuple):
    """Frames: the sideways move began, the centre was nearer the new lane, the change was over."""

    side: Side
    start: int
    crossing: int
    end: int
    completed: bool  # It ended in the middle of the new lane.


class Course:
    """Arrays are by frame, and describe the centre of the car's box."""

    def __init__(self, scenario: Scenario, drive: Drive) -> None:
        self.scenario, self.roadmap, self.tracks = scenario, scenario.roadmap, drive.tracks
        self.motion = motion = Motion.of_bicycle(drive.time_s, drive.ego)
        self.lanes = follow(self.roadmap, motion)
        visits = []
        for lane, group in groupby(range(len(motion)), key=self.lanes.__getitem__):
            frames = list(group)
            s, d, heading_error = fit(lane, motion.boxes[frames])
            visits.append(
                np.column_stack([d, heading_error, lane.half_widths[lane.path.indices(s)]])
            )
        table = np.vstack(visits)
        self.offset_m: Floats = table[:, 0]
        self.heading_error: Floats = table[:, 1]
        self._half_widths = table[:, 2:]

    def __len__(self) -> int:
        return len(self.motion)

    def at(self, frame: int) -> str:
        """A frame's time, for a sentence."""
        return f"at {self.motion.time_s[frame]:.1f} s"

    def edge_m(self, side: Side) -> Floats:
        """From the centreline to the lane's edge."""
        return self._half_widths[:, 0 if side is Side.LEFT else 1]

    def past_edge(self, side: Side) -> Bools:
        return side.sign * self.offset_m > np.maximum(self.edge_m(side), LEAST_HALF_WIDTH_M)

    @cached_property
    def stopped(self) -> Bools:
        return self.motion.speed < STOPPED_MPS

    @cached_property
    def centred(self) -> Bools:
        """In the middle of a lane for cars, and heading along it."""
        on_road = np.array([lane.kind is LaneKind.ROAD for lane in self.lanes])
        aligned = np.abs(self.heading_error) <= CENTRED_RAD
        return np.asarray(on_road & aligned & (np.abs(self.offset_m) <= CENTRED_M))

    @cached_property
    def in_junction(self) -> Bools:
        return np.array([lane.junction for lane in self.lanes])

    @cached_property
    def limit_mps(self) -> Floats:
        """A connector with no limit of its own keeps that of the lane before it."""
        limits = [UNPOSTED_LIMIT_MPS]
        for lane in self.lanes:
            unposted = limits[-1] if lane.connector else UNPOSTED_LIMIT_MPS
            limits.append(lane.speed_limit_mps or unposted)
        return np.array(limits[1:])

    @cached_property
    def stretches(self) -> list[Stretch]:
        stretches, start, driven = [], 0, [self.lanes[0]]
        for frame, (before, lane) in enumerate(pairwise(self.lanes), 1):
            if lane is before:
                continue
            if way := links(self.roadmap, before).get(lane):
                driven += way
            else:
                stretches.append(Stretch(self.scenario, driven, range(start, frame)))
                start, driven = frame, [lane]
        return [*stretches, Stretch(self.scenario, driven, range(start, len(self)))]

    def stretch_at(self, frame: int) -> Stretch:
        return next(stretch for stretch in self.stretches if frame in stretch.frames)

    @cached_property
    def station_m(self) -> Floats:
        """Along each frame's stretch."""
        centre = self.motion.centre
        return np.concatenate([s.path.project(centre[s.frames])[0] for s in self.stretches])

    @cached_property
    def lanes_left(self) -> Ints:
        """How many lanes to the left of its first one the car is."""
        moves = np.zeros(len(self), dtype=np.int64)
        for stretch in self.stretches[1:]:
            frame = stretch.frames[0]
            old, new = self.lanes[frame - 1 : frame + 1]
            if old.junction and new.junction and set(old.successors) & set(new.successors):
                continue  # It cut a corner on its way into the same lane.
            _, old_offset_m = old.path.project(self.motion.centre[frame])
            apart_m = old_offset_m - self.offset_m[frame]
            moves[frame] = np.sign(apart_m) * (abs(apart_m) >= LANES_APART_M)
        return np.cumsum(moves)

    @cached_property
    def changes(self) -> list[LaneChange]:
        crossings = (np.flatnonzero(np.diff(self.lanes_left)) + 1).tolist()
        bounds = [0, *crossings, len(self)]
        return [self._change(*bounds[i : i + 3]) for i in range(len(crossings))]

    def _change(self, earliest: int, crossing: int, latest: int) -> LaneChange:
        left = self.lanes_left[crossing] > self.lanes_left[crossing - 1]
        side = Side.LEFT if left else Side.RIGHT
        over_m, start = side.sign * self.offset_m, crossing - 1
        while start > earliest and (
            over_m[start] > CENTRED_M or over_m[start] - over_m[start - 1] > DRIFT_MPS * FRAME_S
        ):
            start -= 1
        if (end := first(self.centred[:latest], crossing, CENTRED_S)) is not None:
            return LaneChange(side, start, crossing, end, completed=True)
        end = first(self.stopped[:latest], crossing) or latest - 1
        return LaneChange(side, start, crossing, end, completed=False)
