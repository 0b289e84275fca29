"""Turns a syntax tree into a Script, checking its names, units and size."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar, cast

from lark import Token, Tree

from schedulingdsl.errors import ScriptError, quote, unknown
from schedulingdsl.formatter import format_query
from schedulingdsl.tree import (
    Always,
    And,
    Comparison,
    Condition,
    For,
    Line,
    Not,
    Or,
    Query,
    Script,
    Until,
)
from schedulingdsl.vocabulary import TRUE, Flag, Planner, Quantity, Relation, Role, Unit

MAX_LINES = 50
MAX_DEPTH = 16
MAX_NUMBER = 1_000_000

Meaning = TypeVar("Meaning")


class _Names(Generic[Meaning]):
    """Looks up one kind of name, whatever its letter case and underscores."""

    def __init__(self, kind: str, meanings: Mapping[str, Meaning]) -> None:
        self._kind = kind
        self._spellings = tuple(meanings)
        self._meanings = {self._key(name): meaning for name, meaning in meanings.items()}

    @staticmethod
    def _key(name: str) -> str:
        return name.lower().replace("_", "")

    def __contains__(self, name: str) -> bool:
        return self._key(name) in self._meanings

    def __getitem__(self, name: Token) -> Meaning:
        if name not in self:
            raise _error(name, unknown(self._kind, name, self._spellings))
        return self._meanings[self._key(name)]


def _by_text(members: Iterable[Meaning]) -> dict[str, Meaning]:
    return {str(member): member for member in members}


_PLANNERS = _Names("planner", _by_text(Planner))
_QUANTITIES = _Names("query", _by_text(Quantity))
_ROLES = _Names("role", _by_text(Role))
_PREDICATES = _Names[Always | Flag]("predicate", {TRUE: Always(), **_by_text(Flag)})
_RELATIONS = {**_by_text(Relation), "≥": Relation.AT_LEAST, "≤": Relation.AT_MOST}
_UNIT_SPELLINGS = {
    Unit.METRES: ("m", "metre", "metres", "meter", "meters"),
    Unit.SECONDS: ("s", "sec", "second", "seconds"),
    Unit.METRES_PER_SECOND: ("m_s", "m/s", "mps"),
}
_MIRRORED = str.maketrans("<>", "><")


def check(script: Tree) -> Script:
    lines = _branches(script)
    if len(lines) > MAX_LINES:
        raise _error(lines[MAX_LINES], f"a script has at most {MAX_LINES} lines; shorten it")
    return Script(tuple(map(_line, lines)))


def _line(line: Tree) -> Line:
    (condition,), (planner,) = _branches(line), _words(line)
    return Line(_condition(condition, depth=0), _PLANNERS[planner])


def _condition(node: Tree, depth: int) -> Condition:
    if depth > MAX_DEPTH:
        raise _error(node, f"operators nest at most {MAX_DEPTH} deep; split this into more lines")
    parts = _branches(node)
    match node.data:
        case "predicate":
            return _predicate(*parts)
        case "comparison":
            return _comparison(parts[0], _RELATIONS[_words(node)[0]], parts[1])
        case "held":
            return For(_condition(parts[0], depth + 1), _amount(parts[1], Unit.SECONDS, ".for"))
    operands = tuple(_condition(part, depth + 1) for part in parts)
    match node.data:
        case "negation":
            return Not(*operands)
        case "until":
            return Until(*operands)
        case "all_of":
            return And(operands)
    return Or(operands)


def _predicate(call: Tree) -> Always | Flag:
    name, *argument = _words(call)
    if name in _QUANTITIES:
        query = _query(call)
        example = f"{format_query(query)} > 3 {query.quantity.unit}"
        raise _error(name, f"a query is a number, not a condition; compare it, as in {example}")
    return _PREDICATES[name.update(value=f"{name}({argument[0]})") if argument else name]


def _comparison(left: Tree, relation: Relation, right: Tree) -> Comparison:
    if left.data == "amount":
        if right.data == "amount":
            raise _error(left, "this compares two numbers; make one a query, such as gap(front)")
        return _comparison(right, Relation(relation.translate(_MIRRORED)), left)
    query = _query(left)
    unit = query.quantity.unit
    if right.data == "amount":
        return Comparison(query, relation, _amount(right, unit, query.quantity))
    other = _query(right)
    if other.quantity.unit is not unit:
        clash = f"{query.quantity} is in {unit} but {other.quantity} is in {other.quantity.unit}"
        raise _error(right, f"{clash}; compare queries of the same unit")
    return Comparison(query, relation, other)


def _query(call: Tree) -> Query:
    name, *argument = _words(call)
    quantity = _QUANTITIES[name]
    example = format_query(Query(quantity, Role.FRONT))
    if not argument:
        raise _error(name, f"{quantity} needs a role, as in {example}")
    role = _ROLES[argument[0]]
    if role not in quantity.roles:
        raise _error(argument[0], f"{role} has no {quantity}; name another car, as in {example}")
    return Query(quantity, role)


def _amount(amount: Tree, unit: Unit, user: str) -> float:
    number, *written = _words(amount)
    if number.startswith("-") or float(number) > MAX_NUMBER:
        raise _error(number, f"{quote(number)} is out of range; use 0 to {MAX_NUMBER}")
    if not written:
        raise _error(number, f"this number has no unit; {user} takes a value in {unit}")
    (name,) = written
    if name.lower().replace(" ", "") not in _UNIT_SPELLINGS[unit]:
        raise _error(name, f"{user} takes a value in {unit}, not in {quote(name)}")
    return float(number)


def _branches(node: Tree) -> list[Tree]:
    return [child for child in node.children if isinstance(child, Tree)]


def _words(node: Tree) -> list[Token]:
    return [child for child in node.children if isinstance(child, Token)]


def _error(place: Tree | Token, cause: str) -> ScriptError:
    while not isinstance(place, Token):
        place = cast(Tree | Token, place.children[0])
    return ScriptError(place.line, place.column, cause)
