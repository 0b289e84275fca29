"""Stop, pull over and cancel: typed plans that wait for neither the model nor the outer loop."""

from __future__ import annotations

import math
from dataclasses import replace

from drive_stack.inner.interface import URGENT, Order
from drive_stack.world.plan import Do, Plan, Step
from drive_stack.world.scenario import Instruction
from schedulingdsl import Planner

STOP, PULL_OVER, CANCEL = ((Step(do),) for do in (Do.STOP, Do.PULL_OVER, Do.CANCEL))
SCRIPTS: dict[Plan, str] = {
    STOP: f"true.then({Planner.STOP})",
    PULL_OVER: f"true.then({Planner.PULL_OVER})",
    CANCEL: "",
}
ECHO_S = 1.0  # Within this, an order and an urgent plan that are alike are one instruction.


def plan_of(instruction: Instruction) -> Plan:
    """Its plan if that is urgent, and otherwise the empty one. Beside words a plan is a label."""
    typed = () if instruction.text or instruction.script else instruction.plan or ()
    return typed if typed in SCRIPTS else ()


class OrderGate:
    """Merges urgent plans with the outer loop's orders, and keeps out those that they outdate."""

    def __init__(self) -> None:
        self._waiting: list[Order] = []
        self._latest = Order(URGENT)
        self._now_s = self._barrier_s = -math.inf

    def add(self, order: Order) -> None:
        latest = self._latest
        echoes = latest.task == URGENT and latest.plan and order.plan == latest.plan
        if echoes or order.task == latest.task or order.heard_s > self._barrier_s:
            self._pass(order)

    def add_urgent(self, plan: Plan) -> None:
        latest, self._barrier_s = self._latest, self._now_s
        if latest.plan == plan and abs(self._now_s - latest.heard_s) < ECHO_S:
            self._pass(replace(latest, script=SCRIPTS[plan]))
        else:
            self._pass(Order(URGENT, plan, script=SCRIPTS[plan], heard_s=max(self._now_s, 0.0)))

    def forget(self) -> None:
        """Drops all that has been asked so far, including what is still on its way."""
        self._waiting, self._latest, self._barrier_s = [], Order(URGENT), self._now_s

    def take(self, now_s: float) -> list[Order]:
        if now_s < self._barrier_s - ECHO_S:  # The clock was set back.
            self._barrier_s = now_s
        orders, self._waiting, self._now_s = self._waiting, [], now_s
        return orders

    def _pass(self, order: Order) -> None:
        self._waiting.append(order)
        self._latest = order
