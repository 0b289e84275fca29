"""Labels: plans as the model writes them and the corpus holds them, with amounts as spoken."""

from __future__ import annotations

import re
from collections.abc import Iterable

from drive_stack.world.plan import (
    DISTANCE_UNITS,
    MAX_STEPS,
    SPEED_UNITS,
    TIME_UNITS,
    Do,
    Plan,
    parse_plan,
)
from drive_stack.world.side import Side

NONE, UNCLEAR = "none", "unclear"


def _any(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


_NUMBER = r"(?:0|[1-9][0-9]{0,3})(?:\.[0-9]{1,2})?"
_SPEED = rf"\({_NUMBER}(?: {_any(SPEED_UNITS)})?\)"
_ARGUMENTS = {
    Do.OVERTAKE: rf"(?:\({_any(Side)}\))?",
    Do.FASTER: f"(?:{_SPEED})?",
    Do.SLOWER: f"(?:{_SPEED})?",
    Do.SPEED: _SPEED,
    Do.GAP: rf"\([+-]?{_NUMBER} {_any(DISTANCE_UNITS)}\)",
    Do.WAIT: rf"\({_NUMBER} {_any(TIME_UNITS | DISTANCE_UNITS)}\)",
}
_STEP = _any(do + _ARGUMENTS.get(do, "") for do in Do)
LABEL = _any([NONE, UNCLEAR, f"{_STEP}(?:, {_STEP}){{0,{MAX_STEPS - 1}}}"])


def number_without_unit(label: str) -> str | None:
    match = re.search(rf"\(({_NUMBER})\)", label)
    return match[1] if match else None


def plan_of(label: str) -> Plan | None:
    """In SI units. None if the passenger has to be asked what they meant."""
    return None if label == UNCLEAR or number_without_unit(label) else parse_plan(label)
