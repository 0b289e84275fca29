"""Reads a YAML file that a user wrote into frozen dataclasses, whose annotations are the schema."""

from __future__ import annotations

import difflib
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

from drive_stack.errors import InputError
from drive_stack.textfile import read_text

T = TypeVar("T")

MAX_CHARACTERS = 200_000
_AMOUNT = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*\*?\s*(.*)")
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
    text = read_text(path)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} has over {MAX_CHARACTERS:,} characters; shorten it")
    try:
        data = yaml.load(text.expandtabs(2).replace("\N{NO-BREAK SPACE}", " "), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {error.problem}; correct the YAML there") from None
    except (yaml.YAMLError, ValueError, RecursionError):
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
        message = f"{', '.join([source, *place])}: {_explain(error, kind)}"
        raise InputError(" ".join(message.splitlines())) from None
    return result


def amount(units: Mapping[str, float], least: float, most: float) -> BeforeValidator:
    """Annotates a float that may be typed with one of `units`, each with its factor to convert."""
    plain_unit = next((f" {unit}" for unit, factor in units.items() if factor == 1), "")

    def read(value: object) -> float:
        typed = str(value) if isinstance(value, str | Real) else type(value).__name__
        match = _AMOUNT.fullmatch(typed.strip().lower())
        if not match or (match[2] and match[2] not in units):
            known = ", ".join(units)
            raise ValueError(
                f"cannot read {typed!r}; write a number, alone or with one of: {known}"
            )
        number = float(match[1]) * units.get(match[2], 1.0)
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

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.value = _word(key.value)
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        pairs = super().construct_mapping(node, deep).items()
        return {key: value for key, value in pairs if value is not None}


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
    known = list(get_type_hints(kind))
    close = difflib.get_close_matches(str(key), known, n=1)
    hint = f"did you mean '{close[0]}'?" if close else f"the keys are {', '.join(known)}"
    return f"there is no such key; {hint}"


def _dataclasses_in(hint: Any) -> list[Any]:
    if is_dataclass(hint):
        return [hint]
    return [found for part in get_args(hint) for found in _dataclasses_in(part)]
