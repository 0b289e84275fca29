"""One lanelet: its bounds in the direction of travel, and what its own tags say."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import shapely

from drive_stack.datasets.lanelet2.osm import Relation, Tags, Way, says_yes
from drive_stack.datasets.polylines import midline
from drive_stack.world.lane import LaneKind
from drive_stack.world.path import arc_length, resample
from drive_stack.world.side import Turn
from planners.boxes import Floats

KINDS = dict.fromkeys(("road", "highway", "play_street", "exit"), LaneKind.ROAD)
KINDS |= {"road_shoulder": LaneKind.SHOULDER, "bicycle_lane": LaneKind.BIKE}
CENTRED_M = 0.5  # A drawn centreline whose ends are further out would not meet the next lane's.


@dataclass(frozen=True, eq=False)
class Lanelet:
    id: str
    tags: Tags
    left: Way
    right: Way
    centreline: Floats
    rules: tuple[Relation, ...]

    @classmethod
    def of(cls, relation: Relation, relations: Mapping[str, Relation]) -> Lanelet:
        left, right = (_bound(relation, role) for role in ("left", "right"))
        # A way is stored in either direction. Travel is the way that puts the left one on the left.
        left = left.reversed() if _lies_left_of(right, left) else left
        right = right if _lies_left_of(left, right) else right.reversed()
        centreline = _centreline(midline(left.points, right.points), relation.ways("centerline"))
        rules = tuple(relations[id_] for id_ in relation.relation_ids("regulatory_element"))
        return cls(relation.id, relation.tags, left, right, centreline, rules)

    @property
    def subtype(self) -> str:
        return self.tags.get("subtype") or "road"

    @property
    def kind(self) -> LaneKind | None:
        """None for what is no lane, or is closed to this car."""
        kind = KINDS.get(self.subtype)
        if says_yes(self.tags, "no_drivable_lane"):
            return None
        if kind in (LaneKind.ROAD, None) and any(k.startswith("participant:") for k in self.tags):
            cars = ("participant:vehicle", "participant:vehicle:car")
            return LaneKind.ROAD if any(says_yes(self.tags, key) for key in cars) else None
        return kind

    @property
    def turn(self) -> Turn | None:
        """Autoware's maps give one to every lanelet in a junction, and to no other."""
        return next((turn for turn in Turn if turn == self.tags.get("turn_direction")), None)

    @property
    def entry(self) -> tuple[str, str]:
        """Its first two nodes, which are the `exit` of each lanelet that leads to it."""
        return self.left.nodes[0], self.right.nodes[0]

    @property
    def exit(self) -> tuple[str, str]:
        return self.left.nodes[-1], self.right.nodes[-1]

    @property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(np.vstack([self.left.points, self.right.points[::-1]]))

    def ruled_by(self, subtype: str) -> list[Relation]:
        return [rule for rule in self.rules if rule.tags.get("subtype") == subtype]


def may_be_crossed(line: Way) -> bool:
    """Tags that give or refuse leave overrule the paint. Leave from one side only is none."""
    tags = line.tags
    if "lane_change" in tags:
        return says_yes(tags, "lane_change")
    if "lane_change:left" in tags or "lane_change:right" in tags:
        return says_yes(tags, "lane_change:left") and says_yes(tags, "lane_change:right")
    return tags.get("type") in ("line_thin", "line_thick") and tags.get("subtype") == "dashed"


def _bound(relation: Relation, role: str) -> Way:
    ways = relation.ways(role)
    if len(ways) != 1 or not arc_length(ways[0].points)[-1] > 0:
        raise ValueError(f"lanelet {relation.id} needs one {role} bound, of some length")
    return ways[0]


def _lies_left_of(way: Way, other: Way) -> bool:
    middle, line = resample(way.points), resample(other.points)
    point = middle[(len(middle) - 1) // 2 : len(middle) // 2 + 1].mean(axis=0)
    i = np.linalg.norm((line[:-1] + line[1:]) / 2 - point, axis=1).argmin()
    (along_x, along_y), (away_x, away_y) = line[i + 1] - line[i], point - line[i]
    return bool(along_x * away_y > along_y * away_x)


def _centreline(between_bounds: Floats, drawn: list[Way]) -> Floats:
    for line in (each.points for way in drawn if way.nodes for each in (way, way.reversed())):
        if all(math.dist(line[end], between_bounds[end]) < CENTRED_M for end in (0, -1)):
            return line
    return between_bounds
