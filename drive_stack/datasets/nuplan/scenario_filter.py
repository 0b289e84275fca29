"""The devkit's scenario filter: its YAML file, and what it keeps."""

from __future__ import annotations

import difflib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from drive_stack.datasets.nuplan.scenarios import UNTAGGED, Anchor
from drive_stack.errors import InputError
from drive_stack.textfile import read_text

NAME_LISTS = ("scenario_types", "scenario_tokens", "log_names", "map_names")
WITHOUT_EFFECT = ("_target_", "_convert_", "shuffle", "expand_scenarios", "speed_noise_tolerance")
UNSUPPORTED = (
    "ego_displacement_minimum_m",
    "ego_start_speed_threshold",
    "ego_stop_speed_threshold",
    "ego_route_radius",
    "token_set_path",
    "fraction_in_token_set_threshold",
)


@dataclass(frozen=True)
class ScenarioFilter:
    """The fields have the devkit's names. None keeps everything."""

    scenario_types: tuple[str, ...] | None = None
    scenario_tokens: tuple[str, ...] | None = None
    log_names: tuple[str, ...] | None = None
    map_names: tuple[str, ...] | None = None
    num_scenarios_per_type: int | None = None
    limit_total_scenarios: float | None = None  # A count, or below 1 a share.
    timestamp_threshold_s: float | None = None
    remove_invalid_goals: bool = False

    def wants_log(self, log: Path) -> bool:
        return self.log_names is None or log.stem.lower() in self.log_names

    def select(self, anchors: Iterable[Anchor]) -> list[Anchor]:
        """Thins anchors of the wanted logs and types as the devkit does when it is not shuffling."""
        tokens = None if self.scenario_tokens is None else set(self.scenario_tokens)
        kept = [
            anchor
            for anchor in anchors
            if (tokens is None or anchor.token in tokens)
            and (self.map_names is None or anchor.map_name in self.map_names)
            and (anchor.has_goal or not self.remove_invalid_goals)
        ]
        if count := self.num_scenarios_per_type:
            kept = [anchor for same in _by_type(kept) for anchor in _spread(same, count)]
        if limit := self.limit_total_scenarios:
            kept = _limited(kept, math.ceil(limit if limit >= 1 else limit * len(kept)))
        if apart_s := self.timestamp_threshold_s:
            kept = [anchor for same in _by_type(kept) for anchor in _spaced(same, apart_s)]
        return sorted(kept, key=lambda anchor: (anchor.log, anchor.time_us))


def read_filter(path: str | Path) -> ScenarioFilter:
    text = read_text(path)
    try:
        # A token can look like a number, so names are taken from the text as it was written.
        typed, written = yaml.safe_load(text), yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not YAML ({' '.join(str(error).split())}); mend it") from None
    if not isinstance(typed, dict):
        raise InputError(f"{path} is not a scenario filter; write keys such as scenario_types")
    known = [field.name for field in fields(ScenarioFilter)]
    settings: dict[str, Any] = {}
    for (key, as_written), value in zip(written.items(), typed.values(), strict=False):
        name = key.lower()
        if name not in (*known, *WITHOUT_EFFECT, *UNSUPPORTED):
            [closest] = difflib.get_close_matches(name, known, n=1, cutoff=0)
            raise InputError(f"{path}: a filter has no key {key!r}; did you mean {closest}?")
        if value is None or name in WITHOUT_EFFECT:
            continue
        if name in UNSUPPORTED:
            raise InputError(f"{path}: {name} is not supported; set it to null")
        try:
            settings[name] = _setting(name, as_written if name in NAME_LISTS else value)
        except ValueError as wanted:
            raise InputError(f"{path}: {name} cannot be {as_written!r}; give {wanted}") from None
    return ScenarioFilter(**settings)


def _setting(name: str, value: object) -> object:
    if name in NAME_LISTS:
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise ValueError("a list of names")
        return tuple(item.strip().lower() for item in items)
    if name == "remove_invalid_goals":
        if not isinstance(value, bool):
            raise ValueError("true or false")
    elif isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise ValueError("a positive number")
    elif name == "num_scenarios_per_type" and not isinstance(value, int):
        raise ValueError("a whole number")
    elif name == "limit_total_scenarios" and isinstance(value, float) and value >= 1:
        raise ValueError("a whole number, or a share below 1")
    return value


def _by_type(anchors: Iterable[Anchor]) -> Iterable[list[Anchor]]:
    groups = defaultdict(list)
    for anchor in anchors:
        groups[anchor.type].append(anchor)
    return groups.values()


def _spread(anchors: Sequence[Anchor], count: int) -> list[Anchor]:
    return list(anchors[:: max(len(anchors) // count, 1)][:count])


def _limited(anchors: Sequence[Anchor], count: int) -> list[Anchor]:
    """Untagged scenarios are the first to go."""
    tagged = [anchor for anchor in anchors if anchor.type != UNTAGGED]
    if len(tagged) < count:
        untagged = [anchor for anchor in anchors if anchor.type == UNTAGGED]
        return tagged + _spread(untagged, count - len(tagged))
    return _spread(sorted(tagged, key=lambda anchor: anchor.token), max(count, 1))


def _spaced(anchors: Iterable[Anchor], apart_s: float) -> list[Anchor]:
    kept: list[Anchor] = []
    for anchor in sorted(anchors, key=lambda anchor: anchor.time_us):
        if not kept or anchor.time_us - kept[-1].time_us >= apart_s * 1e6:
            kept.append(anchor)
    return kept
