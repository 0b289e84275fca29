"""Runs today's inner loop on a bag's inputs, and compares its decisions with the bag's."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from drive_stack.inner.interface import Decision
from drive_stack.inner.loop import InnerLoop
from drive_stack.messages.driving import PATH_COLUMNS
from drive_stack.recording.reader import Start, Tick

_Leaf = float | str | None


@dataclass(frozen=True)
class Change:
    field: str
    recorded: _Leaf
    replayed: _Leaf


@dataclass(frozen=True)
class Difference:
    tick: int  # Counts the bag's ticks from 0.
    time_s: float
    changes: list[Change]


@dataclass(frozen=True)
class Replay:
    matched: int
    # Where the bag lacks a loop's earlier ticks, its state is unknown until it is built again.
    skipped: int = 0  # The recording began after the loop did.
    after_gap: int = 0  # The recording lost a tick.
    difference: Difference | None = None

    @property
    def matches(self) -> bool:
        return not (self.after_gap or self.difference)


def replay(ticks: Iterable[Tick], tolerance: float) -> Replay:
    """Stops at the first difference. Numbers that are within `tolerance` count as equal."""
    loop: InnerLoop | None = None
    matched = skipped = after_gap = expected = 0
    for index, tick in enumerate(ticks):
        if tick.start:
            loop, expected = _build(tick.start), 0
        if loop is None or tick.number != expected:
            skipped, after_gap = skipped + (not matched), after_gap + bool(matched)
            loop = None
            continue
        observation, orders, now_s, loop.hold = tick.intake
        decision = loop.step(observation, orders, now_s)
        if changes := _changes(tick.decision, decision, tolerance):
            difference = Difference(index, tick.decision.status.time_s, changes)
            return Replay(matched, skipped, after_gap, difference)
        matched, expected = matched + 1, expected + 1
    return Replay(matched, skipped, after_gap)


def _build(start: Start) -> InnerLoop:
    setup = start.setup
    return InnerLoop(
        start.roadmap, start.route, setup.settings, setup.vehicle, supervised=setup.supervised
    )


def _changes(recorded: Decision, replayed: Decision, tolerance: float) -> list[Change]:
    same = (recorded.control, recorded.status) == (replayed.control, replayed.status)
    if same and np.array_equal(recorded.path, replayed.path):
        return []
    before, after = dict(_fields(recorded)), dict(_fields(replayed))
    return [
        Change(name, before.get(name), after.get(name))
        for name in before | after
        if not _close(before.get(name), after.get(name), tolerance)
    ]


def _fields(decision: Decision) -> Iterator[tuple[str, _Leaf]]:
    yield from _leaves("control", decision.control)
    yield from _leaves("status", asdict(decision.status))
    points = [dict(zip(PATH_COLUMNS, row, strict=True)) for row in decision.path.tolist()]
    yield from _leaves("planned_path", points)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, _Leaf]]:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(f"{name}.{key}", part)
    elif isinstance(value, list | tuple):
        for index, part in enumerate(value):
            yield from _leaves(f"{name}[{index}]", part)
    elif isinstance(value, frozenset):
        yield name, ", ".join(sorted(value))
    else:
        leaf = value.item() if isinstance(value, np.generic) else value
        # As text, these equal themselves and are valid JSON.
        yield name, str(leaf) if isinstance(leaf, float) and not math.isfinite(leaf) else leaf


def _close(a: _Leaf, b: _Leaf, tolerance: float) -> bool:
    if isinstance(a, float) and isinstance(b, float | int):
        return abs(a - b) <= tolerance
    return a == b
