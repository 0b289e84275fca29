"""One tick: sense, follow the script, supervise, plan, track, and brake if that is not enough."""

from __future__ import annotations

import logging
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from drive_stack.inner.driver import CONTROLLED_STOP, Driver
from drive_stack.inner.goals.goal import Moment
from drive_stack.inner.interface import URGENT, Decision, Order, Progress, Status
from drive_stack.inner.router import Router
from drive_stack.inner.senses import STALE_S, Present, Senses
from drive_stack.inner.settings import Settings
from drive_stack.inner.situation import Situation
from drive_stack.inner.stopping import stop_trajectory, to_standstill
from drive_stack.inner.supervisor import Supervisor
from drive_stack.inner.survey import survey
from drive_stack.inner.task import Task
from drive_stack.inner.view import View, name_of
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import Observation
from planners import lqr
from planners.boxes import Floats
from planners.brake import EmergencyBrake
from planners.vehicle import PACIFICA, Control, Vehicle
from schedulingdsl import Planner

MEMORY_S = 10.0  # How long ago an instruction may have been spoken and still be measured from then.


class InnerLoop:
    def __init__(
        self,
        roadmap: RoadMap,
        route: Sequence[str] = (),
        settings: Settings | None = None,
        vehicle: Vehicle = PACIFICA,
        *,
        supervised: bool = True,
    ) -> None:
        """Only the benchmark's comparison runs unsupervised, granting any lane that exists."""
        settings = settings or Settings()
        _ = roadmap.driving_side  # Builds the map's search trees before the first tick.
        router = Router(roadmap, route, settings.unposted_limit_mps)
        self.hold = ""  # A reason to make a controlled stop, and to stay stopped.
        self._vehicle = vehicle
        self._senses = Senses(vehicle, settings.period_s)
        self._supervisor = Supervisor(router, vehicle, checks_traffic=supervised)
        self._driver = Driver(router, self._supervisor, settings)
        self._tracker = lqr.Tracker(vehicle, settings.period_s)
        self._brake = EmergencyBrake(vehicle)
        self._task: Task | None = None
        self._orders: list[Order] = []
        self._memory: deque[Status] = deque(maxlen=round(MEMORY_S / settings.period_s))
        self._control = Control(0.0, 0.0)
        self._unsolved_s = 0.0

    def step(
        self, observation: Observation, orders: Sequence[Order] = (), now_s: float | None = None
    ) -> Decision:
        """Always gives a valid command. `now_s` is the present, if the observation may be old."""
        time_s = observation.time_s if now_s is None else max(now_s, observation.time_s)
        if not math.isfinite(time_s):
            time_s = self._memory[-1].time_s if self._memory else 0.0
        self._orders += orders
        present = self._senses.update(observation, time_s, self._control)
        try:
            view = present and self._supervisor.look(present)
            fault = self._senses.fault or "the car is not on a mapped lane"
            decision = (
                self._drive(time_s, view) if view else self._stop_blind(time_s, present, fault)
            )
        except Exception:
            # A moving car needs a command even if planning has a bug.
            logging.getLogger(__name__).exception("planning failed at %.1f s", time_s)
            decision = self._stop_blind(time_s, present, "the planner has an error")
        self._control = decision.control
        self._memory.append(decision.status)
        return decision

    def _drive(self, time_s: float, view: View) -> Decision:
        driver, present, situation = self._driver, view.present, survey(view)
        self._take_orders(present, situation)
        failing = "the planner is failing" if self._unsolved_s > STALE_S else ""
        fault = self._senses.fault or failing or self.hold
        if fault:
            self._supervisor.withdraw()
            proposal = driver.halt()
        else:
            situation = self._task.update(Moment(view, situation)) if self._task else situation
            proposal = driver.drive(view, situation)
        self._unsolved_s = 0.0 if proposal.solved else self._unsolved_s + present.dt

        trajectory = proposal.trajectory()
        control = self._tracker.control(present.ego, trajectory, present.clock_s)
        control, emergency = self._guard(present, control, trajectory)
        now = Moment(view, situation)
        progress = self._task.progress(now, proposal.binding) if self._task else Progress()
        planner = Planner.STOP if fault else driver.planner
        status = Status(
            time_s,
            progress,
            situation,
            driver.requested,
            planner,
            proposal.binding,
            emergency,
            fault,
        )
        if emergency:
            trajectory = stop_trajectory(present.ego, -control.accel, self._vehicle, trajectory)
        elif fault:
            trajectory = to_standstill(trajectory, CONTROLLED_STOP.decel, self._vehicle)
        return Decision(control, status, _starting_at(time_s, trajectory))

    def _stop_blind(self, time_s: float, present: Present | None, fault: str) -> Decision:
        """With no lane to follow, a controlled stop that holds the steering."""
        control, emergency = Control(-CONTROLLED_STOP.decel, self._control.steer), ""
        path = np.zeros((0, lqr.STEER + 1))
        if present:
            control, emergency = self._guard(present, control, None)
            ego = present.ego._replace(steer=control.steer)
            path = _starting_at(time_s, stop_trajectory(ego, -control.accel, self._vehicle))
        progress = self._memory[-1].progress if self._memory else Progress()
        status = Status(time_s, progress, planner=Planner.STOP, emergency=emergency, fault=fault)
        return Decision(control, status, path)

    def _guard(
        self, present: Present, control: Control, trajectory: Floats | None
    ) -> tuple[Control, str]:
        agents = present.agents
        threat = self._brake.check(
            present.ego, trajectory, agents.states, present.accels, present.dt
        )
        if threat is None:
            return control, ""
        cause = f"{name_of(agents.kinds[threat.row])} {threat.ttc_s:.1f} s ahead"
        return control._replace(accel=-self._vehicle.max_brake_mps2), cause

    def _take_orders(self, present: Present, situation: Situation) -> None:
        orders, self._orders = self._orders, []
        for order in orders:
            if self._task is None or order.task == URGENT or order.task != self._task.number:
                then = (past.situation for past in self._memory if past.time_s == order.heard_s)
                self._task = Task(order, self._driver, next(then, situation), self._task)
            self._task.receive(order, present.clock_s)


def _starting_at(time_s: float, trajectory: Floats) -> Floats:
    """On the scene's clock, and without the solver's hints of reversing at a standstill."""
    path = trajectory.copy()
    path[:, lqr.TIME] += time_s - path[0, lqr.TIME]
    path[:, lqr.SPEED] = np.maximum(path[:, lqr.SPEED], 0.0)
    return path
