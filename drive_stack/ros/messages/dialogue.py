"""What the outer loop hears, orders and replies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from drive_msgs import msg

from drive_stack.inner.interface import Order
from drive_stack.outer.loop import Heard, Output
from drive_stack.outer.replies import Reply
from drive_stack.ros.messages.fields import header, optional, stamp, to_optional, to_seconds
from drive_stack.world.plan import Outcome, Plan, Step, plan_from_json
from drive_stack.world.scenario import Instruction

_AMOUNTS = ("to", "by", "seconds", "meters")


def instruction_msg(instruction: Instruction, id_: str) -> msg.Instruction:
    return msg.Instruction(
        id=id_,
        at_s=float(instruction.at_s),
        text=instruction.text,
        plan=[_step_msg(step) for step in instruction.plan or ()],
        empty_plan=instruction.plan == (),
        script=instruction.script,
    )


def to_instruction(message: msg.Instruction) -> Instruction:
    """Raises InputError for a plan that could not have been typed."""
    plan = _to_plan(message.plan) if message.plan or message.empty_plan else None
    return Instruction(message.at_s, message.text, plan, message.script)


def order_msg(order: Order) -> msg.Order:
    return msg.Order(
        task=order.task,
        plan=[_step_msg(step) for step in order.plan],
        step=order.step,
        script=order.script,
        heard_s=order.heard_s,
    )


def to_order(message: msg.Order) -> Order:
    plan = _to_plan(message.plan)
    return Order(message.task, plan, message.step, message.script, message.heard_s)


def reply_msg(reply: Reply, instruction_id: str) -> msg.Reply:
    return msg.Reply(
        stamp=stamp(reply.time_s),
        instruction_id=instruction_id,
        task=reply.task,
        text=reply.text,
        outcome=reply.outcome or "",
    )


def to_reply(message: msg.Reply) -> Reply:
    outcome = Outcome(message.outcome) if message.outcome else None
    return Reply(to_seconds(message.stamp), message.task, message.text, outcome)


def output_msg(output: Output, time_s: float, ids: Mapping[int, str]) -> msg.Output:
    """`ids` holds the id that each task's sender chose."""
    return msg.Output(
        header=header(time_s),
        heard=[
            msg.Heard(task=task, instruction=instruction_msg(instruction, ids[task]))
            for task, instruction in output.heard
        ],
        orders=[order_msg(order) for order in output.orders],
        replies=[reply_msg(reply, ids.get(reply.task, "")) for reply in output.replies],
    )


def to_output(message: msg.Output) -> Output:
    return Output(
        heard=[Heard(heard.task, to_instruction(heard.instruction)) for heard in message.heard],
        orders=[to_order(order) for order in message.orders],
        replies=[to_reply(reply) for reply in message.replies],
    )


def _step_msg(step: Step) -> msg.Step:
    amounts = {name: optional(getattr(step, name)) for name in _AMOUNTS}
    return msg.Step(action=step.do, side=step.side or "", **amounts)


def _to_plan(steps: Sequence[msg.Step]) -> Plan:
    return plan_from_json([_step_json(step) for step in steps])


def _step_json(step: msg.Step) -> dict[str, Any]:
    fields = {name: to_optional(getattr(step, name)) for name in _AMOUNTS}
    amounts = {name: amount for name, amount in fields.items() if amount is not None}
    return {"do": step.action, "side": step.side, **amounts}
