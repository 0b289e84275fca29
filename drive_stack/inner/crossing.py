"""Who crosses the car's course, and whether to go first or to give way."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from drive_stack.inner.course import Course
from drive_stack.inner.view import View, drift, speeds_ahead, travelled
from drive_stack.world.scene import HEADING, LENGTH, VX, WIDTH, Kind
from planners.boxes import Floats, Ints
from planners.pace import BRISK, TIMES, Lead

STEP_S = 0.25
FORECAST = np.arange(0.0, 7.01, STEP_S)
TRUSTED_S = 3.0  # How far ahead a vehicle is believed while we have the right of way.
WALKER_TRUSTED_S = 4.5
ONCOMING = -math.cos(math.radians(25))
MARGIN_M, WALKER_MARGIN_M = 0.1, 0.6
FIRST_BY_S, LAST_BY_S = 1.2, 0.7  # Time to spare when going before, and after, another.
MOVING_OFF_MPS2 = 1.2
ZONE_M = 10.0  # Of a path that runs on along ours, this much must be cleared.
BERTH_M, STANDOFF_M = 3.0, 1.5
YIELD_MPS2 = 3.0


def find_crossers(
    view: View, course: Course, give_way_s: float | None, ahead: Sequence[Lead]
) -> list[Lead]:
    """`give_way_s` is where the car's front waits if it has to give way at the junction ahead."""
    others, vehicle = view.others, view.vehicle
    pace = np.hypot(others.along, others.across)
    nearing = (others.across * others.d < 0) | (np.abs(others.d) < 6.0)
    in_reach = np.abs(others.d) < 5.0 + pace * FORECAST[-1]
    rows = np.flatnonzero(~others.flowing & nearing & in_reach & (others.s > view.s - 20.0))
    if not len(rows):
        return []

    s, d, half_length, half_width = _forecast(view, rows)
    walker = view.present.agents.kinds[rows, None] == Kind.PEDESTRIAN
    clearance = course.clearance(s, d, half_length, half_width + vehicle.width_m / 2)
    trusted_s = np.where(walker, WALKER_TRUSTED_S, TRUSTED_S if give_way_s is None else np.inf)
    blocks = (clearance < np.where(walker, WALKER_MARGIN_M, MARGIN_M)) & (trusted_s >= FORECAST)

    leads = []
    for i in np.flatnonzero(blocks.any(axis=1)):
        when = blocks[i]
        arrives_s, leaves_s = FORECAST[when][[0, -1]] + (-STEP_S, STEP_S)
        first = int(when.argmax())
        if s[i, first] < view.front_s - 1.0:
            continue  # It would meet our side or tail, and braking keeps us in its way.
        near = max(float((s[i] - half_length[i])[when].min()), s[i, first] - ZONE_M)
        far = min(float((s[i] + half_length[i])[when].max()), s[i, first] + ZONE_M)
        enters_s = _time_to(view, near - view.front_s)
        clears_s = _time_to(view, far - view.front_s + vehicle.length_m)
        clears_s = max(
            [clears_s, *(_makes_room_s(lead, far + vehicle.rear_overhang_m) for lead in ahead)]
        )
        room = near - view.front_s
        # Time to spare is not worth hard braking.
        spare = 1.0 if walker[i, 0] or view.speed**2 < 2 * YIELD_MPS2 * room else 0.2
        clear_s = leaves_s + spare * LAST_BY_S
        if enters_s > clear_s or clears_s + spare * FIRST_BY_S < arrives_s:
            continue
        # A vehicle that is still coming may turn towards us.
        standoff_m = BERTH_M if walker[i, 0] or arrives_s > 2 * STEP_S else STANDOFF_M
        if give_way_s is not None and not walker[i, 0] and 0 < near - give_way_s < ZONE_M * 3:
            can_wait = view.speed**2 < 2 * YIELD_MPS2 * (give_way_s - view.front_s + 0.5)
            standoff_m = max((near - give_way_s) * can_wait, standoff_m)
        # For a vehicle it is enough to arrive after it has gone, without stopping.
        rolling = max(2 * (room - standoff_m) / clear_s - view.speed, 0.0) * (not walker[i, 0])
        speed = np.full(len(TIMES), min(rolling, view.speed))
        limit = near - vehicle.axle_to_front_m - speed * (clear_s - TIMES)
        cause = f"{view.name(int(rows[i]))} crossing"
        leads.append(Lead(cause, limit, speed, clear_s >= TIMES, standoff_m, haste=BRISK))
    return sorted(leads, key=lambda lead: lead.limit[0])[:2]


def _forecast(view: View, rows: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """Station, offset and half sizes by agent and time. Only oncoming cars follow bends."""
    others, states, path = view.others, view.present.agents.states[rows], view.corridor.path
    speed = np.hypot(others.along[rows], others.across[rows])
    walker = view.present.agents.kinds[rows] == Kind.PEDESTRIAN
    speeds = speeds_ahead(speed, view.present.accels[rows] * ~walker, FORECAST)
    travel = travelled(speeds, STEP_S)

    s = others.s[rows, None] - travel
    d = others.d[rows, None] + drift(others.across[rows], FORECAST)
    half_length = np.repeat(others.half_length[rows, None], len(FORECAST), axis=1)
    half_width = np.repeat(others.half_width[rows, None], len(FORECAST), axis=1)
    at_junction = view.corridor.junction[path.indices(others.s[rows])]
    straight = walker | at_junction | (others.facing[rows] > ONCOMING)
    if straight.any():
        own = states[straight]
        direction = own[:, None, VX:] / speed[straight, None, None]
        points = own[:, None, :HEADING] + direction * travel[straight, :, None]
        s[straight], d[straight] = path.project(points)
        turn = own[:, HEADING, None] - path.heading[path.indices(s[straight])]
        cos, sin = np.abs(np.cos(turn)), np.abs(np.sin(turn))
        length, width = own[:, LENGTH, None], own[:, WIDTH, None]
        half_length[straight] = (length * cos + width * sin) / 2
        half_width[straight] = (width * cos + length * sin) / 2
    return s, d, half_length, half_width


def _time_to(view: View, distance_m: float) -> float:
    """How soon the car could cover a distance, picking up speed as far as the road there allows."""
    if distance_m <= 0:
        return 0.0
    free = math.sqrt(view.speed**2 + 2 * MOVING_OFF_MPS2 * distance_m)
    arriving = min(free, view.corridor.cap(view.s + distance_m), max(view.speed, 8.0))
    return 2 * distance_m / (view.speed + arriving)


def _makes_room_s(lead: Lead, station: float) -> float:
    """How soon the car ahead will have moved far enough for ours to reach a station."""
    short_m = station + lead.standoff_m - float(lead.limit[0])
    return short_m / max(float(lead.speed.mean()), 0.1)
