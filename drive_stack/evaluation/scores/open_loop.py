"""nuPlan's open-loop errors: how far plans are from what the recorded driver went on to do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drive_stack.evaluation.scores.motion import along
from drive_stack.evaluation.scores.planned import Planned
from drive_stack.world.scenario import FRAME_S
from planners.boxes import Floats, wrap
from planners.vehicle import PACIFICA

MISS_M = {3: 6.0, 5: 8.0, 8: 16.0}  # By horizon in seconds.
MOST_MISSED = 0.3
WORST_M, WORST_RAD = 8.0, 0.8
HEADING_WEIGHT = 2


@dataclass(frozen=True)
class Errors:
    """Means over the plans that, with the recording, last to one horizon."""

    horizon_s: int
    plans: int
    ade_m: float
    fde_m: float
    average_heading_rad: float
    final_heading_rad: float
    miss_rate: float


def open_loop_errors(expert: Floats, plans: Sequence[Planned]) -> list[Errors]:
    """Box centres are compared once a second. A horizon that nothing reaches is left out."""
    found = []
    for horizon_s, miss_m in MISS_M.items():
        seconds = np.arange(1.0, horizon_s + 1)
        frames = np.round(seconds / FRAME_S).astype(int)
        apart = np.array(
            [
                along(plan.at(seconds), PACIFICA.axle_to_centre_m) - expert[plan.frame + frames]
                for plan in plans
                if plan.lasts(horizon_s) and plan.frame + frames[-1] < len(expert)
            ]
        )
        if len(apart):
            off_m, off_rad = np.hypot(apart[..., 0], apart[..., 1]), np.abs(wrap(apart[..., 2]))
            measures = off_m, off_m[:, -1], off_rad, off_rad[:, -1], off_m.max(axis=1) > miss_m
            found.append(Errors(horizon_s, len(apart), *(float(m.mean()) for m in measures)))
    return found


def open_loop_score(errors: Sequence[Errors]) -> float | None:
    """From 0 to 1. It needs all three horizons."""
    if len(errors) < len(MISS_M):
        return None
    if any(each.miss_rate > MOST_MISSED for each in errors):
        return 0.0
    position = np.mean([(each.ade_m, each.fde_m) for each in errors], axis=0) / WORST_M
    headings = [(each.average_heading_rad, each.final_heading_rad) for each in errors]
    heading = np.mean(headings, axis=0) / WORST_RAD
    parts = [np.maximum(1 - share, 0.0).mean() for share in (position, heading)]
    return float(np.average(parts, weights=(1, HEADING_WEIGHT)))
