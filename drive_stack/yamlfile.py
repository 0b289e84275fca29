"""Reads a YAML file that a user wrote into frozen dataclasses, whose annotations are the schema."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from dataclasses import is_dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_type_hints

import yaml
from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from drive_stack.errors import InputError, suggestion
from drive_stack.textfile import read_text, unfenced
from drive_stack.world.plan import split_amount

T = TypeVar("T")

MAX_CHARACTERS = 200_000
_INDENTS = re.compile(r"^[ \t](?=.*\S)", re.MULTILINE)
_UNKNOWN_KEY = "unexpected_keyword_argument"
_NULLS_ONLY: dict[Any, Any] = {
    first: yaml.SafeLoader.yaml_implicit_resolvers[first] for first in ("", "~")
}
_PLAINER = {
    "missing": "this key is required; add it",
    "dataclass_type": "expected keys with values, written as 'key: value'",
    "tuple_type": "expected a list, written as [a, b] or with a dash before each entry",
    "string_type": "expected text; put it in quotes",
}


def read_yaml(path: str | Path, kind: type[T]) -> T:
    """Keys may be in any letter case, and a key with nothing after it keeps its default."""
    text = unfenced(read_text(path))
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} has over {MAX_CHARACTERS:,} characters; shorten it")
    try:
        data = yaml.load(text.expandtabs(2).replace("\N{NO-BREAK SPACE}", " "), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        mixed = len(set(_INDENTS.findall(text))) > 1
        remedy = "indent with spaces or with tabs, not both" if mixed else "correct the YAML there"
        raise InputError(f"{path}, line {line}: {error.problem}; {error.note or remedy}") from None
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        raise InputError(f"{path} cannot be read as YAML; save it as plain text") from None
    return convert(data, kind, str(path))


def convert(data: object, kind: type[T], source: str) -> T:
    """Checks plain data against a dataclass. A validator or `__post_init__` raises ValueError."""
    try:
        result: T = _adapter(cast(Hashable, kind)).validate_python(data, extra="forbid")
    except ValidationError as failure:
        # A misspelt key also leaves a required one missing, and is the more useful of the two.
        error = min(failure.errors(), key=lambda error: error["type"] != _UNKNOWN_KEY)
        place = [f"entry {part + 1}" if isinstance(part, int) else part for part in error["loc"]]
        raise InputError(f"{', '.join([source, *place])}: {_explain(error, kind)}") from None
    return result


def amount(units: Mapping[str, float], least: float, most: float) -> BeforeValidator:
    """Annotates a float that may be typed with one of `units`, each with its factor to convert."""
    plain_unit = next((f" {unit}" for unit, factor in units.items() if factor == 1), "")

    def read(value: object) -> float:
        typed = str(value) if isinstance(value, str | Real) else type(value).__name__
        digits, unit = split_amount(typed) or ("", "")
        if not digits or (unit and unit not in units):
            known = ", ".join(units)
            raise ValueError(
                f"cannot read {typed!r}; write a number, alone or with one of: {known}"
            )
        number = float(digits) * units.get(unit, 1.0)
        if not least <= number <= most:
            raise ValueError(
                f"{number:g}{plain_unit} is out of range; give {least:g} to {most:g}{plain_unit}"
            )
        return number

    return BeforeValidator(read)


def _word(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


ANY_CASE = BeforeValidator(lambda value: _word(value) if isinstance(value, str) else value)
"""Annotates an enum, so that `Bike lane` reads as `bike_lane`."""

OR_NONE = BeforeValidator(
    lambda value: None if isinstance(value, str) and _word(value) in ("none", "null") else value
)
"""Annotates an optional value that may be typed as `none`."""


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to type, so that `no` and `1:30` stay as written."""

    yaml_implicit_resolvers = _NULLS_ONLY

    def get_event(self) -> yaml.Event:
        event: yaml.Event = super().get_event()  # type: ignore[no-untyped-call]
        if getattr(event, "tag", None):
            raise _fault(event, "YAML takes '!' for a tag", "put text that starts so in quotes")
        return event

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            # YAML reads {speed: 1,5} as a speed of 1, and a key 5 with nothing after it.
            has_colon = value.start_mark.buffer[value.start_mark.pointer - 1] == ":"
            if node.flow_style and value.value == "" and not (value.style or has_colon):
                remedy = "put text that has a comma in quotes, and write numbers without one"
                raise _fault(key, f"'{key.value}' stands alone between braces", remedy)
            key.value = _word(key.value)
            if key.value in seen:
                raise _fault(key, f"'{key.value}' is given twice", "remove one")
            seen.add(key.value)
        pairs = super().construct_mapping(node, deep).items()
        return {key: value for key, value in pairs if value is not None}


def _fault(place: yaml.Node | yaml.Event, problem: str, remedy: str) -> yaml.MarkedYAMLError:
    mark = cast(yaml.Mark, place.start_mark)
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark, note=remedy)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _explain(error: ErrorDetails, kind: type) -> str:
    if error["type"] != _UNKNOWN_KEY:
        message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        return _PLAINER.get(error["type"], message)
    *parents, key = error["loc"]
    for name in parents:
        if isinstance(name, str):
            (kind,) = _dataclasses_in(get_type_hints(kind)[name])
    return f"there is no such key; {suggestion(str(key), get_type_hints(kind), 'keys')}"


def _dataclasses_in(hint: Any) -> list[Any]:
    if is_dataclass(hint):
        return [hint]
    return [found for part in get_args(hint) for found in _dataclasses_in(part)]
