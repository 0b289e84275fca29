"""A checked script. Numbers are in SI units, and equal scripts compare equal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from schedulingdsl.vocabulary import Flag, Planner, Quantity, Relation, Role


@dataclass(frozen=True)
class Query:
    quantity: Quantity
    role: Role


@dataclass(frozen=True)
class Comparison:
    query: Query
    relation: Relation
    bound: Query | float  # In the unit of `query`.


@dataclass(frozen=True)
class Always:
    """The predicate `true`."""


@dataclass(frozen=True)
class Not:
    operand: Condition


@dataclass(frozen=True)
class And:
    operands: tuple[Condition, ...]  # Two or more.


@dataclass(frozen=True)
class Or:
    operands: tuple[Condition, ...]  # Two or more.


@dataclass(frozen=True)
class For:
    operand: Condition
    seconds: float


@dataclass(frozen=True)
class Until:
    operand: Condition
    goal: Condition


Atom = Always | Flag | Comparison
Condition = Atom | Not | And | Or | For | Until


@dataclass(frozen=True)
class Line:
    condition: Condition
    planner: Planner


@dataclass(frozen=True)
class Script:
    lines: tuple[Line, ...]


def atoms(condition: Condition) -> Iterator[Atom]:
    """In the order in which they are written."""
    match condition:
        case And(operands) | Or(operands):
            for operand in operands:
                yield from atoms(operand)
        case Not(operand) | For(operand):
            yield from atoms(operand)
        case Until(operand, goal):
            yield from atoms(operand)
            yield from atoms(goal)
        case _:
            yield condition
