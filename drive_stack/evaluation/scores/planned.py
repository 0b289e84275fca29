"""What a planner meant to do at one moment."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from planners.boxes import Floats

JITTER_S = 0.01  # Logs' clocks are a little uneven, so an 8 s plan may fall just short of it.


@dataclass(frozen=True, eq=False)
class Planned:
    frame: int  # When it was made.
    time_s: Floats  # From then.
    poses: Floats  # The rear axle's x, y and heading.

    def lasts(self, duration_s: float) -> bool:
        return bool(self.time_s[-1] >= duration_s - JITTER_S)

    def at(self, time_s: Floats) -> Floats:
        x, y, heading = self.poses.T
        columns = [np.interp(time_s, self.time_s, each) for each in (x, y, np.unwrap(heading))]
        return np.column_stack(columns)
