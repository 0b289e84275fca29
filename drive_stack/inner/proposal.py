"""Poses one way of driving as an MPC problem, and solves it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drive_stack.inner.course import Course, Shift
from drive_stack.inner.crossing import find_crossers
from drive_stack.inner.leads import Following, find_leads
from drive_stack.inner.rules import Rulebook
from drive_stack.inner.view import View
from drive_stack.world.roadmap import Access
from drive_stack.world.side import Side
from planners import mpc
from planners.boxes import Floats
from planners.pace import TIMES, Lead, Mode, Pace, sketch
from planners.vehicle import Vehicle

KEEP_CLEAR_M = 0.5
LINE_ALLOWANCE_M = 0.3
OFF_COURSE_M = 0.25  # The car may always be this far from its course, in or out of its lane.
RELEASE_MPS3 = 5.0


@dataclass(frozen=True, eq=False)
class Proposal:
    view: View
    shift: Shift
    states: Floats  # The MPC's, or the reference that it was given if it failed.
    solved: bool
    intrusion_m: float
    binding: str

    def trajectory(self) -> Floats:
        """In the map frame, with the columns that the tracker takes."""
        states = self.states
        x, y, heading = self.view.corridor.path.place(states[:, mpc.S], states[:, mpc.D])
        times = self.view.present.clock_s + TIMES
        return np.column_stack(
            [times, x, y, heading + states[:, mpc.ANGLE], states[:, mpc.SPEED :]]
        )


class Proposer:
    def __init__(self, vehicle: Vehicle) -> None:
        self.mpc = mpc.Mpc(vehicle)
        self._rulebook = Rulebook()

    def propose(
        self, view: View, shift: Shift, mode: Mode, following: Following, halts: Sequence[Lead] = ()
    ) -> Proposal:
        course, rules = Course(view, shift), self._rulebook.read(view)
        ahead = find_leads(view, course, following, shift.end)
        leads = [
            *ahead,
            *find_crossers(view, course, rules.give_way_s, ahead),
            *rules.stops,
            *halts,
        ]
        pace = sketch(view.s, view.speed, mode, view.corridor.cap, leads)
        reference, stages = _problem(view, course, pace, leads)
        ego = view.present.ego
        # Near rest, a deceleration too strong to ease off in time would predict reversing.
        accel = max(
            ego.accel, -((2 * RELEASE_MPS3 * ego.speed) ** 0.5), -view.vehicle.max_brake_mps2
        )
        accel = min(accel, mpc.MAX_ACCEL_MPS2)
        start = np.array([view.s, view.d, view.angle, ego.speed, accel, ego.steer])
        if solution := self.mpc.solve(start, reference, stages):
            return Proposal(view, shift, solution.states, True, solution.intrusion_m, pace.binding)
        return Proposal(view, shift, reference, False, np.inf, pace.binding)


def _problem(
    view: View, course: Course, pace: Pace, leads: Sequence[Lead]
) -> tuple[Floats, mpc.Stage]:
    corridor, vehicle, path = view.corridor, view.vehicle, view.corridor.path
    reach = vehicle.axle_to_centre_m
    curvature = np.interp(pace.s, path.s, path.curvature, left=0.0, right=0.0)
    centre, front = course.wanted(pace.s + np.array([[reach], [vehicle.axle_to_front_m]]))
    # The rear axle trails the centre's course: it points from where that was to where it is.
    behind, before = course.wanted(pace.s + np.array([[-reach], [reach]]))
    under = course.wanted(pace.s)
    angle = np.arctan((before - behind) / (2 * reach))
    bend = (before - 2 * under + behind) / reach**2
    steer = np.arctan(vehicle.wheelbase_m * (curvature + bend))
    steer = np.clip(steer, -vehicle.max_steer_rad, vehicle.max_steer_rad)
    offset = centre - reach * np.sin(angle) + curvature * reach**2 / 2
    reference = np.column_stack([pace.s, offset, angle, pace.speed, pace.accel, steer])

    max_station = pace.s + 100.0
    for lead in leads:
        if lead.firm:
            clear = np.maximum(lead.limit - KEEP_CLEAR_M, view.s)
            max_station = np.where(lead.blocks, np.minimum(max_station, clear), max_station)
    samples = path.indices(pace.s + vehicle.axle_to_front_m)
    # A painted line may be brushed, but not the edge of the road.
    left, right = (
        corridor.room(side, samples)
        - vehicle.width_m / 2
        + LINE_ALLOWANCE_M * (corridor.beside(side).access[samples] != Access.NOTHING)
        for side in Side
    )
    return reference, mpc.Stage(
        curvature=curvature,
        centre_offset=centre,
        max_station=max_station,
        max_speed=np.maximum(corridor.limit[samples], pace.speed + 0.6 * (pace.accel < 0)),
        min_offset=np.minimum(-right, front - OFF_COURSE_M),
        max_offset=np.maximum(left, front + OFF_COURSE_M),
    )
