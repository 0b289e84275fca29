"""Where the road's rules stop the car: lights, stop signs and the end of its lane."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drive_stack.inner.leads import STANDOFF_M
from drive_stack.inner.view import View
from drive_stack.world.lane import Lane, Sign
from drive_stack.world.scene import Light
from drive_stack.world.side import Turn
from planners.pace import Lead

LOOK_M, LOOK_S = 60.0, 8.0
SHORT_OF_LINE_M = 0.7
STOPPING_MPS2 = {Light.AMBER: 3.0, Light.RED: 4.5}  # If it takes more, the car drives on.
REMEMBER_RED_S = 3.0  # A red light that drops out of sight still holds for this long.
HALT_S = 0.6
MERGING_ROOM_M = 8.0
LONGEST_BOX_M = 45.0  # A longer junction is a stretch of road with side entries.
LANE_END = "the end of the lane"


class Rules(NamedTuple):
    stops: list[Lead]
    give_way_s: float | None  # The line to wait at, where others have the right of way.


class Rulebook:
    def __init__(self) -> None:
        self._red_s: dict[str, float] = {}  # When each light that we stop for was last seen.
        self._halted_s: dict[str, float] = {}  # When the car came to rest at each stop sign.

    def read(self, view: View) -> Rules:
        corridor, to_front = view.corridor, view.vehicle.axle_to_front_m
        horizon = view.front_s + LOOK_M + LOOK_S * view.speed
        stops, give_way_s = [], None
        for lane, start in zip(corridor.lanes, corridor.starts.tolist(), strict=True):
            if start + lane.path.length < view.centre_s:
                self._halted_s.pop(lane.id, None)
                self._red_s.pop(lane.id, None)
                continue
            if start > horizon:
                break
            line = start + lane.stop_line_m
            # A car that is past the line, but not yet in the junction, can still wait there.
            if view.front_s < max(line, start) + 1.0 and (cause := self._cause(view, lane, line)):
                stops.append(Lead.line(cause, max(line - SHORT_OF_LINE_M - to_front, view.s - 0.3)))
            if give_way_s is None and lane.junction and _gives_way(view, lane):
                give_way_s = line
        stops += _keep_junction_clear(view)
        if corridor.end is not None and corridor.end < horizon:
            room = MERGING_ROOM_M if corridor.merge else SHORT_OF_LINE_M
            stops.append(Lead.line(LANE_END, corridor.end - room - to_front))
        return Rules(stops, give_way_s)

    def _cause(self, view: View, lane: Lane, line: float) -> str:
        now, room = view.present.clock_s, line - view.front_s
        light = view.present.lights.get(lane.id, Light.UNKNOWN)
        if light is Light.GREEN:
            self._red_s.pop(lane.id, None)
        elif light in STOPPING_MPS2:
            braking_room = max(room - 0.3 * view.speed, 0.0) + 0.3
            if lane.id in self._red_s or view.speed**2 < 2 * STOPPING_MPS2[light] * braking_room:
                self._red_s[lane.id] = now
                return "a red light" if light is Light.RED else "an amber light"
        elif now - self._red_s.get(lane.id, -1e9) < REMEMBER_RED_S:
            return "a red light"
        elif lane.sign is Sign.STOP:
            if view.speed < 0.15 and room < 3.0:
                self._halted_s.setdefault(lane.id, now)
            can_stop = view.speed**2 < 2 * STOPPING_MPS2[Light.RED] * (max(room, 0.0) + 0.1)
            if can_stop and now - self._halted_s.get(lane.id, now) < HALT_S:
                return "a stop sign"
        return ""


def _gives_way(view: View, lane: Lane) -> bool:
    turn, light = Turn.through(lane.turn_rad), view.present.lights.get(lane.id, Light.UNKNOWN)
    across_traffic = turn.value == view.corridor.roadmap.driving_side.other.value
    if light is not Light.UNKNOWN:
        return across_traffic
    return lane.sign is not Sign.NONE or turn is not Turn.STRAIGHT


def _keep_junction_clear(view: View) -> list[Lead]:
    """Waits before a junction while a standing vehicle leaves no room beyond it."""
    span, others, vehicle = view.corridor.next_junction(view.front_s), view.others, view.vehicle
    if span is None or span[1] - span[0] > LONGEST_BOX_M:
        return []
    rear = others.s - others.half_length
    blocking = others.still & (np.abs(others.d) < vehicle.width_m / 2) & (rear > span[0])
    blocking &= rear < span[1] + vehicle.length_m + STANDOFF_M
    line = span[0] - SHORT_OF_LINE_M - vehicle.axle_to_front_m
    can_stop = view.speed**2 < 2 * STOPPING_MPS2[Light.AMBER] * (line - view.s + SHORT_OF_LINE_M)
    return [Lead.line("a queue beyond the junction", line)] if can_stop and blocking.any() else []
