"""The `cabin` node: the ways to speak to the car, which outlive the outer loop and its model."""

from __future__ import annotations

import itertools
import secrets
import sys
import time

from drive_msgs import msg
from drive_msgs.action import Instruct
from rclpy.node import Node
from std_msgs.msg import String

from drive_stack.errors import InputError
from drive_stack.inner.interface import Status
from drive_stack.messages.dialogue import instruction_msg, reply_msg, to_instruction
from drive_stack.messages.driving import to_status
from drive_stack.outer.loop import MAX_CHARACTERS
from drive_stack.ros import topics
from drive_stack.ros.diagnostics import ERROR, OK, Health, report
from drive_stack.ros.dialogue import urgent
from drive_stack.ros.dialogue.goals import Goals
from drive_stack.ros.dialogue.ledger import Ledger
from drive_stack.ros.node import POLL_S, every, run_node
from drive_stack.ros.parameters import CABIN
from drive_stack.ros.reception import refusal
from drive_stack.world.plan import Do, format_plan, parse_plan
from drive_stack.world.scenario import Instruction

SILENT_S = 1.0  # A loop that has published nothing for this long is taken for gone.


class CabinNode:
    def __init__(self, node: Node) -> None:
        self._prefix, self._numbers = f"cabin-{secrets.token_hex(3)}-", itertools.count(1)
        self._ledger = Ledger()
        self._status = Status(0.0)
        self._status_at = self._output_at = -SILENT_S  # On the steady clock.

        self._instructions = topics.FRESH_INSTRUCTION.publisher(node)
        self._urgent = topics.URGENT.publisher(node)
        self._replies = topics.REPLY.publisher(node)
        self._statuses = topics.Latest(node, topics.STATUS)
        self._goals = Goals(node, self._new_id, self._ask, lambda: self._ask_plan(Do.CANCEL))
        topics.SPEECH.subscribe(node, lambda words: self._ask_words(words.data))
        topics.PLAN.subscribe(node, lambda plan: self._ask_plan(plan.data))
        topics.INSTRUCTION.subscribe(node, self._overhear)
        topics.OUTPUT.subscribe(node, self._on_output)
        topics.REPLY.subscribe(node, self._on_reply)
        every(node, POLL_S, self._audit)
        report(node, self._health)

    def _ask_words(self, text: str) -> None:
        self._ask(Instruct.Goal(text=text), self._new_id())

    def _ask_plan(self, text: str) -> None:
        self._ask(Instruct.Goal(plan=text), self._new_id())

    def _new_id(self) -> str:
        return f"{self._prefix}{next(self._numbers)}"

    def _ask(self, goal: Instruct.Goal, id_: str) -> None:
        try:
            instruction = _read(goal)
            if not self._note(instruction, id_):
                raise InputError("too many instructions are waiting")
        except InputError as error:
            self._say(refusal(id_, str(error), self._status.time_s))
        else:
            self._instructions.publish(instruction_msg(msg, instruction, id_))

    def _overhear(self, message: msg.Instruction) -> None:
        if message.id.startswith(self._prefix):
            return
        try:
            self._note(to_instruction(message), message.id)
        except InputError:
            self._ledger.open(message.id)  # The outer loop says what is wrong with it.

    def _note(self, instruction: Instruction, id_: str) -> bool:
        if plan := urgent.plan_of(instruction):
            self._urgent.publish(String(data=format_plan(plan)))
        return self._ledger.open(id_, plan)

    def _on_output(self, output: msg.Output) -> None:
        self._output_at = time.monotonic()
        for heard in output.heard:
            self._ledger.number(heard.instruction.id, heard.task)
        self._ledger.vouch(output.open_ids)
        for reply in output.replies:  # Under a flood, the reply topic may lose them.
            if reply.outcome:
                self._on_reply(reply)

    def _on_reply(self, reply: msg.Reply) -> None:
        if reply.outcome:
            self._ledger.close(reply.instruction_id)
        self._goals.on_reply(reply)

    def _audit(self) -> None:
        if message := self._statuses.take():
            self._status, self._status_at = to_status(message), time.monotonic()
            for id_ in self._goals.open:
                if self._ledger.runs(id_, self._status):
                    self._goals.on_progress(id_, message.progress)
        fresh = time.monotonic() - self._status_at < SILENT_S
        for id_, reply in self._ledger.audit(POLL_S, self._status, fresh=fresh):
            self._say(reply_msg(msg, reply, id_))

    def _say(self, reply: msg.Reply) -> None:
        self._replies.publish(reply)
        if reply.outcome:
            self._on_reply(reply)

    def _health(self) -> Health:
        values = {"open_instructions": len(self._ledger)}
        for name, heard_at in (("inner", self._status_at), ("outer", self._output_at)):
            if time.monotonic() - heard_at > SILENT_S:
                return Health(ERROR, f"the {name} loop is silent", values)
        return Health(OK, "listening", values)


def _read(goal: Instruct.Goal) -> Instruction:
    given = [text for text in (goal.text, goal.plan, goal.script) if text]
    if len(given) > 1:
        raise InputError("give words, a plan or a script, but only one of them")
    if any(len(text) > MAX_CHARACTERS for text in given):
        raise InputError(f"it has over {MAX_CHARACTERS:,} characters")
    plan = parse_plan(goal.plan) if goal.plan else None
    return Instruction(text=goal.text, plan=plan, script=goal.script)


def main() -> int:
    return run_node(CABIN, CabinNode)


if __name__ == "__main__":
    sys.exit(main())
