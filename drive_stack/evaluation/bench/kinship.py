"""Tells which files hold the same traffic, since their pairs are not independent samples."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from drive_stack.world.scenario import Tracks
from drive_stack.world.scene import LENGTH, VX, VY, WIDTH, Kind

MOVING_MPS = 2.0
SHARED, AT_LEAST = 0.25, 5  # Of the smaller file's marks.

Marks = frozenset[tuple[int, int, int]]


def marks_of(tracks: Tracks) -> Marks:
    """Each moving vehicle's length and width in millimetres, and its top speed in m/s.

    These outlast a change of format, of coordinates, of clock and of ids.
    """
    marks = set()
    for track in np.flatnonzero((tracks.kinds == Kind.VEHICLE) & tracks.present.any(axis=0)):
        states = tracks.states[tracks.present[:, track], track]
        length_mm, width_mm = np.median(states[:, [LENGTH, WIDTH]], axis=0) * 1000
        if (speed := np.hypot(states[:, VX], states[:, VY]).max()) > MOVING_MPS:
            marks.add((round(length_mm), round(width_mm), round(speed)))
    return frozenset(marks)


def families(scenes: Sequence[tuple[str, Marks]]) -> dict[str, str]:
    """For each scene's file, the first of the files that it shares traffic with."""
    kin = DisjointSet(source for source, _ in scenes)
    bearers: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for i, (source, marks) in enumerate(scenes):
        for j, shared in Counter(j for mark in marks for j in bearers[mark]).items():
            if shared >= max(SHARED * min(len(marks), len(scenes[j][1])), AT_LEAST):
                kin.merge(source, scenes[j][0])
        for mark in marks:
            bearers[mark].append(i)
    return {source: min(kin.subset(source)) for source, _ in scenes}
