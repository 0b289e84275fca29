"""What the map has against a lane change or a stop."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from drive_stack.inner.course import Shift
from drive_stack.inner.view import View
from drive_stack.world.lane import Lane
from drive_stack.world.path import SPACING_M
from drive_stack.world.roadmap import NARROWEST_LANE_M, Access
from drive_stack.world.side import Side
from planners.boxes import Ints

CROSSING = (0.2, 0.7)  # The part of a lane change in which the car is over the line.
LOOK_M, LOOK_S = 100.0, 10.0  # A bar that lasts this far is a refusal, not a wait.
SPREAD_M, SPREAD_RAD = 1.3, 0.08  # Lanes that part or meet by more are not side by side.
STOPPING_MPS2, STOPPING_DELAY_S = 2.3, 0.6
KERB_GAP_M = 0.2
CLEAR_OF_M = 1.0

_KERBS = (Access.NOTHING, Access.SHOULDER, Access.BIKE_LANE)
_BARS = {
    Access.SOLID_LINE: "there is a solid line on the {}",
    Access.ONCOMING: "the lane on the {} is for oncoming traffic",
    Access.BIKE_LANE: "the lane on the {} is a bike lane",
    Access.SHOULDER: "there is only a shoulder on the {}",
    Access.NOTHING: "there is no lane on the {}",
}


class Spot(NamedTuple):
    s: float  # Of the rear axle.
    d: float


def bar(view: View, side: Side, stretch: slice) -> str:
    """What mostly stands in the way of a lane change along a stretch that is not all open."""
    if view.corridor.junction[stretch].any():
        return f"there is no lane on the {side} through the junction"
    return _commonest(view.corridor.beside(side).access[stretch], side)


def _commonest(access: Ints, side: Side) -> str:
    barred = np.bincount(access[access != Access.OPEN], minlength=len(Access))
    return _BARS.get(Access(barred.argmax()), _BARS[Access.NOTHING]).format(side)


def lane_beside(view: View, side: Side, length_m: float) -> Lane | str:
    """The lane that a change of this length would enter, or why none may start here."""
    corridor = view.corridor
    over = corridor.between(*(view.centre_s + share * length_m for share in CROSSING))
    beside = corridor.beside(side)
    barred = beside.access[over][beside.access[over] != Access.OPEN]
    # Neighbours can go unmatched for a sample or two where lane segments join.
    if len(barred) > 0.15 * len(beside.access[over]) or (barred == Access.SOLID_LINE).sum() > 4:
        return bar(view, side, over)
    first = int((beside.access[over] == Access.OPEN).argmax())
    return corridor.roadmap.lane_list[beside.lane[over][first]]


def unfit(view: View, target: View, side: Side, length_m: float) -> str:
    """Why the target's corridor cannot take a change from here, or nothing."""
    if (end := target.corridor.end) is not None and end < target.s + 2 * length_m:
        return f"the lane on the {side} is ending"
    x, y, _ = view.corridor.path.place(view.s + length_m * np.linspace(0.0, CROSSING[1], 8))
    apart = -side.sign * target.corridor.path.project(np.column_stack([x, y]))[1]
    parallel = apart.min() > NARROWEST_LANE_M - 0.2 and np.ptp(apart) < SPREAD_M
    if not parallel or abs(target.angle - view.angle) > SPREAD_RAD:
        return f"the lane on the {side} does not run beside ours here"
    return ""


def refusal(view: View, side: Side) -> str:
    """Why there is no lane to change to, here or for a good way ahead; or nothing."""
    corridor = view.corridor
    ahead = corridor.between(view.centre_s, view.centre_s + max(LOOK_M, LOOK_S * view.speed))
    access = corridor.beside(side).access[ahead][~corridor.junction[ahead]]
    if not len(access) or (access == Access.OPEN).sum() * SPACING_M >= min(8.0, len(access) / 4):
        return ""
    return _commonest(access, side)


def lane_exists(view: View, side: Side) -> bool:
    access = view.corridor.beside(side).access[view.here : view.here + 13]
    return bool((access == Access.OPEN).any())


def lane_at_kerb(view: View) -> bool:
    """Whether another lane lies between the car and the kerb."""
    access = view.corridor.beside(view.corridor.roadmap.driving_side).access[view.here]
    return access not in _KERBS


def clear_to_stop(view: View, s: float) -> bool:
    """Whether a car with its rear axle there is out of junctions and crosswalks."""
    vehicle, corridor = view.vehicle, view.corridor
    under = corridor.between(s - vehicle.rear_overhang_m, s + vehicle.axle_to_front_m)
    return not corridor.no_stopping[under].any()


def kerb_offset(view: View, s: float) -> float:
    """The offset that puts the car's side close to the outer edge of the lane or its shoulder."""
    corridor, kerb = view.corridor, view.corridor.roadmap.driving_side
    under = corridor.between(s - view.vehicle.rear_overhang_m, s + view.vehicle.axle_to_front_m)
    beside = corridor.beside(kerb)
    shoulder = (beside.access[under] == Access.SHOULDER).all()
    edge = (beside.far_edge_m if shoulder else corridor.half_width[kerb])[under].min()
    return kerb.sign * (float(edge) - view.vehicle.width_m / 2 - KERB_GAP_M)


def find_spot(view: View, *, at_kerb: bool) -> Spot | None:
    """The first place where the car can come to rest in comfort, and may."""
    corridor, vehicle, kerb = view.corridor, view.vehicle, view.corridor.roadmap.driving_side
    nearest = view.speed * STOPPING_DELAY_S + view.speed**2 / (2 * STOPPING_MPS2)
    barred = corridor.no_stopping
    if at_kerb:
        sidestep = Shift(view.centre_d, kerb_offset(view, view.s + nearest))
        nearest = max(nearest, sidestep.length(0.0) + 2.5)
        barred = barred | ~np.isin(corridor.beside(kerb).access, _KERBS)
    size = round((vehicle.length_m + 2 * CLEAR_OF_M) / SPACING_M) + 1
    first = corridor.path.index(view.s + nearest - vehicle.rear_overhang_m - CLEAR_OF_M)
    # A clipped map's road goes on as it was at the edge.
    free = ~sliding_window_view(np.pad(barred[first:], (0, size), "edge"), size).any(axis=1)
    for i in np.flatnonzero(free)[::2][:150]:
        s = view.s + nearest + i * SPACING_M
        spot = Spot(s, kerb_offset(view, s) if at_kerb else 0.0)
        if not at_kerb or not taken(view, spot):
            return spot
    return None


def taken(view: View, spot: Spot) -> bool:
    """Whether something stands on a kerbside spot, or where the car would pull in to it."""
    others, vehicle = view.others, view.vehicle
    run_in = Shift(0.0, spot.d).length(0.0)
    passed = others.s + others.half_length < max(spot.s - run_in - 3.0, view.s)
    beyond = others.s - others.half_length > spot.s + vehicle.axle_to_front_m + 2.5
    in_line = np.abs(others.d - spot.d) < others.half_width + vehicle.width_m / 2 + 0.2
    return bool((others.still & in_line & ~passed & ~beyond).any())
