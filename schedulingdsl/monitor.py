"""Runs a script, one tick at a time, keeping no history. docs/language.md gives the semantics."""

from __future__ import annotations

import operator
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from schedulingdsl.formatter import format_condition
from schedulingdsl.tree import (
    Always,
    And,
    Atom,
    Comparison,
    Condition,
    For,
    Not,
    Or,
    Query,
    Script,
    Until,
    atoms,
)
from schedulingdsl.vocabulary import Facts, Flag, Planner, Relation

TIME_TOLERANCE_S = 1e-6  # Covers rounding in tick times, even in seconds since 1970.

_COMPARE: dict[Relation, Callable[[float, float], bool]] = {
    Relation.ABOVE: operator.gt,
    Relation.AT_LEAST: operator.ge,
    Relation.BELOW: operator.lt,
    Relation.AT_MOST: operator.le,
}


class Reading(NamedTuple):
    text: str
    value: float  # A comparison's first query, in SI units; 1 or 0 for a predicate.
    truth: bool


class _Verdict(IntEnum):
    """Ordered so that `&` is the minimum, `|` the maximum and `~` the negative."""

    NEVER = -2
    FALSE = -1
    TRUE = 1
    ALWAYS = 2


_Watch = Callable[[float, Facts], _Verdict]


class Monitor:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.line = 0  # The active line or the one that failed; past the last once finished.
        self.failed = False
        self._watches = [_watch(line.condition) for line in script.lines]
        self._atoms = [
            {format_condition(atom): atom for atom in atoms(line.condition)}
            for line in script.lines
        ]

    @property
    def finished(self) -> bool:
        """Every line has selected its planner."""
        return self.line == len(self.script.lines)

    def step(self, time_s: float, facts: Facts) -> Planner | None:
        """The planner selected on this tick, if any. Call it once a tick, in order of time."""
        if self.finished or self.failed:
            return None
        verdict = self._watches[self.line](time_s, facts)
        self.failed = verdict is _Verdict.NEVER
        if verdict < _Verdict.TRUE:
            return None
        self.line += 1
        return self.script.lines[self.line - 1].planner

    def readings(self, facts: Facts) -> tuple[Reading, ...]:
        """The distinct atoms of `line`. To see why a line ends, read them before the step."""
        if self.finished:
            return ()
        named = self._atoms[self.line].items()
        return tuple(Reading(text, *_read(atom, facts)) for text, atom in named)


def _read(atom: Atom, facts: Facts) -> tuple[float, bool]:
    if isinstance(atom, Comparison):
        value, bound = facts.measure(atom.query.quantity, atom.query.role), atom.bound
        if isinstance(bound, Query):
            bound = facts.measure(bound.quantity, bound.role)
        return float(value), bool(_COMPARE[atom.relation](value, bound))
    truth = isinstance(atom, Always) or bool(facts.holds(atom))
    return float(truth), truth


def _watch(condition: Condition) -> _Watch:
    """Nothing short-circuits, because every clock in a line must see every tick."""
    match condition:
        case Always():
            return lambda *_: _Verdict.ALWAYS
        case Flag() | Comparison():
            return lambda _, facts: _Verdict.TRUE if _read(condition, facts)[1] else _Verdict.FALSE
        case Not(operand):
            watch = _watch(operand)
            return lambda time_s, facts: _Verdict(-watch(time_s, facts))
        case And(operands) | Or(operands):
            watches = [_watch(operand) for operand in operands]
            combine = min if isinstance(condition, And) else max
            return lambda time_s, facts: combine(watch(time_s, facts) for watch in watches)
        case For(operand, seconds):
            return _watch_for(_watch(operand), seconds)
        case Until(operand, goal):
            return _watch_until(_watch(operand), _watch(goal))


def _watch_for(operand: _Watch, seconds: float) -> _Watch:
    since_s: float | None = None

    def watch(time_s: float, facts: Facts) -> _Verdict:
        nonlocal since_s
        verdict = operand(time_s, facts)
        if verdict < _Verdict.TRUE:
            since_s = None
            return verdict
        if since_s is None:
            since_s = time_s
        return verdict if time_s - since_s >= seconds - TIME_TOLERANCE_S else _Verdict.FALSE

    return watch


def _watch_until(operand: _Watch, goal: _Watch) -> _Watch:
    verdict = _Verdict.FALSE

    def watch(time_s: float, facts: Facts) -> _Verdict:
        nonlocal verdict
        if verdict is _Verdict.FALSE:
            held, reached = operand(time_s, facts), goal(time_s, facts)
            if reached >= _Verdict.TRUE:
                verdict = _Verdict.ALWAYS
            elif held < _Verdict.TRUE or reached is _Verdict.NEVER:
                verdict = _Verdict.NEVER
        return verdict

    return watch
