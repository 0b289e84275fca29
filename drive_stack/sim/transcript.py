"""The chain of one run, from words to outcome, gathered tick by tick and told as it happens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from drive_stack.inner.interface import Status
from drive_stack.outer.loop import Output
from drive_stack.outer.replies import Reply, ending
from drive_stack.terminal import printable
from drive_stack.world.plan import Outcome, Plan, format_plan
from drive_stack.world.scenario import Instruction

SCENARIO_ENDED = "the scenario has ended"


@dataclass(frozen=True)
class Event:
    time_s: float
    kind: str  # words, plan, script, planner, reply or outcome
    text: str

    def __str__(self) -> str:
        lines = map(printable, self.text.split("\n"))
        return f"{self.time_s:5.1f} s  {self.kind:<8} " + f"\n{'':18}".join(lines)


@dataclass
class Exchange:
    """One instruction and what came of it."""

    instruction: Instruction
    plan: Plan = ()
    scripts: list[str] = field(default_factory=list)
    armed_after_s: float | None = None
    outcome: Outcome | None = None


class Transcript:
    def __init__(self, tell: Callable[[Event], None] | None = None) -> None:
        self.events: list[Event] = []
        self.exchanges: dict[int, Exchange] = {}
        self.statuses: list[Status] = []
        self.tick_ms: list[float] = []
        self.outputs: list[Output] = []
        self._tell = tell

    def add_status(self, status: Status, tick_ms: float) -> None:
        last = self.statuses[-1] if self.statuses else Status(0.0)
        self.statuses.append(status)
        self.tick_ms.append(tick_ms)
        exchange = self.exchanges.get(status.progress.task)
        if exchange and status.progress.script and exchange.armed_after_s is None:
            exchange.armed_after_s = round(status.time_s - exchange.instruction.at_s, 3)
        before, now = (driver(each.planner, each.emergency) for each in (last, status))
        if now != before:
            self._note(status.time_s, "planner", f"{before} -> {now}")

    def add_output(self, output: Output) -> None:
        self.outputs.append(output)
        for task, instruction in output.heard:
            self.exchanges[task] = Exchange(instruction)
            if instruction.text:
                self._note(instruction.at_s, "words", instruction.text)
        now = self.statuses[-1].time_s if self.statuses else 0.0
        for order in output.orders:
            exchange = self.exchanges[order.task]
            if order.plan != exchange.plan:
                exchange.plan = order.plan
                self._note(now, "plan", format_plan(order.plan))
        for reply in output.replies:
            self._reply(reply)
        for order in output.orders:
            if order.script:
                self.exchanges[order.task].scripts.append(order.script)
                self._note(now, "script", order.script.strip())

    def close(self) -> Output:
        """Gives every instruction that is still open its outcome."""
        still_open = [task for task, each in self.exchanges.items() if each.outcome is None]
        output = Output(replies=last_replies(still_open, self.statuses[-1], SCENARIO_ENDED))
        self.add_output(output)
        return output

    @property
    def main(self) -> Exchange:
        """The last instruction that asked for something, or failing that the last of all."""
        exchanges = list(self.exchanges.values())
        asked = [each for each in exchanges if each.plan or each.scripts]
        return (asked or exchanges or [Exchange(Instruction(), outcome=Outcome.NO_ACTION)])[-1]

    @property
    def emergency_brakes(self) -> int:
        on = [False] + [bool(status.emergency) for status in self.statuses]
        return sum(now and not before for before, now in pairwise(on))

    def _reply(self, reply: Reply) -> None:
        self._note(reply.time_s, "reply", reply.text)
        if reply.outcome and reply.task in self.exchanges:
            self.exchanges[reply.task].outcome = reply.outcome
            self._note(reply.time_s, "outcome", reply.outcome)

    def _note(self, time_s: float, kind: str, text: str) -> None:
        self.events.append(Event(time_s, kind, text))
        if self._tell:
            self._tell(self.events[-1])


def last_replies(
    tasks: Iterable[int], status: Status, reason: str, spared: int | None = None
) -> list[Reply]:
    """Ends tasks as the inner loop has, or else gives them up. `spared` is left to run on."""
    replies, progress = [], status.progress
    for task in tasks:
        if progress.task == task and progress.outcome:
            outcome, why = progress.outcome, progress.reason
        elif task != spared:
            outcome, why = Outcome.GAVE_UP, reason
        else:
            continue
        replies.append(Reply(status.time_s, task, ending(outcome, why), outcome))
    return replies


def driver(planner: str, emergency: str) -> str:
    return "EmergencyBrake" if emergency else planner
