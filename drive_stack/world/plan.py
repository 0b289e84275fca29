"""What a passenger asked for, as steps in SI units, with its typed and JSON forms."""

from __future__ import annotations

import difflib
import json
import math
import re
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from drive_stack.errors import InputError
from drive_stack.world.side import Side

MAX_STEPS = 16


class Do(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    FAST_LANE = "fast_lane"
    SLOW_LANE = "slow_lane"
    CHANGE_LANE = "change_lane"
    OVERTAKE = "overtake"
    PULL_OVER = "pull_over"
    STOP = "stop"
    RESUME = "resume"
    FASTER = "faster"
    SLOWER = "slower"
    SPEED = "speed"
    GAP = "gap"
    WIDER_GAP = "wider_gap"
    CLOSER_GAP = "closer_gap"
    TURN_LEFT = "turn_left"
    TURN_RIGHT = "turn_right"
    STRAIGHT = "straight"
    WAIT = "wait"
    AFTER_JUNCTION = "after_junction"
    CANCEL = "cancel"


LANE_CHANGES = frozenset({Do.LEFT, Do.RIGHT, Do.FAST_LANE, Do.SLOW_LANE, Do.CHANGE_LANE})
TURNS = frozenset({Do.TURN_LEFT, Do.TURN_RIGHT, Do.STRAIGHT})

SPEED_UNITS = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704}
DISTANCE_UNITS = {"m": 1.0, "km": 1000.0, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344}
TIME_UNITS = {"s": 1.0, "min": 60.0}
UNIT_SPELLINGS = {"m_s": "m/s", "mps": "m/s", "kph": "km/h", "kmh": "km/h", "sec": "s"}

# The fields that a step may carry, at most one at a time, and the units that each is typed in.
_FIELDS: dict[Do, dict[str, dict[str, float]]] = {
    Do.OVERTAKE: {"side": {}},
    Do.FASTER: {"by": SPEED_UNITS},
    Do.SLOWER: {"by": SPEED_UNITS},
    Do.SPEED: {"to": SPEED_UNITS},
    Do.GAP: {"to": DISTANCE_UNITS, "by": DISTANCE_UNITS},
    Do.WAIT: {"seconds": TIME_UNITS, "meters": DISTANCE_UNITS},
}
_EXAMPLES = {Do.SPEED: "speed(50 km/h)", Do.GAP: "gap(30 m) or gap(+10 m)", Do.WAIT: "wait(3 s)"}
_STEP = re.compile(r"([a-z_\- ]+?)\s*(?:\(\s*(.*?)\s*\))?")
_AMOUNT = re.compile(
    r"(?:(\w+)(?:\s*=\s*|\s+))??([+-]?)\s*(\d+(?:\.\d*)?|\.\d+)\s*\*?\s*([a-z_/]*)"
)


class Outcome(StrEnum):
    """How an instruction ended."""

    DONE = "done"
    NO_ACTION = "no_action"
    UNCLEAR = "unclear"
    REFUSED = "refused"
    GAVE_UP = "gave_up"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Step:
    do: Do
    side: Side | None = None
    to: float | None = None
    by: float | None = None
    seconds: float | None = None
    meters: float | None = None

    def __post_init__(self) -> None:
        given = self._arguments()
        if len(given) > 1 or not given.keys() <= _FIELDS.get(self.do, {}).keys():
            raise InputError(f"the step '{self.do}' cannot take {' with '.join(given)}")
        if not given and self.do in _EXAMPLES:
            raise InputError(f"the step '{self.do}' needs an amount, as in {_EXAMPLES[self.do]}")
        for name, value in given.items():
            signed = self.do is Do.GAP and name == "by"
            if name != "side" and not (math.isfinite(value) and (signed or value >= 0)):
                raise InputError(f"the step '{self.do}' needs a positive amount, not {value}")

    def __str__(self) -> str:
        for name, value in self._arguments().items():
            if name == "side":
                return f"{self.do}({value})"
            sign = "+" if self.do is Do.GAP and name == "by" else ""
            return f"{self.do}({value:{sign}g} {next(iter(_FIELDS[self.do][name]))})"
        return str(self.do)

    def to_json(self) -> dict[str, Any]:
        return {"do": self.do, **self._arguments()}

    def _arguments(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if k != "do" and v is not None}


Plan = tuple[Step, ...]


def format_plan(plan: Plan) -> str:
    return ", ".join(map(str, plan)) or "none"


def parse_plan(text: str) -> Plan:
    """Reads `wait(3 s), left, faster(5 mph)`, or the JSON form. `none` is the empty plan."""
    text = text.strip().lower()
    if text.startswith("["):
        try:
            return plan_from_json(json.loads(text))
        except json.JSONDecodeError as error:
            raise InputError(f"the plan is not valid JSON: {error}") from None
    parts = [] if text == "none" else [part.strip() for part in re.split(r",(?![^(]*\))", text)]
    return _limited(tuple(_parse_step(part) for part in parts if part))


def plan_from_json(steps: list[Any]) -> Plan:
    def step(do: str, side: str | None = None, **amounts: float) -> Step:
        numbers = {name: float(value) for name, value in amounts.items()}
        return Step(_action(do), _side(side) if side else None, **numbers)

    try:
        return _limited(tuple(step(**fields) for fields in steps))
    except (TypeError, ValueError, AttributeError):
        example = '[{"do": "wait", "seconds": 3}, {"do": "left"}]'
        raise InputError(f"a plan in JSON is a list of steps, such as {example}") from None


def _limited(plan: Plan) -> Plan:
    if len(plan) > MAX_STEPS:
        raise InputError(f"a plan has at most {MAX_STEPS} steps, and this one has {len(plan)}")
    return plan


def _parse_step(text: str) -> Step:
    match = _STEP.fullmatch(text)
    if not match:
        raise InputError(f"cannot read the step {text!r}; write a plan like 'wait(3 s), left'")
    do, argument = _action(match[1]), match[2]
    if not argument:
        return Step(do)
    if do not in _FIELDS:
        raise InputError(f"the step '{do}' takes nothing in brackets")
    if do is Do.OVERTAKE:
        return Step(do, side=_side(argument.removeprefix("side").strip(" =")))
    return Step(do, None, **_amount(do, argument))


def _amount(do: Do, text: str) -> dict[str, float]:
    fields = _FIELDS[do]
    if match := _AMOUNT.fullmatch(text):
        name, sign, number, unit = match.groups()
        name = name or ("by" if do is Do.GAP and sign else None)
        unit = UNIT_SPELLINGS.get(unit, unit)
        for field, units in fields.items():
            if unit in units and name in (None, field):
                return {field: round(float(sign + number) * units[unit], 4)}
    known = ", ".join(dict.fromkeys(unit for units in fields.values() for unit in units))
    raise InputError(f"{do}({text}) needs a number and one of these units: {known}")


def _action(name: str) -> Do:
    name = re.sub(r"[\s-]+", "_", name.strip())
    try:
        return Do(name)
    except ValueError:
        close = difflib.get_close_matches(name, list(Do), n=1)
        hint = f"did you mean '{close[0]}'?" if close else f"the steps are {', '.join(Do)}"
        raise InputError(f"there is no step {name!r}; {hint}") from None


def _side(name: str) -> Side:
    try:
        return Side(name)
    except ValueError:
        raise InputError(f"a side is left or right, not {name!r}") from None
