"""Chooses where to stop, and knows when the car has stopped there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from drive_stack.inner.corridor import Corridor
from drive_stack.inner.course import Shift
from drive_stack.inner.view import View
from drive_stack.world.path import SPACING_M
from drive_stack.world.roadmap import Access

STOPPING_MPS2, STOPPING_DELAY_S = 2.3, 0.6
STOPPED_MPS = 0.08
KERB_GAP_M = 0.2
AT_KERB_M = 0.27  # How much further out than that still counts.
CLEAR_OF_M = 1.0
SEARCH_M = 150

_KERBS = (Access.NOTHING, Access.SHOULDER, Access.BIKE_LANE)


class Spot(NamedTuple):
    s: float  # Of the rear axle.
    d: float


class SpotFinder:
    def __init__(self) -> None:
        self._chosen: tuple[Corridor, bool, Spot] | None = None

    def forget(self) -> None:
        self._chosen = None

    def spot(self, view: View, *, at_kerb: bool) -> Spot | None:
        """The one already chosen, unless it is taken or the car has stopped there askew."""
        if self._chosen and self._chosen[:2] == (view.corridor, at_kerb):
            spot = self._chosen[2]
            arrived = view.speed < STOPPED_MPS / 2 and spot.s - view.s < 1.0
            missed = arrived and not at_rest(view, at_kerb=True)
            if not at_kerb or not (missed or _taken(view, spot)):
                return spot
        found = _find(view, at_kerb=at_kerb)
        self._chosen = found and (view.corridor, at_kerb, found)
        return found


def at_rest(view: View, *, at_kerb: bool) -> bool:
    """Whether the car has stopped where a Stop or a PullOver may end."""
    if view.speed >= STOPPED_MPS:
        return False
    corridor, kerb = view.corridor, view.corridor.roadmap.driving_side
    if not at_kerb:
        return not corridor.junction[_under(view, view.s)].any()
    close = kerb.sign * (_kerb_offset(view, view.s) - view.centre_d) < AT_KERB_M
    return close and corridor.beside(kerb).access[view.here] in _KERBS and _clear(view, view.s)


def must_drive_on(view: View) -> bool:
    """Whether stopping at once would leave the car in a junction or on a crosswalk."""
    return not _clear(view, view.s + view.speed**2 / (2 * STOPPING_MPS2))


def _under(view: View, s: float) -> slice:
    vehicle = view.vehicle
    return view.corridor.between(s - vehicle.rear_overhang_m, s + vehicle.axle_to_front_m)


def _clear(view: View, s: float) -> bool:
    return not view.corridor.no_stopping[_under(view, s)].any()


def _kerb_offset(view: View, s: float) -> float:
    """The offset that puts the car's side close to the outer edge of the lane or its shoulder."""
    edge = float(view.corridor.roadside[_under(view, s)].min())
    return view.corridor.roadmap.driving_side.sign * (edge - view.vehicle.width_m / 2 - KERB_GAP_M)


def _find(view: View, *, at_kerb: bool) -> Spot | None:
    """The first place where the car can come to rest in comfort, and may."""
    corridor, vehicle, kerb = view.corridor, view.vehicle, view.corridor.roadmap.driving_side
    nearest = view.speed * STOPPING_DELAY_S + view.speed**2 / (2 * STOPPING_MPS2)
    barred = corridor.no_stopping
    if at_kerb:
        sidestep = Shift(view.centre_d, _kerb_offset(view, view.s + nearest))
        nearest = max(nearest, sidestep.length(0.0) + vehicle.length_m / 2)
        barred = barred | ~np.isin(corridor.beside(kerb).access, _KERBS)
    size = round((vehicle.length_m + 2 * CLEAR_OF_M) / SPACING_M) + 1
    first = corridor.path.index(view.s + nearest - vehicle.rear_overhang_m - CLEAR_OF_M)
    # A clipped map's road goes on as it was at the edge.
    free = ~sliding_window_view(np.pad(barred[first:], (0, size), "edge"), size).any(axis=1)
    for i in np.flatnonzero(free)[::2][:SEARCH_M].tolist():
        s = view.s + nearest + i * SPACING_M
        spot = Spot(s, _kerb_offset(view, s) if at_kerb else 0.0)
        if not at_kerb or not (_taken(view, spot) or _in_a_bay(view, spot)):
            return spot
    return None


def _in_a_bay(view: View, spot: Spot) -> bool:
    """Whether the kerb juts out just before a spot, where the car would be pulling in."""
    kerb, before = view.corridor.roadmap.driving_side, max(spot.s - view.vehicle.length_m, view.s)
    return kerb.sign * (spot.d - _kerb_offset(view, before)) > KERB_GAP_M


def _taken(view: View, spot: Spot) -> bool:
    """Whether something stands on a kerbside spot, or where the car would pull in to it."""
    others, vehicle = view.others, view.vehicle
    run_in = Shift(0.0, spot.d).length(0.0) + vehicle.length_m / 2
    passed = others.s + others.half_length < max(spot.s - run_in, view.s)
    beyond = others.s - others.half_length > spot.s + vehicle.axle_to_front_m + 2.5
    in_line = np.abs(others.d - spot.d) < others.half_width + vehicle.width_m / 2 + KERB_GAP_M
    return bool((others.still & in_line & ~passed & ~beyond).any())
