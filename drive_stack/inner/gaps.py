"""Whether a planned move sideways leaves everyone enough room."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

import numpy as np

from drive_stack.inner.leads import MARGIN_M
from drive_stack.inner.proposal import Proposal
from planners import mpc
from planners.boxes import Floats
from planners.pace import TIMES

UNEASE_S2_M = 0.14  # Each m/s of closing adds this many seconds to the headway that a driver wants.
YIELDING_MPS2 = 2.0  # The most braking that may be asked of a faster follower.
UNNOTICED_S = 2.5  # Past the plan's end, a follower who never reacts must still not reach us.
NEAR_M = 0.7  # Sideways, this close counts as in someone's way.

Speeds = TypeVar("Speeds", float, Floats)


class Margins(NamedTuple):
    standoff_m: float
    ahead_s: float
    behind_s: float
    closing: float  # The share of a follower's braking distance that must be there.
    braking_mps2: float
    intrusion_m: float


TO_START = Margins(1.5, 0.25, 0.55, 1.0, 2.5, 0.05)
TO_CONTINUE = Margins(0.8, 0.05, 0.3, 0.65, 6.0, 0.5)
"""Looser, so that a neighbour who hovers at the threshold cannot make the decision flip."""


def room_behind(margins: Margins, follower: Speeds, own: Speeds) -> Speeds:
    """The gap that a follower needs: more if it is closing, and less if we are pulling away."""
    closing = follower - own
    gaining = (closing + abs(closing)) / 2
    dynamic = closing * UNEASE_S2_M * follower + gaining**2 / (2 * YIELDING_MPS2)
    headway = margins.behind_s * follower + margins.closing * dynamic
    least = margins.ahead_s * follower
    return margins.standoff_m + (headway + least + abs(headway - least)) / 2


def objection(proposal: Proposal, margins: Margins, where: str) -> str:
    """Why the proposal's shift is unsafe, or nothing. `where` says where it leads."""
    view, states = proposal.view, proposal.states
    flow, vehicle = view.flow, view.vehicle
    s, speed = states[:, mpc.S] + vehicle.axle_to_centre_m, states[:, mpc.SPEED]
    d = states[:, mpc.D] + vehicle.axle_to_front_m / 2 * np.sin(states[:, mpc.ANGLE])
    touching = flow.half_width + vehicle.width_m / 2
    start, end = proposal.shift.start, proposal.shift.end
    # Whoever is on the side that we come from is not being cut in on.
    beyond = np.sign(end - start) * (flow.d[:, 0] - (start + end) / 2) > 0
    inside = np.abs(flow.d - end) < touching + MARGIN_M
    meets = inside & ((np.abs(flow.d - d) < touching + NEAR_M) | (TIMES[-1] == TIMES))
    there = beyond & meets.any(axis=1)
    # A follower is not counted on to slow down.
    pace = np.maximum(flow.speed, flow.speed[:, :1])
    others = np.where(
        flow.s[:, :1] > s[0], flow.s, np.maximum(flow.s, flow.s[:, :1] + pace * TIMES)
    )
    gap = np.abs(others - s) - flow.half_length - vehicle.length_m / 2

    for i in sorted(np.flatnonzero(there), key=lambda i: gap[i, 0]):
        name, when = view.name(flow.rows[i]), meets[i]
        ahead = flow.s[i, 0] > s[0]
        if (gap[i, 0] < 0 and inside[i, 0]) or ((others[i] > s) != ahead)[when].any():
            slowly = gap[i, 0] < 0 or ahead
            return f"{name} is {'alongside' if slowly else 'closing fast'} {where}"
        if ahead:
            if (gap[i] < margins.standoff_m + margins.ahead_s * speed)[when].any():
                return f"{name} is too close ahead {where}"
            continue
        closing = pace[i, -1] - speed[-1]
        noticed = when & (TIMES[when.argmax()] + 1.5 >= TIMES)
        short = (gap[i] < room_behind(margins, pace[i], speed))[noticed].any()
        if (
            short
            or gap[i, -1] - margins.closing * UNNOTICED_S * max(closing, 0) < margins.standoff_m
        ):
            fast = pace[i, 0] > speed[0] + 1.5
            return f"{name} is {'closing fast' if fast else 'too close behind'} {where}"

    braking = -states[:, mpc.ACCEL].min()
    if proposal.intrusion_m > margins.intrusion_m or braking > margins.braking_mps2:
        return f"I would have to brake too hard for {proposal.binding or 'what is ahead'}"
    return ""
