"""Gives room to whoever the car will pass closely, as far as its lane allows."""

from __future__ import annotations

import numpy as np

from drive_stack.inner.view import View
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side
from planners.boxes import Floats
from planners.pace import TIMES

BERTH_M = 1.0  # For cyclists, and for standing things, whose doors open.
CLEARANCE_M, LEAST_CLEARANCE_M = 0.5, 0.3
CORNERING_S2 = 0.45  # On a bend, this much more for each m/s2: neighbours cut corners.
OVERHANG_M = 0.45  # How far the car's side may cross a line, to squeeze past something standing.
IN_LANE_M = 0.15  # Otherwise it stays this far inside its lane.
CREEPING_MPS = 2.5  # Any slower, steering for a moving neighbour only leaves the car askew.
ABREAST_S = 2.4  # How far ahead a moving neighbour's position is worth steering for.
RAMP_M, RAMP_S = 9.0, 1.5

_PASSABLE = (Access.OPEN, Access.ONCOMING, Access.SHOULDER)


def ease(phase: Floats) -> Floats:
    """From 0 to 1 with no slope or curvature at either end."""
    u = np.clip(phase, 0.0, 1.0)
    return np.asarray(u**3 * (10 + u * (6 * u - 15)))


def nudged(view: View, stations: Floats, offsets: Floats) -> Floats:
    """Where there is too little room for both sides' wishes, the car splits the difference."""
    flow, vehicle, path = view.passers, view.vehicle, view.corridor.path
    still = view.others.still[flow.rows]
    delicate = still | (view.present.agents.kinds[flow.rows] == Kind.BICYCLE)
    cornering = view.speed**2 * path.curvature[path.indices(flow.s[:, 0])]
    outside_of_bend = np.maximum(-np.sign(flow.d[:, 0]) * cornering, 0.0)
    touching = flow.half_width[:, 0] + vehicle.width_m / 2
    wanted = touching + np.where(delicate, BERTH_M, CLEARANCE_M + CORNERING_S2 * outside_of_bend)
    reach = flow.half_length + vehicle.length_m / 2
    ahead = flow.s - view.centre_s - view.speed * TIMES
    abreast = (np.abs(ahead) < reach + 1.0) & (TIMES <= ABREAST_S) & (view.speed > CREEPING_MPS)
    abreast |= (delicate & (ahead[:, 0] + reach[:, 0] > -RAMP_M))[:, None]
    apart = flow.d - np.interp(flow.s, stations, offsets)
    near = abreast & (np.abs(apart) < wanted[:, None] + BERTH_M) & (flow.s < stations[-1])
    if not (near & (np.abs(apart) < wanted[:, None])).any():
        return offsets

    # For each side, the least push that way that anyone asks for; negative where there is slack.
    least = {side: np.full(len(stations), -2 * BERTH_M) for side in Side}
    for i in np.flatnonzero(near.any(axis=1)):
        s, side = flow.s[i, near[i]], Side.LEFT if apart[i, 0] < 0 else Side.RIGHT
        contact = float((side.sign * flow.d[i, near[i]]).max()) + touching[i]
        furthest = _furthest(view, side, s[0], contact + CLEARANCE_M if still[i] else -np.inf)
        beside_now = abs(ahead[i, 0]) < reach[i, 0] and abs(apart[i, 0]) > touching[i] / 2
        if beside_now:  # Part of the way through a lane change, the car can stay where it is.
            furthest = max(furthest, side.sign * view.centre_d - IN_LANE_M)
        elif contact + LEAST_CLEARANCE_M > furthest:
            continue
        beyond = np.maximum(s.min() - stations, stations - s.max()) - reach[i, 0]
        share = ease(1 - beyond / (RAMP_M + RAMP_S * view.speed))
        wish = min(contact + wanted[i] - touching[i], furthest) - side.sign * offsets
        fading = np.minimum(wish, wish * share) - 2 * BERTH_M * (1 - share) ** 4
        least[side] = np.maximum(least[side], fading)
    low, high = least[Side.LEFT], -least[Side.RIGHT]
    return np.asarray(offsets + np.where(low < high, np.clip(0.0, low, high), (low + high) / 2))


def _furthest(view: View, side: Side, s: float, needed: float) -> float:
    """How far the car's centre may go to one side: in its lane, unless more is `needed`."""
    corridor, sample = view.corridor, view.corridor.path.index(s)
    edge = float(corridor.half_width[side][sample]) - view.vehicle.width_m / 2
    overhang = OVERHANG_M * (corridor.beside(side).access[sample] in _PASSABLE)
    return min(max(needed, edge - IN_LANE_M), edge + overhang)
