"""Grants a manoeuvre only while it is safe. It never prepares one: that is the script's job."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from drive_stack.inner import access
from drive_stack.inner.corridor import Corridor
from drive_stack.inner.course import Shift
from drive_stack.inner.gaps import TO_CONTINUE, TO_START, objection
from drive_stack.inner.halting import SpotFinder, must_drive_on
from drive_stack.inner.leads import SHORTEST_HEADWAY_S, Following
from drive_stack.inner.proposal import Proposal, Proposer
from drive_stack.inner.router import LOST_M, LOST_RAD, Router
from drive_stack.inner.senses import Present
from drive_stack.inner.view import View
from drive_stack.world.side import Side
from planners import mpc
from planners.pace import TIMES, Lead, Mode
from planners.vehicle import Vehicle

CHANGE_S, RETURN_S, SIDESTEP_S = 3.6, 3.0, 3.0
WARY_CHANGE_S = 4.8  # With a car two lanes over, which a brisk change would be aimed at.
WARY_M = 12.0
UNHURRIED_M = 17.0
STEERING_OUT_M = 4.3  # The least room in which the car can steer out from behind another.
WINDING_MPS = 1.3  # The speed at which the steering can keep up with the sharpest change.
IN_LANE_M = 1.8
ABORT_AFTER_S = 0.25  # A change must look unsafe for this long.
RETRY_S = 1.5
NO_RETURN_S = 0.4  # The point of no return: this long before the centre crosses the line.
SETTLED_M, SETTLED_RAD, SETTLED_S = 0.4, 0.07, 0.6
FOLLOWER_M, FOLLOWER_S = 10.0, 2.2  # A car further back than this does not set our pace.
PULL_AWAY_MPS = 1.0
MERGING_ACCELS = (4.0, 8.0), (1.0, 1.5)  # By speed: slow changes are sharp ones.
MERGING_MPS2, PULLING_IN_MPS2 = 0.6, 1.3  # The hardest slowing for the sake of a set speed.
PULLING_IN_MPS = 6.0
SHOULDER_MPS2 = 2.5
BLEND_IN_S = 3.5  # After a change, the new lane's pace is kept this long, or until asked.
MERGE_M = 1.2  # Pulling out by more than this needs a gap, as a lane change does.
PLACE_TO_STOP = "the place to stop"


@dataclass(frozen=True)
class Request:
    mode: Mode  # While any manoeuvre is pending.
    following: Following
    set_speed: float
    most_speed: float = np.inf  # For merging.
    kept_gap: Following | None = None  # The passenger's, which holds while merging too.
    change: Side | None = None
    stop: bool = False
    at_kerb: bool = False


@dataclass
class _Change:
    side: Side
    origin: Corridor
    origin_d: float = 0.0
    unsafe_s: float = 0.0
    settled_s: float = 0.0


class Supervisor:
    def __init__(self, router: Router, vehicle: Vehicle, *, checks_traffic: bool = True) -> None:
        self._objection = objection if checks_traffic else lambda *_: ""
        self.proposer = Proposer(vehicle)
        self.denial = ""  # Why the last request was not granted.
        self.changes = 0  # Lane changes completed.
        self.halting = False
        self._router, self._vehicle = router, vehicle
        self._corridor: Corridor | None = None
        self._view: View | None = None
        self._shift = Shift()
        self._change: _Change | None = None
        self._spots = SpotFinder()
        self._retry_s = self._blend_s = -np.inf

    @property
    def changing(self) -> Side | None:
        return self._change.side if self._change else None

    def look(self, present: Present) -> View | None:
        """Starts a tick: the view from the lane that holds the car's centre; None off the map."""
        view = self._view = self._follow(present)
        self._shift = self._shift.advanced(present.ego.speed, present.dt)
        if view is None or self._change is None:
            return view
        change = self._change
        settled = abs(view.centre_d) < SETTLED_M and abs(view.angle) < SETTLED_RAD
        change.settled_s = change.settled_s + present.dt if settled else 0.0
        if change.settled_s > SETTLED_S:
            self._change, self._blend_s = None, present.clock_s + BLEND_IN_S
            self.changes += 1
        crossed = view.edge(change.side.other) > 0
        return view if crossed else View(change.origin, present, self._vehicle)

    def withdraw(self) -> None:
        """Goes back, if a lane change has not passed its point of no return."""
        view, change = self._view, self._change
        if view is None or change is None:
            return
        sideways = change.side.sign * view.speed * np.sin(view.angle)
        if view.edge(change.side.other) + NO_RETURN_S * sideways < 0:
            self._corridor, self._change = change.origin, None
            self._view = View(change.origin, view.present, self._vehicle)
            self._shift = Shift.begin(self._view, change.origin_d, RETURN_S)
            self._retry_s = view.present.clock_s + RETRY_S

    def stop_blending(self) -> None:
        self._blend_s = -np.inf

    def drive(self, request: Request) -> Proposal:
        """What to follow this tick: the request if it is granted, and otherwise the lane."""
        waiting = self._view is not None and self._view.present.clock_s < self._retry_s
        self.denial, self.halting = self.denial if waiting else "", False
        if not request.stop:
            self._spots.forget()
        granted = self._continue(request) if self._change else None
        moving_off = request.change or (request.mode.speed > 0 and not request.stop)
        if abs(self._shift.end) > MERGE_M and moving_off:
            granted = None if waiting or self.denial else self._rejoin(request)
            request = replace(request, mode=replace(request.mode, speed=0.0, decel=SHOULDER_MPS2))
        elif not granted and request.change and not waiting and not self.denial:
            granted = self._start(request, request.change)
        if not granted and request.stop and not request.change:
            granted = self._halt(request)
        return granted or self._keep_lane(request)

    def _follow(self, present: Present) -> View | None:
        if self._corridor:
            view = View(self._corridor, present, self._vehicle)
            astray = abs(view.centre_d - self._shift.offsets(np.zeros(1), view.speed)[0])
            within = -LOST_M < view.s < self._corridor.path.length + LOST_M
            if within and astray < LOST_M / 2 and abs(view.angle) < LOST_RAD:
                self._corridor = self._router.renew(self._corridor, view.centre_s)
                same = self._corridor is view.corridor
                return view if same else View(self._corridor, present, self._vehicle)
        lane = self._router.find(*self._vehicle.centre(present.ego), present.ego.heading)
        self._corridor, self._change = self._router.corridor(lane) if lane else None, None
        if self._corridor is None:
            return None
        view = View(self._corridor, present, self._vehicle)
        shift = Shift.begin(view, 0.0, RETURN_S)
        drifting_out = shift.momentum * shift.start > 0
        self._shift = (
            replace(shift, momentum=0.0, duration_s=RETURN_S / 2) if drifting_out else shift
        )
        return view

    @property
    def view(self) -> View:
        """From the lane that is being driven in, or changed to."""
        if self._view is None:
            raise RuntimeError("the car is off the map")
        return self._view

    def _start(self, request: Request, side: Side) -> Proposal | None:
        view = self.view
        room_m = _room_ahead(view)
        if room_m < STEERING_OUT_M:
            self.denial = "there is no room ahead to pull out"
            return None
        # A slow change is made shorter only to get round a queue, or into a short stretch of lane.
        for least_m in (UNHURRIED_M, 0.0) if room_m > UNHURRIED_M else (0.0,):
            length_m = Shift(0.0, 3.5, CHANGE_S, least_m=least_m).length(view.speed)
            lane = access.lane_beside(view, side, length_m)
            if not isinstance(lane, str):
                break
        if isinstance(lane, str):
            self.denial = lane
            return None
        target = View(self._router.corridor(lane), view.present, self._vehicle)
        if reason := access.unfit(view, target, side, length_m):
            self.denial = reason
            return None
        duration_s = WARY_CHANGE_S if _car_beyond(target, side) else CHANGE_S
        proposal = self._merge(target, Shift.begin(target, 0.0, duration_s, least_m), request)
        self.denial = self._objection(proposal, TO_START, f"in the {side} lane")
        travel = proposal.states[-1, mpc.S] - target.s
        if not self.denial and travel < length_m / 2 and proposal.states[-1, mpc.SPEED] < 1.0:
            self.denial = "there is no room ahead to pull out"
        if self.denial:
            return None
        self._change = _Change(side, view.corridor)
        self._corridor, self._view, self._shift = target.corridor, target, proposal.shift
        return proposal

    def _rejoin(self, request: Request) -> Proposal | None:
        """Leaving the shoulder is a lane change into the corridor's own lane."""
        view, side = self.view, self.view.corridor.roadmap.driving_side.other
        proposal = self._merge(view, Shift.begin(view, 0.0, CHANGE_S, UNHURRIED_M), request)
        self.denial = self._objection(proposal, TO_START, "in the lane")
        if self.denial:
            return None
        self._change, self._shift = _Change(side, view.corridor, self._shift.end), proposal.shift
        return proposal

    def _continue(self, request: Request) -> Proposal | None:
        change, view = self._change, self.view
        if change is None:
            return None
        proposal = self._merge(view, self._shift, request)
        reason = self._objection(proposal, TO_CONTINUE, f"in the {change.side} lane")
        change.unsafe_s = change.unsafe_s + view.present.dt if reason else 0.0
        if change.unsafe_s > ABORT_AFTER_S:
            self.withdraw()
        if self._change is None:
            self.denial = reason
            return None
        return proposal

    def _merge(self, view: View, shift: Shift, request: Request) -> Proposal:
        """Drives to suit the lane being entered: up past its follower's speed, and close behind."""
        flow = view.flow
        s, speed = flow.s[:, 0], flow.speed[:, 0]
        behind = (s < view.centre_s) & (s > view.s - FOLLOWER_M - FOLLOWER_S * speed)
        followers = speed[behind & (np.abs(flow.d[:, 0] - shift.end) < IN_LANE_M)]
        wished = min(request.set_speed, PULLING_IN_MPS) if request.at_kerb else request.set_speed
        most = WINDING_MPS if self._sharp(view, shift) else request.most_speed
        aim = min(max([wished, *followers + PULL_AWAY_MPS]), most)
        accel = float(np.interp(view.speed, *MERGING_ACCELS))
        mode = Mode(aim, accel, PULLING_IN_MPS2 if request.at_kerb else MERGING_MPS2)
        following = request.kept_gap or Following(SHORTEST_HEADWAY_S)
        return self.proposer.propose(view, shift, mode if wished else request.mode, following)

    def _sharp(self, view: View, shift: Shift) -> bool:
        starting = shift.phase < 0.25 and abs(shift.end - shift.start) > MERGE_M
        return starting and not shift.least_m and view.speed < 2 * WINDING_MPS

    def _keep_lane(self, request: Request) -> Proposal:
        view, moving = self.view, request.mode.speed > 0
        if moving and 0 < abs(self._shift.end) <= MERGE_M:
            self._shift = Shift.begin(view, 0.0, SIDESTEP_S)
        cruising = moving and request.mode.speed == request.set_speed and not request.stop
        if cruising and view.present.clock_s < self._blend_s and request.most_speed == np.inf:
            return self._merge(view, self._shift, request)
        return self.proposer.propose(view, self._shift, request.mode, request.following)

    def _halt(self, request: Request) -> Proposal | None:
        view = self.view
        spot = self._spots.spot(view, at_kerb=request.at_kerb)
        if spot is None:
            self.denial = "there is nowhere to stop yet"
            return None
        if must_drive_on(view):
            self.denial = "I do not stop in a junction or on a crosswalk"
        halts, shift = [Lead.line(PLACE_TO_STOP, spot.s)], self._shift
        mode = replace(request.mode, speed=request.set_speed)
        self.halting = True
        sidestep = Shift.begin(view, spot.d, SIDESTEP_S)
        due = spot.s - view.s < max(sidestep.length(view.speed) + 6.0, view.speed**2 / 4)
        if request.at_kerb and due and abs(shift.end - spot.d) > 0.05:
            proposal = self.proposer.propose(view, sidestep, mode, request.following, halts)
            far = abs(spot.d - view.centre_d) > MERGE_M
            if not (far and self._objection(proposal, TO_CONTINUE, "at the roadside")):
                self._shift = sidestep
                return proposal
        return self.proposer.propose(view, shift, mode, request.following, halts)


def _room_ahead(view: View) -> float:
    """From the front bumper to where the nearest car in the lane will be at the horizon."""
    flow = view.flow
    in_lane = (np.abs(flow.d[:, 0]) < IN_LANE_M) & (flow.s[:, 0] > view.centre_s)
    return float(
        (flow.s[:, -1] - flow.half_length[:, 0] - view.front_s)[in_lane].min(initial=np.inf)
    )


def _car_beyond(target: View, side: Side) -> bool:
    """Whether a car in the lane past the target lane will be near, half way through a change."""
    flow, half_way = target.flow, int(TIMES.searchsorted(CHANGE_S / 2))
    beyond = np.abs(side.sign * flow.d[:, 0] - 2 * IN_LANE_M) < IN_LANE_M
    apart = flow.s[:, half_way] - target.centre_s - target.speed * TIMES[half_way]
    return bool((beyond & (np.abs(apart) < WARY_M)).any())
