"""The devkit's scenario filter: the keys of its YAML file, and what it keeps."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, StringConstraints

from drive_stack.datasets.nuplan.scenarios import UNTAGGED, Anchor
from drive_stack.yamlfile import OR_NONE


def _refuse(value: object) -> None:
    if value is not None:
        raise ValueError("this key is not supported; set it to null")


Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Names = Annotated[tuple[Name, ...] | None, ONE_OR_MANY, OR_NONE]
Amount = Annotated[Annotated[float, Field(ge=0, allow_inf_nan=False)] | None, OR_NONE]
Unsupported = Annotated[object, AfterValidator(_refuse), OR_NONE]


@dataclass(frozen=True)
class ScenarioFilter:
    """None keeps everything."""

    scenario_types: Names = None
    scenario_tokens: Names = None
    log_names: Names = None
    map_names: Names = None
    num_scenarios_per_type: Annotated[PositiveInt | None, OR_NONE] = None
    limit_total_scenarios: Amount = None  # A count, or below 1 a share.
    timestamp_threshold_s: Amount = None
    remove_invalid_goals: bool = False

    # Every filter file has these, and they select nothing here.
    _target_: str = ""
    _convert_: str = ""
    shuffle: bool = False
    expand_scenarios: bool = False
    speed_noise_tolerance: Amount = None

    ego_displacement_minimum_m: Unsupported = None
    ego_start_speed_threshold: Unsupported = None
    ego_stop_speed_threshold: Unsupported = None
    ego_route_radius: Unsupported = None
    token_set_path: Unsupported = None
    fraction_in_token_set_threshold: Unsupported = None

    def __post_init__(self) -> None:
        limit = self.limit_total_scenarios
        if limit is not None and not (0 < limit < 1 or (limit >= 1 and limit % 1 == 0)):
            raise ValueError(f"limit_total_scenarios is {limit:g}; give a count or a share below 1")

    def wants_log(self, log: Path) -> bool:
        return self.log_names is None or log.stem.lower() in self.log_names

    def select(self, anchors: Iterable[Anchor]) -> list[Anchor]:
        """Thins anchors of the wanted logs and types as the devkit does without `shuffle`."""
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
