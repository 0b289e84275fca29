"""What the map has against a lane change."""

from __future__ import annotations

import numpy as np

from drive_stack.inner.view import View
from drive_stack.world.lane import Lane
from drive_stack.world.path import SPACING_M
from drive_stack.world.roadmap import NARROWEST_LANE_M, Access
from drive_stack.world.side import Side
from planners.boxes import Ints

CROSSING = (0.2, 0.7)  # The part of a lane change in which the car is over the line.
LOOK_M, LOOK_S = 100.0, 10.0  # A bar that lasts this far is a refusal, not a wait.
STRAIGHT_RAD, FLOWING_MPS = 0.15, 4.0
SEAM_M = 0.55  # A wider strip between two lanes must be road, to be crossed.
SPREAD_M, SPREAD_RAD = 1.3, 0.08  # Lanes that part or meet by more are not side by side.

_BARS = {
    Access.SOLID_LINE: "there is a solid line on the {}",
    Access.ONCOMING: "the lane on the {} is for oncoming traffic",
    Access.BIKE_LANE: "the lane on the {} is a bike lane",
    Access.SHOULDER: "there is only a shoulder on the {}",
    Access.NOTHING: "there is no lane on the {}",
}


def bar(view: View, side: Side, stretch: slice) -> str:
    """What mostly stands in the way of a lane change along a stretch that is not all open."""
    if view.corridor.junction[stretch].any():
        return f"there is no lane on the {side} through the junction"
    return _commonest(view.corridor.beside(side).access[stretch], side)


def _commonest(access: Ints, side: Side) -> str:
    barred = np.bincount(access[access != Access.OPEN], minlength=len(Access))
    return _BARS.get(Access(int(barred.argmax())), _BARS[Access.NOTHING]).format(side)


def lane_beside(view: View, side: Side, length_m: float) -> Lane | str:
    """The lane that a change of this length would enter, or why none may start here."""
    corridor = view.corridor
    over = corridor.between(*(view.centre_s + share * length_m for share in CROSSING))
    beside = corridor.beside(side)
    if corridor.junction[over].any():
        turning = np.ptp(corridor.path.heading[over]) > STRAIGHT_RAD
        if turning or view.speed < FLOWING_MPS:
            return "I do not change lane while turning or queuing in a junction"
    barred = beside.access[over][beside.access[over] != Access.OPEN]
    # Neighbours can go unmatched for a sample or two where lane segments join.
    if len(barred) > 0.15 * len(beside.access[over]) or (barred == Access.SOLID_LINE).sum() > 4:
        return bar(view, side, over)
    first = int((beside.access[over] == Access.OPEN).argmax())
    return corridor.roadmap.lane_list[int(beside.lane[over][first])]


def unfit(view: View, target: View, side: Side, length_m: float) -> str:
    """Why the target's corridor cannot take a change from here, or nothing."""
    if (end := target.corridor.end) is not None and end < target.s + 2 * length_m:
        return f"the lane on the {side} is ending"
    own, other = view.corridor, target.corridor
    stations = view.s + length_m * np.linspace(0.0, CROSSING[1], 8)
    beside_s, offsets = other.path.project(np.column_stack(own.path.place(stations)[:2]))
    apart, edge = -side.sign * offsets, own.half_width[side][own.path.indices(stations)]
    seam = apart - edge - other.half_width[side.other][other.path.indices(beside_s)]
    if (wide := seam > SEAM_M).any():
        x, y, _ = own.path.place(stations[wide], side.sign * (edge + seam / 2)[wide])
        if not own.roadmap.paved(np.column_stack([x, y])).all():
            return f"the lane on the {side} is beyond a divider"
    parallel = apart.min() > NARROWEST_LANE_M - 0.2 and np.ptp(apart) < SPREAD_M
    if not parallel or abs(target.angle - view.angle) > SPREAD_RAD:
        return f"the lane on the {side} does not run beside ours here"
    return ""


def refusal(view: View, side: Side) -> str:
    """Why there is no lane to change to, here or for a good way ahead; or nothing."""
    if rejoins(view, side):
        return ""
    corridor = view.corridor
    ahead = corridor.between(view.centre_s, view.centre_s + max(LOOK_M, LOOK_S * view.speed))
    access = corridor.beside(side).access[ahead][~corridor.junction[ahead]]
    if not len(access) or (access == Access.OPEN).sum() * SPACING_M >= min(8.0, len(access) / 4):
        return ""
    return _commonest(access, side)


def fenced_off(view: View, side: Side) -> bool:
    """Whether a solid line runs along that side for as far as the car looks."""
    return refusal(view, side) == _BARS[Access.SOLID_LINE].format(side)


def rejoins(view: View, side: Side) -> bool:
    """Whether the car is on the shoulder, so that its own lane is the next one on that side."""
    return side is not view.corridor.roadmap.driving_side and view.edge(side.other) < 0


def lane_exists(view: View, side: Side) -> bool:
    access = view.corridor.beside(side).access[view.here : view.here + 13]
    return bool((access == Access.OPEN).any()) or rejoins(view, side)
