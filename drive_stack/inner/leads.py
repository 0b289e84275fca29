"""Which of those going our way are, or will be, in the car's course."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from drive_stack.inner.course import Course
from drive_stack.inner.view import View
from drive_stack.world.scene import Kind
from planners.pace import BRISK, STAGES, TIMES, URGENT, Lead

STANDOFF_M = 2.0
SHORTEST_HEADWAY_S = 0.6  # With the standoff, this makes the smallest safe gap.
LEAVING_HEADWAY_S = 0.3  # Behind a car whose lane we are leaving.
MARGIN_M, VULNERABLE_MARGIN_M = 0.15, 0.28
ABREAST_MARGIN_M = 0.45
LEVEL_M = 0.8  # A car whose front is this close to ours is given way to.
PASSABLE_MPS = 1.5
PASSING_STAGES = 7
STEERING_ROOM_M = 3.5
CUT_IN_MPS2 = 4.0  # A forecast alone does not justify braking harder than this.
MOST_LEADS = 3


@dataclass(frozen=True)
class Following:
    headway_s: float
    gap_m: float | None = None  # A gap that was asked for, which overrides the headway.
    may_pull_out: bool = False  # Stop far enough behind a car to steer round it.
    eager: bool = False  # Settle on the gap briskly, as when it has just been asked for.


def find_leads(view: View, course: Course, following: Following, end_offset: float) -> list[Lead]:
    flow, vehicle = view.flow, view.vehicle
    half_widths = flow.half_width + vehicle.width_m / 2
    kinds = view.present.agents.kinds[flow.rows, None]
    vulnerable = (kinds == Kind.PEDESTRIAN) | (kinds == Kind.BICYCLE)
    clearance = course.clearance(flow.s, flow.d, flow.half_length, half_widths)
    limits = flow.s - flow.half_length - vehicle.axle_to_front_m
    abreast = (limits[:, :1] < view.s) & ~view.others.still[flow.rows, None]
    margin = np.where(
        abreast, ABREAST_MARGIN_M, np.where(vulnerable, VULNERABLE_MARGIN_M, MARGIN_M)
    )
    blocks = clearance < margin
    # A moving car that we pull out from behind is in the way until we are really out.
    own_d = course.likely(view.centre_s + view.speed * TIMES)
    behind = (np.abs(flow.d - own_d) < half_widths) & (flow.speed[:, :1] > PASSABLE_MPS)
    blocks |= behind & behind[:, :1] & ~abreast
    # Who is in front is decided now, or when they come into the way.
    fronts = flow.s + flow.half_length - view.front_s - view.speed * TIMES
    in_front = (
        np.maximum(fronts[:, 0], fronts[np.arange(len(fronts)), blocks.argmax(axis=1)]) > -LEVEL_M
    )
    candidates = np.flatnonzero(blocks.any(axis=1) & in_front)

    # The nearest matters, and so do those that would come to rest nearest.
    rests = limits[candidates, 0] + flow.speed[candidates, 0] ** 2 / 5
    order = candidates[np.argsort(rests)].tolist()
    order.sort(key=lambda i: limits[i, 0] > limits[candidates, 0].min())
    leads = []
    for i in order:
        first = int(blocks[i].argmax())
        overrun = view.s + view.speed * TIMES - limits[i]
        firm = bool(overrun[first] <= CUT_IN_MPS2 * TIMES[first] ** 2 / 2)
        haste = BRISK if following.eager else 1.0
        if not firm:
            if overrun[min(first + PASSING_STAGES, STAGES)] > 2 * flow.half_length[i, 0]:
                continue  # We are past it sooner than we could be behind it.
            closing_in = clearance[i].min() < min(clearance[i, 0] - MARGIN_M, ABREAST_MARGIN_M)
            haste = URGENT if closing_in or clearance[i].min() < MARGIN_M else BRISK
        speed = float(flow.speed[i, 0])
        standoff_m, headway_s = STANDOFF_M, following.headway_s
        if abs(flow.d[i, 0] - end_offset) > half_widths[i, 0] + MARGIN_M:
            standoff_m, headway_s = STANDOFF_M / 2, LEAVING_HEADWAY_S
        elif following.gap_m is not None:
            headway_s = SHORTEST_HEADWAY_S
            standoff_m = max(following.gap_m - headway_s * speed, STANDOFF_M)
        elif following.may_pull_out:
            standoff_m += STEERING_ROOM_M * max(1 - speed / 4, 0.0)
        cause = f"{view.name(flow.rows[i])} ahead"
        way = limits[i], flow.speed[i], blocks[i]
        leads.append(Lead(cause, *way, standoff_m, headway_s, haste, firm))
        if len(leads) == MOST_LEADS:
            break
    return leads
