"""Stretches of time in which something holds."""

from __future__ import annotations

import numpy as np

from drive_stack.world.scenario import FRAME_S
from planners.boxes import Bools


def frames_in(duration_s: float) -> int:
    return round(duration_s / FRAME_S)


def runs(holds: Bools) -> list[range]:
    """Each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).tolist()
    return [range(first, end) for first, end in zip(edges[::2], edges[1::2], strict=True)]


def first(holds: Bools, start: int, held_s: float = 0.0) -> int | None:
    """The first frame by which something has held for a time, counting from `start`."""
    hold = frames_in(held_s)
    return next((start + run[hold] for run in runs(holds[start:]) if len(run) > hold), None)
