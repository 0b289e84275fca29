"""Turns instructions into orders for the inner loop, and its status into replies."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from drive_stack.errors import InputError
from drive_stack.inner.interface import Order, Status
from drive_stack.inner.rules import LANE_END
from drive_stack.inner.steps import UNSCRIPTED, side_for
from drive_stack.outer.calls import Answer, Line
from drive_stack.outer.replies import Reply, ending, promise, sentence
from drive_stack.outer.scheduler import Brief, Interpreter, Scheduler, Understanding
from drive_stack.world.plan import Outcome, Plan
from drive_stack.world.scenario import Instruction
from schedulingdsl import Flag

MAX_WAITING = 8  # Utterances not yet understood.
MAX_CHARACTERS = 10_000  # Of an utterance that is passed on at all. The model reads far fewer.
TOO_LONG = f"an utterance has at most {MAX_CHARACTERS:,} characters"
RESCHEDULE_S = 0.5  # A status this soon after a script was sent may not have seen it.


class Heard(NamedTuple):
    task: int
    instruction: Instruction  # Its time is when it was heard.


@dataclass(frozen=True)
class Output:
    heard: list[Heard] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)


@dataclass
class _Running:
    order: Order
    sent_s: dict[int, float] = field(default_factory=dict)  # When each step last got a script.
    told: set[tuple[int, str]] = field(default_factory=set)


class _Call(NamedTuple):
    task: int
    step: int | None  # None while words are being understood.


class OuterLoop:
    def __init__(self, interpreter: Interpreter, scheduler: Scheduler, line: Line) -> None:
        self._interpreter, self._scheduler, self._line = interpreter, scheduler, line
        self._inbox: list[Instruction] = []
        self._waiting: deque[Heard] = deque()
        self._running: _Running | None = None
        self._call: _Call | None = None
        self._tasks = 0
        self._status = Status(0.0)
        self._output = Output()

    def hear(self, instruction: Instruction) -> None:
        """Takes effect at the next `step`."""
        self._inbox.append(instruction)

    def step(self, status: Status) -> Output:
        previous, self._status, self._output = self._status, status, Output()
        self._explain_driving(previous)
        self._report_progress()
        inbox, self._inbox = self._inbox, []
        for instruction in inbox:
            self._admit(instruction)
        while (call := self._call or self._place_call()) and (
            answer := self._line.answer(status.time_s)
        ):
            self._call = None
            self._take(call, answer)
        return self._output

    def _admit(self, instruction: Instruction) -> None:
        # The inner loop's count survives a restart of this loop.
        self._tasks = max(self._tasks, self._status.progress.task) + 1
        text = instruction.text[:MAX_CHARACTERS]
        heard = Heard(self._tasks, replace(instruction, at_s=self._status.time_s, text=text))
        self._output.heard.append(heard)
        if text != instruction.text:
            self._end(heard.task, Outcome.REFUSED, TOO_LONG)
        elif text and len(self._waiting) >= MAX_WAITING:
            self._end(heard.task, Outcome.REFUSED, "too many instructions are waiting")
        elif text:
            self._waiting.append(heard)
        elif instruction.plan or instruction.script:
            while self._waiting:
                self._end(self._waiting.popleft().task, Outcome.CANCELLED, "you asked again")
            self._begin(heard, instruction.plan or (), instruction.script)
        else:
            self._end(heard.task, Outcome.NO_ACTION)

    def _begin(self, heard: Heard, plan: Plan, script: str = "") -> None:
        if self._running:
            self._end(self._running.order.task, Outcome.CANCELLED, "you asked for something else")
        order = Order(heard.task, plan, 0, script, heard.instruction.at_s)
        self._running = _Running(order)
        self._output.orders.append(order)
        self._say(heard.task, promise(plan))

    def _place_call(self) -> _Call | None:
        """Words come first, then the running step's script, then the next step's."""
        if self._waiting:
            heard = self._waiting[0]
            self._call = _Call(heard.task, None)
            self._line.call(partial(self._understand, heard.instruction.text), self._status.time_s)
        elif self._running and (wanted := self._brief(self._running)):
            self._call = _Call(self._running.order.task, wanted[0])
            self._line.call(partial(self._schedule, wanted[1]), self._status.time_s)
        return self._call

    def _understand(self, text: str) -> Understanding:
        try:
            return self._interpreter.understand(text)
        except InputError as error:
            return Understanding(question=sentence(str(error)))

    def _schedule(self, brief: Brief) -> str:
        """A model that cannot finish a script has written none, and is asked again."""
        try:
            return self._scheduler.schedule(brief)
        except InputError:
            return ""

    def _brief(self, running: _Running) -> tuple[int, Brief] | None:
        status, progress, plan = self._status, self._status.progress, running.order.plan
        begun = progress.task == running.order.task
        current = progress.step if begun else 0
        scripted = [i for i in range(current, len(plan)) if plan[i].do not in UNSCRIPTED]
        for i in scripted[:2]:
            live = begun and i == current
            age_s = abs(status.time_s - running.sent_s.get(i, float("-inf")))
            if i not in running.sent_s or (live and progress.needs_script and age_s > RESCHEDULE_S):
                side = progress.side if live else side_for(plan[i], status.situation)
                return i, Brief(plan[i], side, status.situation)
        return None

    def _take(self, call: _Call, answer: Answer) -> None:
        """Applies a reply, unless its instruction was replaced or has ended meanwhile."""
        value, running = answer.value, self._running
        if isinstance(value, Understanding):
            if self._waiting and self._waiting[0].task == call.task:
                self._act_on(self._waiting.popleft(), value)
        elif running and running.order.task == call.task and call.step is not None:
            running.sent_s[call.step] = self._status.time_s
            self._output.orders.append(replace(running.order, step=call.step, script=value))

    def _act_on(self, heard: Heard, understanding: Understanding) -> None:
        if understanding.question:
            self._end(heard.task, Outcome.UNCLEAR, understanding.question)
        elif understanding.plan:
            self._begin(heard, understanding.plan)
        else:
            self._end(heard.task, Outcome.NO_ACTION)

    def _report_progress(self) -> None:
        running, progress = self._running, self._status.progress
        if not running or progress.task != running.order.task:
            return
        if progress.outcome:
            self._running = None
            self._end(progress.task, progress.outcome, progress.reason)
        elif progress.reason and (progress.step, progress.reason) not in running.told:
            running.told.add((progress.step, progress.reason))
            self._say(progress.task, sentence(progress.reason))

    def _explain_driving(self, previous: Status) -> None:
        status = self._status
        if status.emergency and not previous.emergency:
            self._say(0, f"Braking hard for {status.emergency}.")
        if _stranded(status) and not _stranded(previous):
            self._say(0, "This lane ends, and I am waiting for a gap.")
        if status.fault != previous.fault:
            self._say(0, f"I am stopping: {status.fault}." if status.fault else "Driving on.")

    def _say(self, task: int, text: str) -> None:
        self._output.replies.append(Reply(self._status.time_s, task, text))

    def _end(self, task: int, outcome: Outcome, reason: str = "") -> None:
        reply = Reply(self._status.time_s, task, ending(outcome, reason), outcome)
        self._output.replies.append(reply)


def _stranded(status: Status) -> bool:
    return status.binding == LANE_END and status.situation.holds(Flag.STOPPED)
