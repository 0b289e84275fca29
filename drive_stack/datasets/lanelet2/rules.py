"""What regulatory elements ask of a lane: its speed limit, and the light or sign that guards it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from drive_stack.datasets.lanelet2.lanelet import Lanelet
from drive_stack.datasets.lanelet2.osm import Relation, Way
from drive_stack.world.lane import Sign
from drive_stack.world.path import Path, resample
from drive_stack.world.plan import SPEED_UNITS

KMH, MPH = SPEED_UNITS["km/h"], SPEED_UNITS["mph"]
UNITS = {"": KMH, "kmh": KMH, "km/h": KMH, "mph": MPH, "m/h": MPH, "mps": 1.0, "m/s": 1.0}
# Lanelet2's German rules, which Autoware applies in every country.
UNPOSTED_KMH = {
    ("urban", "road"): 50,
    ("nonurban", "road"): 100,
    ("urban", "highway"): 130,
    ("nonurban", "highway"): 130,
    ("urban", "play_street"): 7,
    ("nonurban", "play_street"): 7,
}
ZONE_SIGNS = {"de274": "30", "de274_1": "30", "de310": "50"}
SIGNS = dict.fromkeys(("stop_sign", "de206", "usr1-1"), Sign.STOP)
SIGNS |= dict.fromkeys(("de205", "usr1-2"), Sign.YIELD)

_SPEED = re.compile(r"(?:de274(?:_1)?-)?(\d+\.?\d*) *(\D*)")


class Guard(NamedTuple):
    sign: Sign
    line_m: float  # The station at which to wait.
    light_group: int | None = None  # The id under which Autoware reports the light.


def speed_limit(lanelet: Lanelet) -> float | None:
    """A sign overrules the lanelet's own tag, and that the limit of its kind of road."""
    signs = [_sign_type(rule) for rule in lanelet.ruled_by("speed_limit")]
    text = next(iter(signs), lanelet.tags.get("speed_limit"))
    if text is None:
        usual = UNPOSTED_KMH.get((lanelet.tags.get("location", "urban"), lanelet.subtype))
        return usual and usual * KMH
    match = _SPEED.fullmatch(ZONE_SIGNS.get(text, text))
    if not match or match[2] not in UNITS or not 0 < float(match[1]) < np.inf:
        raise ValueError(f"lanelet {lanelet.id} has the speed limit {text!r}, not one such as 50")
    return float(match[1]) * UNITS[match[2]]


class Priorities:
    """Who has the right of way. An element may name lanelets that do not name it in return."""

    def __init__(self, relations: Iterable[Relation]) -> None:
        rules = [rule for rule in relations if rule.tags.get("subtype") == "right_of_way"]
        self._first = {id_ for rule in rules for id_ in rule.relation_ids("right_of_way")}
        self._lines: dict[str, list[Way]] = {}
        for rule in rules:
            for id_ in rule.relation_ids("yield"):
                self._lines.setdefault(id_, []).extend(rule.ways("ref_line"))

    def guard(self, lanelet: Lanelet) -> Guard | None:
        """The strongest of what governs a lanelet: a light, a stop sign, or having to give way."""
        return min(self._guards(lanelet), key=lambda guard: guard.sign, default=None)

    def _guards(self, lanelet: Lanelet) -> Iterator[Guard]:
        for rule in lanelet.ruled_by("traffic_light"):
            yield Guard(Sign.LIGHT, _station(lanelet, rule.ways("ref_line")), int(rule.id))
        for rule in lanelet.ruled_by("all_way_stop"):
            yield Guard(Sign.STOP, _station(lanelet, rule.ways("ref_line")))
        for rule in lanelet.ruled_by("traffic_sign"):
            if sign := SIGNS.get(_sign_type(rule)):
                yield Guard(sign, _station(lanelet, rule.ways("ref_line")))
        # In a junction, Autoware heeds all cross traffic unless the map says that it need not.
        if lanelet.id in self._lines or (lanelet.turn and lanelet.id not in self._first):
            yield Guard(Sign.YIELD, _station(lanelet, self._lines.get(lanelet.id, [])))


def _sign_type(rule: Relation) -> str:
    posts = (way.tags.get("subtype", "") for way in rule.ways("refers"))
    return next(posts, rule.tags.get("sign_type", ""))


def _station(lanelet: Lanelet, lines: list[Way]) -> float:
    """Where the nearest stop line crosses. With none: a junction's start, or an approach's end."""
    path = Path(lanelet.centreline)
    points = [resample(line.points) for line in lines if line.nodes]
    if not points:
        return 0.0 if lanelet.turn else path.length
    s, d = path.project(np.vstack(points))
    beyond = np.abs(s - np.clip(s, 0.0, path.length))
    return float(s[(np.abs(d) + beyond / path.length).argmin()])
