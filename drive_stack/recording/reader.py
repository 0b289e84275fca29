"""Reads a bag: one of ours, a conversion of one, or what `ros2 bag record` made of a launch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from drive_stack.datasets.damage import reading
from drive_stack.errors import InputError
from drive_stack.inner.interface import Decision
from drive_stack.messages.cycles import FORMAT, Intake, Setup, to_intake, to_setup
from drive_stack.messages.dialogue import to_instruction
from drive_stack.messages.driving import to_decision
from drive_stack.messages.fields import Message
from drive_stack.messages.roadmap import to_roadmap
from drive_stack.messages.scenario import to_scenario
from drive_stack.recording.definitions import PACKAGE, decoder
from drive_stack.recording.recorder import CYCLE_TOPICS, START_TOPICS
from drive_stack.recording.storage import Entry, Storage
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import Instruction, Scenario


class Start(NamedTuple):
    setup: Setup
    roadmap: RoadMap
    route: tuple[str, ...]


class Tick(NamedTuple):
    start: Start | None  # With the first tick that the bag has of each loop.
    number: int  # From 0, when the loop was built.
    intake: Intake
    decision: Decision


class Bag:
    """Reads from the disk at each call, so a long bag takes little memory."""

    def __init__(self, source: str | Path) -> None:
        self._storage = Storage(source)
        self.path, self.unfinished = self._storage.path, self._storage.unfinished
        with self.reading():
            first = next(self._entries("setup", "start"), None)
            if first:
                # A recording of the live topics has the messages that our recorder takes apart.
                self._live = first.topic == "start"
                setup = _decode(first).setup if self._live else _decode(first)
                format_, self.release = setup.format, setup.release
        if not first:
            raise InputError(
                f"{self.path} holds no tick of drive_stack's inner loop; give the bag of a run"
            )
        if format_ > FORMAT:
            raise InputError(
                f"{self.path} has format {format_}, and this release reads up to {FORMAT}; "
                f"use release {self.release} or later"
            )

    def reading(self) -> AbstractContextManager[None]:
        """Damage surfaces in three storage libraries, two decompressors and generated code."""
        return reading(self.path, "a whole bag", Exception)

    def ticks(self) -> Iterator[Tick]:
        with self.reading():
            for start, cycle in self._live_cycles() if self._live else self._cycles():
                yield Tick(
                    start and Start(to_setup(start.setup), *_map_and_route(start.map)),
                    cycle.intake.tick,
                    to_intake(cycle.intake, cycle.scene),
                    to_decision(cycle.control, cycle.status, cycle.planned_path),
                )

    def instructions(self) -> list[Instruction]:
        """Those that were heard, each with the time at which it was."""
        with self.reading():
            if not self._live:
                return [to_instruction(each) for each in self._messages("instruction")]
            outputs = self._messages("output")
            return [to_instruction(each.instruction) for o in outputs for each in o.heard]

    def scenario(self) -> Scenario | None:
        """What a simulation started from, without instructions. A vehicle's bag has none."""
        with self.reading():
            message = next(self._messages("scenario"), None)
            return message and to_scenario(message, next(self._messages("map")))

    def _cycles(self) -> Iterator[tuple[Message, Message]]:
        entries = self._entries(*START_TOPICS, *CYCLE_TOPICS)
        for time_ns, group in groupby(entries, attrgetter("time_ns")):
            parts = {entry.topic: _decode(entry) for entry in group}
            if not (missing := set(CYCLE_TOPICS) - parts.keys()):
                tick = SimpleNamespace(**parts)
                yield tick if "setup" in parts else None, tick
            elif not self.unfinished:
                raise ValueError(f"it has no {min(missing)} at {time_ns / 1e9:.2f} s")

    def _live_cycles(self) -> Iterator[tuple[Message, Message]]:
        starts = {start.loop: start for start in self._messages("start")}
        for loop, cycles in groupby(self._messages("cycle"), attrgetter("loop")):
            if start := starts.get(loop):
                yield start, next(cycles)
                yield from ((None, cycle) for cycle in cycles)

    def _messages(self, topic: str) -> Iterator[Message]:
        return map(_decode, self._entries(topic))

    def _entries(self, *topics: str) -> Iterator[Entry]:
        """Other software in the same bag may have topics of the same names."""
        return (each for each in self._storage.entries(topics) if each.typename.startswith(PACKAGE))


def _decode(entry: Entry) -> Message:
    return decoder(entry.typename, entry.definition)(entry.data)


def _map_and_route(message: Message) -> tuple[RoadMap, tuple[str, ...]]:
    return to_roadmap(message), tuple(message.route)
