"""What the outer loop hears, orders and replies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from drive_stack.inner.interface import Order
from drive_stack.messages.fields import (
    Message,
    Types,
    optional,
    set_time,
    stamped,
    to_optional,
    to_seconds,
)
from drive_stack.outer.loop import Heard, Output
from drive_stack.outer.replies import Reply
from drive_stack.world.plan import Outcome, Plan, Step, plan_from_json
from drive_stack.world.scenario import Instruction

_AMOUNTS = ("to", "by", "seconds", "meters")


def instruction_msg(msg: Types, instruction: Instruction, id_: str) -> Message:
    return msg.Instruction(
        id=id_,
        at_s=float(instruction.at_s),
        text=instruction.text,
        plan=[_step_msg(msg, step) for step in instruction.plan or ()],
        empty_plan=instruction.plan == (),
        script=instruction.script,
    )


def to_instruction(message: Message) -> Instruction:
    """Raises InputError for a plan that could not have been typed."""
    plan = _to_plan(message.plan) if message.plan or message.empty_plan else None
    return Instruction(message.at_s, message.text, plan, message.script)


def order_msg(msg: Types, order: Order) -> Message:
    return msg.Order(
        task=order.task,
        plan=[_step_msg(msg, step) for step in order.plan],
        step=order.step,
        script=order.script,
        heard_s=order.heard_s,
    )


def to_order(message: Message) -> Order:
    plan = _to_plan(message.plan)
    return Order(message.task, plan, message.step, message.script, message.heard_s)


def reply_msg(msg: Types, reply: Reply, instruction_id: str) -> Message:
    message = msg.Reply(
        instruction_id=instruction_id,
        task=reply.task,
        text=reply.text,
        outcome=reply.outcome or "",
    )
    set_time(message.stamp, reply.time_s)
    return message


def to_reply(message: Message) -> Reply:
    outcome = Outcome(message.outcome) if message.outcome else None
    return Reply(to_seconds(message.stamp), message.task, message.text, outcome)


def output_msg(msg: Types, output: Output, time_s: float, ids: Mapping[int, str]) -> Message:
    """`ids` holds the id that each task's sender chose."""
    message = msg.Output(
        heard=[
            msg.Heard(task=task, instruction=instruction_msg(msg, instruction, ids[task]))
            for task, instruction in output.heard
        ],
        orders=[order_msg(msg, order) for order in output.orders],
        replies=[reply_msg(msg, reply, ids.get(reply.task, "")) for reply in output.replies],
    )
    return stamped(message, time_s)


def to_output(message: Message) -> Output:
    return Output(
        heard=[Heard(heard.task, to_instruction(heard.instruction)) for heard in message.heard],
        orders=[to_order(order) for order in message.orders],
        replies=[to_reply(reply) for reply in message.replies],
    )


def _step_msg(msg: Types, step: Step) -> Message:
    amounts = {name: optional(getattr(step, name)) for name in _AMOUNTS}
    return msg.Step(action=step.do, side=step.side or "", **amounts)


def _to_plan(steps: Sequence[Message]) -> Plan:
    return plan_from_json([_step_json(step) for step in steps])


def _step_json(step: Message) -> dict[str, Any]:
    fields = {name: to_optional(getattr(step, name)) for name in _AMOUNTS}
    amounts = {name: amount for name, amount in fields.items() if amount is not None}
    return {"do": step.action, "side": step.side, **amounts}
