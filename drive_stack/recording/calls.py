"""Keeps what each model call was shown and what it answered."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from drive_stack.messages.fields import Message, Types, set_time
from drive_stack.model.prompts import plan_prompt, script_prompt
from drive_stack.outer.calls import Answer, Line, Work
from drive_stack.outer.scheduler import Brief, Interpreter, Scheduler, Understanding
from drive_stack.world.plan import format_plan

LONGEST_TEXT = 2000  # Far past what the model takes, so only the prompt of a refusal is cut.


class Call(NamedTuple):
    taken_s: float
    prompt: str
    answer: Answer


class CallLog:
    """Stands between the outer loop and its interpreter, scheduler and line, as all three."""

    def __init__(
        self,
        interpreter: Interpreter,
        scheduler: Scheduler,
        line: Line,
        tell: Callable[[Call], None],
    ) -> None:
        self._interpreter, self._scheduler, self._line = interpreter, scheduler, line
        self._tell = tell
        self._prompt = ""  # A line carries one call at a time.

    def understand(self, text: str) -> Understanding:
        self._prompt = plan_prompt(text[:LONGEST_TEXT])
        return self._interpreter.understand(text)

    def schedule(self, brief: Brief) -> str:
        self._prompt = script_prompt(brief)
        return self._scheduler.schedule(brief)

    def call(self, work: Work, now_s: float) -> None:
        self._line.call(work, now_s)

    def answer(self, now_s: float) -> Answer | None:
        if answer := self._line.answer(now_s):
            self._tell(Call(now_s, self._prompt, answer))
        return answer


def call_msg(msg: Types, call: Call) -> Message:
    value, started_s, latency_s = call.answer
    reply = value if isinstance(value, str) else value.question or format_plan(value.plan)
    message = msg.Call(
        started_s=float(started_s), latency_s=float(latency_s), prompt=call.prompt, reply=reply
    )
    set_time(message.stamp, call.taken_s)
    return message
