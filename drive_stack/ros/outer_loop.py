"""The `outer_loop` node: instructions and status in; orders and replies out."""

from __future__ import annotations

import sys
from collections import deque
from dataclasses import replace

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.inner.interface import Order, Status
from drive_stack.messages.dialogue import output_msg, to_instruction
from drive_stack.messages.driving import to_status
from drive_stack.options import Options
from drive_stack.outer.calls import LiveLine, SimulatedLine
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.template import TemplateScheduler
from drive_stack.recording.calls import Call, CallLog, call_msg
from drive_stack.ros import topics
from drive_stack.ros.diagnostics import ERROR, OK, WARN, Health, report
from drive_stack.ros.dialogue import urgent
from drive_stack.ros.dialogue.guarded_model import GuardedModel, ModelState
from drive_stack.ros.dialogue.tether import Tether
from drive_stack.ros.node import read_parameters, run_node
from drive_stack.ros.parameters import NO_MODEL, OUTER_LOOP, ModelWatch, Timing
from drive_stack.ros.reception import receive_instructions, refusal
from drive_stack.sim.assembly import build_outer, load_model

MAX_UNHEARD = 16  # Instructions between two statuses.
_LEVELS = {ModelState.LOADING: WARN, ModelState.FAILED: ERROR, ModelState.HUNG: ERROR}


class OuterLoopNode:
    def __init__(self, node: Node) -> None:
        options, timing = read_parameters(node, Options), read_parameters(node, Timing)
        self._orders = topics.ORDER.publisher(node)
        self._replies = topics.REPLY.publisher(node)
        self._output = topics.OUTPUT.publisher(node)
        self._calls = topics.CALL.publisher(node)
        self._unnumbered: deque[str] = deque()  # The ids of instructions that await a step.
        self._ids: dict[int, str] = {}  # Those of the open tasks.
        self._status = Status(0.0)
        self._urgent_task: int | None = None
        self._tether = Tether()
        self._realtime = timing.realtime

        # Words may come from `drive-stack say` at any time, so only a typed run does without.
        typed = options.plan is not None or options.script is not None
        with_model = options.model != NO_MODEL and (options.scheduler == "model" or not typed)
        # Subscribing only once the model is loaded tells the bridge that it is.
        if timing.realtime:
            self._loop = self._build_live(node, options, with_model=with_model)
            self._engagement = topics.Latest(node, topics.ENGAGEMENT)
            topics.STATUS.subscribe(node, self._on_status)
            receive_instructions(node, self._admit, self._replies, lambda: self._status.time_s)
        else:
            line = SimulatedLine(options.latency)
            self._loop = build_outer(options, line, with_model=with_model, tell=self._tell)
            topics.subscribe_with_tick(node, topics.STATUS, self._on_tick)

    def _build_live(self, node: Node, options: Options, *, with_model: bool) -> OuterLoop:
        watch = read_parameters(node, ModelWatch)
        model = GuardedModel(
            lambda: load_model(options.model) if with_model else None, watch.model_timeout_s
        )
        if watch.await_model:
            model.loaded.result()
        report(node, lambda: self._health(model))
        scheduler = model if options.scheduler == "model" else TemplateScheduler()
        log = CallLog(model, scheduler, LiveLine(options.latency), self._tell)
        return OuterLoop(log, log, log)

    def _admit(self, message: msg.Instruction) -> None:
        pressing, engagement = urgent.plan_of(to_instruction(message)), self._engagement.peek()
        if len(self._unnumbered) >= MAX_UNHEARD * (2 if pressing else 1):
            self._refuse(message, "too many instructions are waiting")
        elif engagement and engagement.mode == engagement.MODE_HOLDING:
            self._refuse(message, "I am holding the car until I am engaged again")
        else:
            self._hear(message)

    def _refuse(self, message: msg.Instruction, reason: str) -> None:
        self._replies.publish(refusal(message.id, reason, self._status.time_s))

    def _hear(self, message: msg.Instruction) -> None:
        self._loop.hear(to_instruction(message))
        self._unnumbered.append(message.id)

    def _on_tick(self, status: msg.Status, tick: msg.Tick) -> None:
        for instruction in tick.instructions:
            self._hear(instruction)
        self._on_status(status)

    def _on_status(self, message: msg.Status) -> None:
        status = self._status = to_status(message)
        output = self._loop.step(self._tether.check(status) if self._realtime else status)
        for task, instruction in output.heard:
            self._ids[task] = self._unnumbered.popleft()
            if self._realtime and urgent.plan_of(instruction):
                self._urgent_task = task
        output = replace(output, orders=[self._hasten(order) for order in output.orders])
        whole = output_msg(msg, output, status.time_s, self._ids)
        for order in whole.orders:
            self._tether.tie(order.task)
            self._orders.publish(order)
        for reply in whole.replies:
            self._replies.publish(reply)
            if reply.outcome:
                del self._ids[reply.task]
        whole.open_ids = list(self._ids.values())
        self._output.publish(whole)

    def _hasten(self, order: Order) -> Order:
        """An urgent plan starts on a fixed script. A scheduler may better it, but not a stop's."""
        if order.task == self._urgent_task and (order.plan == urgent.STOP or not order.script):
            return replace(order, script=urgent.SCRIPTS[order.plan])
        return order

    def _tell(self, call: Call) -> None:
        self._calls.publish(call_msg(msg, call))

    def _health(self, model: GuardedModel) -> Health:
        state = model.state
        cause = f": {model.loaded.exception()}" if state is ModelState.FAILED else ""
        values = {
            "model": state,
            "calls": model.calls,
            "last_call_s": round(model.latency_s, 2),
            "open_instructions": len(self._ids),
        }
        return Health(_LEVELS.get(state, OK), f"model {state}{cause}", values)


def main() -> int:
    return run_node(OUTER_LOOP, OuterLoopNode)


if __name__ == "__main__":
    sys.exit(main())
