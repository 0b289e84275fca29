"""Lays a run out on a bag's topics. docs/bags.md lists them."""

from __future__ import annotations

from collections import deque
from pathlib import Path
from typing import Self

from drive_stack.messages.driving import to_status
from drive_stack.messages.fields import NANOSECONDS, Message, to_nanoseconds
from drive_stack.messages.scenario import scenario_msg
from drive_stack.recording import BAG_FOLDER
from drive_stack.recording.definitions import STORE, msg
from drive_stack.recording.predicates import LineFollower
from drive_stack.recording.writer import BagWriter
from drive_stack.world.scenario import Scenario

FLUSH_S = 0.5
MOST_WAITING = 1000
RECENT_REPLIES = 256
START_TOPICS = ("setup", "map")
CYCLE_TOPICS = ("intake", "scene", "control", "status", "planned_path")


class Recorder:
    """Takes messages of `definitions.msg`, and writes `bag` in a run's folder.

    The bag's time is the scene's, except that it never stands still or goes back from one tick to
    the next. So a time picks out the parts of one tick.
    """

    def __init__(self, folder: Path) -> None:
        self._bag = BagWriter(folder / BAG_FOLDER)
        # These wait for a first tick, which gives them a time.
        self._starts: dict[int, Message] = {}
        self._waiting: deque[tuple[str, Message]] = deque(maxlen=MOST_WAITING)
        self._replies: deque[tuple[int, str, int, str]] = deque(maxlen=RECENT_REPLIES)
        self._lines = LineFollower()
        self._tick_ns = self._flushed_ns = -1
        self._shift_ns = 0

    def add_scenario(self, scenario: Scenario) -> None:
        self._bag.write("scenario", 0, scenario_msg(msg, scenario))

    def add_start(self, start: Message) -> None:
        self._starts[start.loop] = start

    def add_cycle(self, cycle: Message) -> None:
        stamp_ns = to_nanoseconds(cycle.status.header.stamp)
        self._shift_ns = max(self._shift_ns, self._tick_ns + 1 - stamp_ns)
        self._tick_ns = stamp_ns + self._shift_ns
        start = self._starts.pop(cycle.loop, None)
        for topic in START_TOPICS if start else ():
            self.add(topic, getattr(start, topic))
        while self._waiting:
            self.add(*self._waiting.popleft())
        for topic in CYCLE_TOPICS:
            self.add(topic, getattr(cycle, topic))
        self._add_predicates(cycle.status)
        if start or self._tick_ns - self._flushed_ns >= FLUSH_S * NANOSECONDS:
            self.flush()

    def add_output(self, output: Message) -> None:
        stamp_ns = to_nanoseconds(output.header.stamp)
        for heard in output.heard:
            self.add("instruction", heard.instruction, stamp_ns)
        for order in output.orders:
            self.add("order", order, stamp_ns)
        for reply in output.replies:
            self.add_reply(reply, stamp_ns)

    def add_reply(self, reply: Message, stamp_ns: int = 0) -> None:
        """Once, though the outer loop's replies come both alone and in its output."""
        said = to_nanoseconds(reply.stamp), reply.instruction_id, reply.task, reply.text
        if said not in self._replies:
            self._replies.append(said)
            self.add("reply", reply, stamp_ns)

    def add_trace(self, line: str) -> None:
        self.add("probe", STORE.types["std_msgs/msg/String"](data=line))

    def add(self, topic: str, message: Message, stamp_ns: int = 0) -> None:
        """At the time of the latest tick, or at `stamp_ns` if it has overtaken its own."""
        if self._tick_ns < 0:
            self._waiting.append((topic, message))
        else:
            self._bag.write(topic, max(self._tick_ns, stamp_ns + self._shift_ns), message)

    def flush(self) -> None:
        self._flushed_ns = self._tick_ns
        self._bag.flush()

    def close(self) -> None:
        self._bag.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add_predicates(self, message: Message) -> None:
        status, lines = to_status(message), self._lines
        lines.follow(status)
        if lines.monitor and (readings := lines.monitor.readings(status.situation)):
            predicates = [msg.Predicate(**reading._asdict()) for reading in readings]
            seen = msg.Predicates(
                header=message.header,
                line=lines.monitor.line,
                fired=lines.fired,
                predicates=predicates,
            )
            self.add("predicates", seen)
