"""Reads ROS parameters into the typed groups that the loops and the simulator take."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from drive_stack.errors import InputError, suggestion
from drive_stack.inner.settings import Settings
from drive_stack.options import CHOICES, Options
from drive_stack.probes.settings import Examination
from drive_stack.ros.arguments import DEFAULTS_FILE, PARAMS_FILE, Argument
from drive_stack.ros.vehicle.parameters import Chassis, Operation, Wiring
from drive_stack.yamlfile import convert, read_yaml

BRIDGE, INNER_LOOP, OUTER_LOOP = "bridge", "inner_loop", "outer_loop"
CABIN, BACKSTOP, LIVE_VIEW, RECORDER = "cabin", "backstop", "live_view", "recorder"
NO_MODEL = "none"
LAST_PORT = 65535


@dataclass(frozen=True)
class Timing:
    realtime: bool = True
    patience_s: float = 20.0

    def __post_init__(self) -> None:
        if not self.patience_s > 0:
            raise InputError(f"patience_s must be a positive number, not {self.patience_s}")


@dataclass(frozen=True)
class ModelWatch:
    await_model: bool = True
    model_timeout_s: float = 10.0

    def __post_init__(self) -> None:
        if not 0 < (timeout_s := self.model_timeout_s) < 1e6:
            raise InputError(f"model_timeout_s must be a positive number, not {timeout_s}")


@dataclass(frozen=True)
class Viewing:
    view: bool = True
    page_port: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.page_port <= LAST_PORT:
            raise InputError(f"page_port is from 0 to {LAST_PORT}, not {self.page_port}")


@dataclass(frozen=True)
class Probing:
    probe: str | None = None
    probe_delta: float = Examination.delta

    def __post_init__(self) -> None:
        self.examination()

    def examination(self) -> Examination:
        return Examination(self.probe or "", self.probe_delta)


Group = TypeVar("Group")
Value = bool | float | str
GROUPS: tuple[type[Any], ...] = (
    *(Options, Settings, Timing, ModelWatch, Viewing, Probing),
    *(Chassis, Operation, Wiring),
)

_RENAMED = {"say": "instruction"}
_FIXED = {"period_s"}  # The bridge's frames set it, or `rate_hz`.
_NODES = ("**", BRIDGE, INNER_LOOP, OUTER_LOOP, CABIN, BACKSTOP, LIVE_VIEW, RECORDER)
_SECTION = "ros__parameters"
_FORM = f"start it with the lines '/**:' and '  {_SECTION}:', as {DEFAULTS_FILE.resolve()} does"


def names_of(kind: type[Any]) -> dict[str, str]:
    """Each parameter of a group, with the field that it fills."""
    names = (field.name for field in fields(kind) if field.name not in _FIXED)
    return {_RENAMED.get(name, name): name for name in names}


def to_group(kind: type[Group], texts: Mapping[str, str], source: str) -> Group:
    given = {field: texts[name] for name, field in names_of(kind).items() if name in texts}
    words = {field: text.strip().lower() for field, text in given.items() if field in CHOICES}
    return convert(given | words, kind, source)


def values_of(group: object) -> dict[str, Value]:
    """The parameters that are set, with the types that ROS gives them."""
    values = {name: getattr(group, field) for name, field in names_of(type(group)).items()}
    return {
        name: str(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }


def check_names(names: Iterable[str], known: Collection[str], source: str) -> None:
    for name in names:
        if name not in known:
            hint = suggestion(_RENAMED.get(name, name.lower()), known, "names")
            raise InputError(f"{source}: there is no parameter {name!r}; {hint}")


def gather(arguments: Mapping[str, str], offered: Collection[Argument]) -> Given:
    """The defaults, overridden by the user's file, overridden by the launch arguments."""
    source, known = "launch arguments", [argument.name for argument in offered]
    check_names(arguments, known, source)
    typed = {name: text for name, text in arguments.items() if text or name == "instruction"}
    texts = {argument.name: argument.default for argument in offered if argument.default}
    if path := typed.get(PARAMS_FILE):
        texts |= _read_file(path)
        check_names(texts, [name for name in known if name != PARAMS_FILE], path)
        Given(texts, path)  # Blames a bad value on the file that holds it.
    return Given(texts | typed, source)


class Given:
    """A launch's parameters, checked."""

    def __init__(self, texts: Mapping[str, str], source: str) -> None:
        self._texts, self._source = texts, source
        self.values(*GROUPS)

    def group(self, kind: type[Group]) -> Group:
        return to_group(kind, self._texts, self._source)

    def values(self, *kinds: type[Any]) -> dict[str, Value]:
        return dict(item for kind in kinds for item in values_of(self.group(kind)).items())


def _read_file(path: str) -> dict[str, str]:
    """The nodes share their parameters, so a section for one node speaks for all."""
    texts: dict[str, str] = {}
    sections = read_yaml(path, object) or {}
    if not isinstance(sections, dict):
        raise InputError(f"{path} is not a ROS parameter file; {_FORM}")
    for node, section in sections.items():
        if str(node).rpartition("/")[2] not in _NODES:
            raise InputError(f"{path}: there is no node {node!r}; {_FORM}")
        if not isinstance(section, dict) or section.keys() - {_SECTION}:
            raise InputError(f"{path}: {node!r} may hold only '{_SECTION}'; {_FORM}")
        texts |= convert(section.get(_SECTION, {}), dict[str, str], path)
    return texts
