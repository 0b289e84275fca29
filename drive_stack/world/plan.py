"""What a passenger asked for, as steps in SI units, with its typed and JSON forms."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from drive_stack.errors import InputError, suggestion
from drive_stack.world.side import Side

MAX_STEPS = 16
MAX_CHARACTERS = 2000
MAX_AMOUNT = 100_000_000  # In SI units. It holds the longest distance that the model can write.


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
_OTHER_SPELLINGS = {
    "m/s": "m_s|mps|m/sec",
    "km/h": "kph|kmh|kmph|km/hr",
    "mph": "mi/h",
    "m": "metres?|meters?",
    "km": "kilometres?|kilometers?",
    "ft": "foot|feet",
    "yd": "yds|yards?",
    "mi": "miles?",
    "s": "secs?|seconds?",
    "min": "mins|minutes?",
}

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
_SEPARATOR = re.compile(r",(?![^(]*\))|[;\n]|\b(?:and )?then\b")
_STEP = re.compile(r"([a-z_\- ]+)(?:\((.*)\))?")
_NAME = re.compile(r"^([a-z]+)[ =]+")
_AMOUNT = re.compile(r"([+-]? ?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?) ?\*?(.*)")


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
            least = -MAX_AMOUNT if self.do is Do.GAP and name == "by" else 0
            if name != "side" and not least <= value <= MAX_AMOUNT:
                raise InputError(
                    f"the step '{self.do}' takes {least:,} to {MAX_AMOUNT:,}, not {value:g}"
                )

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
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a plan has at most {MAX_CHARACTERS:,} characters; shorten it")
    text = text.strip().lower()
    if text.startswith("["):
        try:
            return plan_from_json(json.loads(text))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"the plan is not valid JSON: {error}") from None
    parts = [] if text == "none" else [" ".join(part.split()) for part in _SEPARATOR.split(text)]
    if text and parts and not any(parts):
        raise InputError(f"the plan {text!r} has no step; give one, or 'none'")
    return _limited(tuple(_parse_step(part) for part in parts if part))


def plan_from_json(steps: list[Any]) -> Plan:
    def step(do: str, side: str | None = None, **amounts: float) -> Step:
        numbers = {name: float(str(value)) for name, value in amounts.items()}
        return Step(_action(do), _side(side) if side else None, **numbers)

    try:
        return _limited(tuple(step(**fields) for fields in steps))
    except (TypeError, ValueError, AttributeError):
        example = '[{"do": "wait", "seconds": 3}, {"do": "left"}]'
        raise InputError(f"a plan in JSON is a list of steps, such as {example}") from None


def split_amount(text: str) -> tuple[str, str] | None:
    """The number and the unit's symbol, which may be empty, in `12m`, `12 * m` or `12 Metres`."""
    if not (match := _AMOUNT.fullmatch(" ".join(text.lower().split()))):
        return None
    number, unit = (part.replace(" ", "") for part in match.groups())
    symbols = (symbol for symbol, others in _OTHER_SPELLINGS.items() if re.fullmatch(others, unit))
    return number, next(symbols, unit)


def _limited(plan: Plan) -> Plan:
    if len(plan) > MAX_STEPS:
        raise InputError(f"a plan has at most {MAX_STEPS} steps, and this one has {len(plan)}")
    return plan


def _parse_step(text: str) -> Step:
    match = _STEP.fullmatch(text)
    if not match:
        raise InputError(f"cannot read the step {text!r}; write a plan like 'wait(3 s), left'")
    do, argument = _action(match[1]), (match[2] or "").strip()
    if not argument:
        return Step(do)
    if do not in _FIELDS:
        raise InputError(f"the step '{do}' takes nothing in brackets")
    if do is Do.OVERTAKE:
        return Step(do, side=_side(argument.removeprefix("side").strip(" =")))
    return Step(do, None, **_amount(do, argument))


def _amount(do: Do, text: str) -> dict[str, float]:
    fields = _FIELDS[do]
    named = _NAME.match(text)
    if amount := split_amount(_NAME.sub("", text)):
        number, unit = amount
        name = named[1] if named else "by" if do is Do.GAP and number[0] in "+-" else None
        for field, units in fields.items():
            if unit in units and name in (None, field):
                return {field: round(float(number) * units[unit], 4)}
    if "," in text:
        raise InputError(f"{do}({text}) has a comma; write one amount, such as 1.5 or 1500")
    known = ", ".join(dict.fromkeys(unit for units in fields.values() for unit in units))
    raise InputError(f"{do}({text}) needs a number and one of these units: {known}")


def _action(name: str) -> Do:
    name = re.sub(r"[\s-]+", "_", name.strip())
    try:
        return Do(name)
    except ValueError:
        hint = suggestion(name, list(Do), "steps")
        raise InputError(f"there is no step {name!r}; {hint}") from None


def _side(name: str) -> Side:
    try:
        return Side(name)
    except ValueError:
        raise InputError(f"a side is left or right, not {name!r}") from None
