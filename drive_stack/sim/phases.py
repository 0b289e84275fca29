"""Every tick's status in little space: runs of ticks in which only measured values change."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from drive_stack.inner.interface import Status
from drive_stack.inner.situation import Situation
from drive_stack.recording.predicates import LineFollower
from schedulingdsl import Monitor, Quantity, Reading, Role, format_script
from schedulingdsl.tree import Comparison, Query, atoms


@dataclass(frozen=True)
class State:
    task: int
    step: int
    outcome: str | None
    script: str  # In canonical form, so that its lines of text are its lines.
    line: int  # The one that was evaluated; past the last once the script has ended.
    fired: bool
    watched: tuple[int, ...]  # The tracks that the line measures.
    requested: str
    planner: str
    reason: str
    binding: str
    emergency: str
    fault: str
    speed_limit_mps: float


@dataclass(frozen=True)
class Predicate:
    """One atom of the active line, by tick."""

    text: str
    unit: str | None  # None unless it is a comparison.
    values: list[float | None]
    truths: list[int]


@dataclass(frozen=True)
class Phase:
    state: State
    time_s: list[float]
    ttc_front_s: list[float | None]
    predicates: list[Predicate]


class _Tick(NamedTuple):
    status: Status
    state: State
    readings: tuple[Reading, ...]
    units: tuple[str | None, ...]


def phases_of(statuses: Sequence[Status]) -> list[Phase]:
    return [_phase(list(run)) for _, run in groupby(_ticks(statuses), attrgetter("state"))]


def rounded(value: float) -> float | None:
    """JSON has no infinity, and no NaN."""
    return round(value, 2) if math.isfinite(value) else None


def _phase(ticks: list[_Tick]) -> Phase:
    by_atom = zip(*(tick.readings for tick in ticks), strict=True)
    return Phase(
        ticks[0].state,
        [round(tick.status.time_s, 3) for tick in ticks],
        [rounded(tick.status.situation.measure(Quantity.TTC, Role.FRONT)) for tick in ticks],
        [
            Predicate(
                readings[0].text,
                unit,
                [rounded(reading.value) for reading in readings] if unit else [],
                [int(reading.truth) for reading in readings],
            )
            for unit, readings in zip(ticks[0].units, by_atom, strict=True)
        ],
    )


def _ticks(statuses: Sequence[Status]) -> Iterator[_Tick]:
    lines, canonical = LineFollower(), cache(format_script)
    for status in statuses:
        lines.follow(status)
        script = canonical(lines.monitor.script) if lines.monitor else ""
        yield _tick(status, lines.monitor, script, lines.fired)


def _tick(status: Status, monitor: Monitor | None, script: str, fired: bool) -> _Tick:
    progress, situation = status.progress, status.situation
    queries = _queries(monitor) if monitor and not monitor.finished else []
    state = State(
        task=progress.task,
        step=progress.step,
        outcome=progress.outcome,
        script=script,
        line=progress.line - fired,
        fired=fired,
        watched=_watched(queries, situation),
        requested=status.requested,
        planner=status.planner,
        reason=progress.reason,
        binding=status.binding,
        emergency=status.emergency,
        fault=status.fault,
        speed_limit_mps=round(situation.speed_limit, 2),
    )
    units = tuple(query.quantity.unit if query else None for query in queries)
    return _Tick(status, state, monitor.readings(situation) if monitor else (), units)


def _queries(monitor: Monitor) -> list[Query | None]:
    """What each of the monitor's readings measures."""
    distinct = dict.fromkeys(atoms(monitor.script.lines[monitor.line].condition))
    return [atom.query if isinstance(atom, Comparison) else None for atom in distinct]


def _watched(queries: list[Query | None], situation: Situation) -> tuple[int, ...]:
    cars = (situation.car(query.role) for query in queries if query and query.role is not Role.EGO)
    return tuple(sorted({car.id for car in cars if car}))
