"""Draws random scripts, for testing that no script can make the car unsafe."""

import random

from schedulingdsl.tree import (
    Always,
    And,
    Atom,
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
from schedulingdsl.vocabulary import Flag, Planner, Quantity, Relation, Unit

_MOST_LINES = 6
_MOST_OPERANDS = 3
_DEPTHS = (0, 0, 1, 1, 2, 3)
_LONGEST_HOLD_S = 2.0
_LARGEST_BOUND = {Unit.METRES: 40.0, Unit.SECONDS: 6.0, Unit.METRES_PER_SECOND: 25.0}
_QUERIES = [Query(quantity, role) for quantity in Quantity for role in quantity.roles]

# Most random conditions keep one value for a whole drive, and a false one would stall the script.
_TIMEOUT_SHARE = 0.8
_LONGEST_TIMEOUT_S = 3.0


def random_script(rng: random.Random) -> Script:
    """Uses every operator, name and planner. Most lines also end after a timeout."""
    return Script(tuple(_line(rng) for _ in range(rng.randint(1, _MOST_LINES))))


def _line(rng: random.Random) -> Line:
    condition = _condition(rng, rng.choice(_DEPTHS))
    if rng.random() < _TIMEOUT_SHARE:
        condition = Or((condition, For(Always(), _number(rng, _LONGEST_TIMEOUT_S))))
    return Line(condition, rng.choice(list(Planner)))


def _condition(rng: random.Random, depth: int) -> Condition:
    if depth == 0:
        return _atom(rng)
    count = rng.randint(2, _MOST_OPERANDS)
    operands = tuple(_condition(rng, rng.randrange(depth)) for _ in range(count))
    first, second, *_ = operands
    held = For(first, _number(rng, _LONGEST_HOLD_S))
    choices: list[Condition] = [And(operands), Or(operands), Not(first), held, Until(first, second)]
    return rng.choice(choices)


def _atom(rng: random.Random) -> Atom:
    query, relation = rng.choice(_QUERIES), rng.choice(list(Relation))
    unit = query.quantity.unit
    alike = [other for other in _QUERIES if other.quantity.unit is unit]
    choices: list[Atom] = [
        Always(),
        rng.choice(list(Flag)),
        Comparison(query, relation, _number(rng, _LARGEST_BOUND[unit])),
        Comparison(query, relation, rng.choice(alike)),
    ]
    return rng.choice(choices)


def _number(rng: random.Random, largest: float) -> float:
    return round(rng.uniform(0.0, largest), 1)
