"""Where across the road the car's centre is to go: a shift, bent round what stands in the way."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import minimum_filter1d

from drive_stack.inner.nudging import ease, nudged
from drive_stack.inner.view import View
from planners.boxes import Floats

GRID_M = np.arange(-4.0, 160.0)
CAR_SAMPLES = 7  # A car and a little more, on that grid.
RETURN_S = 1.5


@dataclass(frozen=True)
class Shift:
    """A move from one offset to another. It takes a fixed time, or at a crawl a fixed distance."""

    start: float = 0.0
    end: float = 0.0
    duration_s: float = 4.0
    momentum: float = 0.0  # The sideways speed at the start, in metres for a whole phase.
    phase: float = 0.0
    least_m: float = 0.0

    @classmethod
    def begin(cls, view: View, end: float, duration_s: float, least_m: float = 0.0) -> Shift:
        shift = cls(view.centre_d, end, duration_s, least_m=least_m)
        return replace(shift, momentum=view.angle * shift.length(view.speed))

    def length(self, speed: float) -> float:
        # The last term keeps the curvature within what the steering can do.
        return max(
            speed * self.duration_s, self.least_m, 3.0 + 5.0 * abs(self.end - self.start) ** 0.5
        )

    def advanced(self, speed: float, dt: float) -> Shift:
        return replace(self, phase=min(self.phase + speed * dt / self.length(speed), 1.0))

    def offsets(self, ahead_m: Floats, speed: float) -> Floats:
        phase = self.phase + ahead_m / self.length(speed)
        u = np.clip(phase, 0.0, 1.0)
        carried = self.momentum * u * (1 - u) ** 3 * (1 + 3 * u)
        return self.start + (self.end - self.start) * ease(phase) + carried


class Course:
    def __init__(self, view: View, shift: Shift) -> None:
        self._stations = view.centre_s + GRID_M
        self._wanted = nudged(view, self._stations, shift.offsets(GRID_M, view.speed))
        if shift.end:  # Making for the kerb, the car follows it wherever it juts out.
            self._wanted = _inside_kerb(view, self._stations, self._wanted)
        astray = view.centre_d - self.wanted(np.array(view.centre_s))
        fading = 1 - ease(GRID_M / (6.0 + RETURN_S * view.speed))
        self._likely = self._wanted + astray * fading

    def wanted(self, s: Floats) -> Floats:
        return np.interp(s, self._stations, self._wanted)

    def likely(self, s: Floats) -> Floats:
        """Where the centre will really be, given where it is now."""
        return np.interp(s, self._stations, self._likely)

    def clearance(self, s: Floats, d: Floats, half_length: Floats, half_widths: Floats) -> Floats:
        """The sideways room left when passing boxes; `half_widths` includes the car's own."""
        rear, front = self.likely(s - half_length), self.likely(s + half_length)
        apart = np.maximum(d - np.maximum(rear, front), np.minimum(rear, front) - d)
        return np.asarray(apart - half_widths)


def _inside_kerb(view: View, stations: Floats, offsets: Floats) -> Floats:
    corridor, kerb = view.corridor, view.corridor.roadmap.driving_side
    edge = minimum_filter1d(corridor.roadside[corridor.path.indices(stations)], CAR_SAMPLES)
    return np.asarray(kerb.sign * np.minimum(kerb.sign * offsets, edge - view.vehicle.width_m / 2))
