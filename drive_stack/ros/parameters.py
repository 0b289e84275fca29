"""Reads ROS parameters into the typed groups that the loops and the simulator take."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TypeVar

from drive_stack.errors import InputError
from drive_stack.inner.settings import Settings
from drive_stack.options import CHOICES, Options
from drive_stack.ros.arguments import DEFAULTS_FILE, PARAMS_FILE
from drive_stack.yamlfile import convert, read_yaml

BRIDGE, INNER_LOOP, OUTER_LOOP = "bridge", "inner_loop", "outer_loop"


@dataclass(frozen=True)
class Timing:
    realtime: bool = True
    patience_s: float = 20.0

    def __post_init__(self) -> None:
        if not self.patience_s > 0:
            raise InputError(f"patience_s must be a positive number, not {self.patience_s}")


Group = TypeVar("Group", Options, Settings, Timing)
GROUPS = (Options, Settings, Timing)

_RENAMED = {"say": "instruction"}
_FIXED = {"period_s"}  # The bridge's frames set it.
_SECTION = "ros__parameters"
_FORM = f"start it with the lines '/**:' and '  {_SECTION}:', as {DEFAULTS_FILE.resolve()} does"


def names_of(kind: type[Options | Settings | Timing]) -> dict[str, str]:
    """Each parameter of a group, with the field that it fills."""
    names = (field.name for field in fields(kind) if field.name not in _FIXED)
    return {_RENAMED.get(name, name): name for name in names}


def to_group(kind: type[Group], texts: Mapping[str, str], source: str) -> Group:
    given = {field: texts[name] for name, field in names_of(kind).items() if name in texts}
    words = {field: text.strip().lower() for field, text in given.items() if field in CHOICES}
    return convert(given | words, kind, source)


def values_of(group: Options | Settings | Timing) -> dict[str, bool | float | str]:
    """The parameters that are set, with the types that ROS gives them."""
    values = {name: getattr(group, field) for name, field in names_of(type(group)).items()}
    return {
        name: str(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }


def check_names(names: Iterable[str], source: str, *also_known: str) -> None:
    known = [*dict.fromkeys(name for kind in GROUPS for name in names_of(kind)), *also_known]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(_RENAMED.get(name, name.lower()), known, n=1)
            hint = f"did you mean '{close[0]}'?" if close else f"the names are {', '.join(known)}"
            raise InputError(f"{source}: there is no parameter {name!r}; {hint}")


def gather(arguments: Mapping[str, str]) -> tuple[Options, Settings, Timing]:
    """The default file, overridden by the user's own, overridden by the launch arguments."""
    source = "launch arguments"
    check_names(arguments, source, PARAMS_FILE)
    given = {name: text for name, text in arguments.items() if text or name == "instruction"}
    files = filter(None, [str(DEFAULTS_FILE), given.get(PARAMS_FILE)])
    texts: dict[str, str] = {}
    for path in files:
        texts |= _read_file(path)
        _groups(texts, path)  # Blames a bad value on the file that holds it.
    return _groups(texts | given, source)


def _groups(texts: Mapping[str, str], source: str) -> tuple[Options, Settings, Timing]:
    return (
        to_group(Options, texts, source),
        to_group(Settings, texts, source),
        to_group(Timing, texts, source),
    )


def _read_file(path: str) -> dict[str, str]:
    """The nodes share their parameters, so a section for one node speaks for all three."""
    texts: dict[str, str] = {}
    sections = read_yaml(path, object) or {}
    if not isinstance(sections, dict):
        raise InputError(f"{path} is not a ROS parameter file; {_FORM}")
    for node, section in sections.items():
        if str(node).rpartition("/")[2] not in ("**", BRIDGE, INNER_LOOP, OUTER_LOOP):
            raise InputError(f"{path}: there is no node {node!r}; {_FORM}")
        if not isinstance(section, dict) or section.keys() - {_SECTION}:
            raise InputError(f"{path}: {node!r} may hold only '{_SECTION}'; {_FORM}")
        texts |= convert(section.get(_SECTION, {}), dict[str, str], path)
    check_names(texts, path)
    return texts
