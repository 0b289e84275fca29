"""Where across the road the car's centre is to go: a shift, bent round what stands in the way."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from drive_stack.inner.view import View
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side
from planners.boxes import Floats
from planners.pace import TIMES

GRID_M = np.arange(-4.0, 160.0)
WANTED_CLEARANCE_M = 0.5
BERTH_M = 1.0  # For cyclists, and for standing things, whose doors open.
LEAST_CLEARANCE_M = 0.3
OVERHANG_M = 0.45  # How far a nudge may put the car's side over a line with road beyond it.
IN_LANE_M = 0.15  # Unless it must squeeze past, the car stays this far inside its lane.
RETURN_S = 1.5
CREEPING_MPS = 2.5  # Any slower, steering for a moving neighbour only leaves the car askew.
ABREAST_S = 2.0  # How far ahead a moving neighbour's position is worth steering for.

_PASSABLE = (Access.OPEN, Access.ONCOMING, Access.SHOULDER)


def ease(phase: Floats) -> Floats:
    """From 0 to 1 with no slope or curvature at either end."""
    u = np.clip(phase, 0.0, 1.0)
    return np.asarray(u**3 * (10 + u * (6 * u - 15)))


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
        self._wanted = _nudged(view, self._stations, shift.offsets(GRID_M, view.speed))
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


def _nudged(view: View, stations: Floats, offsets: Floats) -> Floats:
    """Gives room to whoever the car will pass closely, as far as its lane allows."""
    flow, vehicle, corridor = view.passers, view.vehicle, view.corridor
    still = view.others.still[flow.rows]
    cyclist = view.present.agents.kinds[flow.rows] == Kind.BICYCLE
    touching = flow.half_width[:, 0] + vehicle.width_m / 2
    wanted = touching + np.where(cyclist | still, BERTH_M, WANTED_CLEARANCE_M)
    reach = flow.half_length + vehicle.length_m / 2
    own = view.centre_s + view.speed * TIMES
    abreast = (
        (np.abs(flow.s - own) < reach + 1.0) & (TIMES <= ABREAST_S) & (view.speed > CREEPING_MPS)
    )
    abreast |= ((still | cyclist) & (flow.s[:, 0] + reach[:, 0] > view.centre_s - 10.0))[:, None]
    apart = np.abs(flow.d - np.interp(flow.s, stations, offsets))
    near = abreast & (apart < wanted[:, None]) & (flow.s < stations[-1])

    ramp_m = 9.0 + 1.5 * view.speed
    pushes = {side: np.zeros(len(stations)) for side in Side}
    for i in np.flatnonzero(near.any(axis=1)):
        s, d = flow.s[i, near[i]], flow.d[i, near[i]]
        side = Side.LEFT if flow.d[i, 0] < np.interp(s[0], stations, offsets) else Side.RIGHT
        sample, theirs = corridor.path.index(s[0]), float((side.sign * d).max())
        furthest = corridor.half_width[side][sample] - vehicle.width_m / 2
        needed = theirs + touching[i] + WANTED_CLEARANCE_M
        overhang = OVERHANG_M if corridor.beside(side).access[sample] in _PASSABLE else 0.0
        furthest = min(
            max(needed, furthest - IN_LANE_M),
            furthest + overhang if still[i] else furthest - IN_LANE_M,
        )
        beside_now = (
            abs(flow.s[i, 0] - view.centre_s) < reach[i, 0] and apart[i, 0] > touching[i] / 2
        )
        if theirs + touching[i] + LEAST_CLEARANCE_M > furthest and not beside_now:
            continue
        outside = np.maximum(s.min() - stations, stations - s.max()) - reach[i, 0]
        target = min(theirs + wanted[i], furthest)
        push = (target - side.sign * offsets) * ease(1 - outside / ramp_m)
        pushes[side] = np.maximum(pushes[side], push)
    return offsets + pushes[Side.LEFT] - pushes[Side.RIGHT]
