"""Reads a Lanelet2 map as a road map. A lane's id is that of its lanelet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import shapely
from pyproj.exceptions import ProjError

from drive_stack.datasets.damage import reading
from drive_stack.datasets.lanelet2.lanelet import Lanelet, may_be_crossed
from drive_stack.datasets.lanelet2.osm import Osm, read_osm
from drive_stack.datasets.lanelet2.projection import Projector
from drive_stack.datasets.lanelet2.rules import Guard, Priorities, speed_limit
from drive_stack.datasets.network import joined, surface
from drive_stack.errors import InputError
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.side import Side, Turn
from drive_stack.yamlfile import read_yaml

MAP_FILE, PROJECTOR_FILE = "lanelet2_map.osm", "map_projector_info.yaml"
MAX_BYTES = 200_000_000
AT_THE_END_M = 10.0  # A stop line this near a lane's end guards the lanes that follow.


class Signal(NamedTuple):
    """The light that guards a lane, and the way that the lane leads, for the light's arrows."""

    group: int
    turn: Turn


@dataclass(frozen=True)
class LaneletMap:
    roadmap: RoadMap
    signals: Mapping[str, Signal]  # By lane id.


def read(path: Path, driving_side: Side | None = None) -> LaneletMap:
    """`path` is an .osm file, or the folder that Autoware takes as its `map_path`."""
    path = path.expanduser()
    path = path / MAP_FILE if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"there is no map at {path}; give an .osm file, or its folder")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} has over {MAX_BYTES // 10**6} MB; cut it down to the area driven")
    projector_file = path.with_name(PROJECTOR_FILE)
    if not projector_file.exists():
        raise InputError(f"{path} has no {PROJECTOR_FILE} beside it; put Autoware's there")
    projector = read_yaml(projector_file, Projector)
    with reading(path, "a Lanelet2 map", ElementTree.ParseError, ProjError, OSError):
        return _lanelet_map(read_osm(path, projector), driving_side)


def _lanelet_map(osm: Osm, driving_side: Side | None) -> LaneletMap:
    relations = osm.relations.values()
    every = [Lanelet.of(r, osm.relations) for r in relations if r.tags.get("type") == "lanelet"]
    lanelets = {lanelet.id: lanelet for lanelet in every if lanelet.kind is not None}
    lanes = joined([lane for kind in LaneKind for lane in _lanes(every, kind)])
    if not any(lane.kind is LaneKind.ROAD for lane in lanes):
        raise ValueError("it has no lanes for cars")
    guards = _guards(lanes, lanelets, Priorities(relations))
    lanes = [
        replace(lane, sign=guard.sign, stop_line_m=guard.line_m)
        if (guard := guards.get(lane.id))
        else lane
        for lane in lanes
    ]

    bounds = {way.id: way for each in lanelets.values() for way in (each.left, each.right)}
    junctions = _areas(osm, "intersection_area") + [ln.polygon for ln in lanes if ln.junction]
    crosswalks = [lanelet.polygon for lanelet in every if lanelet.subtype == "crosswalk"]
    roadmap = RoadMap(
        lanes,
        solid_lines=[way.points for way in bounds.values() if not may_be_crossed(way)],
        drivable=surface(junctions + [lane.polygon for lane in lanes if not lane.junction]),
        intersections=surface(junctions),
        crosswalks=surface(crosswalks + _areas(osm, "crosswalk_polygon")),
        driving_side=driving_side,
        clipped=False,
    )
    signals = {
        id_: Signal(guard.light_group, lanelets[id_].turn or Turn.STRAIGHT)
        for id_, guard in guards.items()
        if guard.light_group is not None
    }
    return LaneletMap(roadmap, signals)


def _lanes(every: Sequence[Lanelet], kind: LaneKind) -> Iterator[Lane]:
    """Lanelets follow one another where they share nodes, and lie abreast if they share a way."""
    lanelets = [lanelet for lanelet in every if lanelet.kind is kind]
    entries, exits = _by(lanelets, lambda each: each.entry), _by(lanelets, lambda each: each.exit)
    for row in _rows(lanelets):
        for index, lanelet in enumerate(row):
            branches = len(entries[lanelet.entry]) > 1 or len(exits[lanelet.exit]) > 1
            yield Lane(
                lanelet.id,
                lanelet.centreline,
                lanelet.left.points,
                lanelet.right.points,
                successors=tuple(each.id for each in entries[lanelet.exit]),
                speed_limit_mps=speed_limit(lanelet) if kind is LaneKind.ROAD else None,
                kind=kind,
                group=row[0].id,
                index=index,
                connector=branches or lanelet.turn is not None,
                junction=lanelet.turn is not None,
            )


def _rows(lanelets: Sequence[Lanelet]) -> Iterator[list[Lanelet]]:
    """Lanelets that lie abreast, from left to right."""
    by_left = _by(lanelets, lambda each: each.left.nodes)
    right_bounds = {lanelet.right.nodes for lanelet in lanelets}
    placed: set[str] = set()
    for lanelet in sorted(lanelets, key=lambda each: each.left.nodes in right_bounds):
        row, beside = [], [lanelet]
        while beside := [each for each in beside if each.id not in placed]:
            row.append(beside[0])
            placed.add(beside[0].id)
            beside = by_left[beside[0].right.nodes]
        yield row


def _by(
    lanelets: Sequence[Lanelet], key: Callable[[Lanelet], Hashable]
) -> defaultdict[Hashable, list[Lanelet]]:
    found: defaultdict[Hashable, list[Lanelet]] = defaultdict(list)
    for lanelet in lanelets:
        found[key(lanelet)].append(lanelet)
    return found


def _guards(
    lanes: Sequence[Lane], lanelets: Mapping[str, Lanelet], priorities: Priorities
) -> dict[str, Guard]:
    """Autoware's maps put a rule on the lanelet in the junction, and others on its approach.

    Only the first tells which of a light's arrows counts, so the second is turned into it.
    """
    exits = _by([lanelets[lane.id] for lane in lanes], lambda each: each.exit)
    found: list[tuple[str, Guard]] = []
    for lane in lanes:
        if guard := priorities.guard(lanelets[lane.id]):
            short_m = lane.path.length - guard.line_m
            approach = not lane.junction and len(exits[lanelets[lane.id].exit]) == 1
            if approach and lane.successors and short_m < AT_THE_END_M:
                found += [(id_, guard._replace(line_m=-short_m)) for id_ in lane.successors]
            else:
                found.append((lane.id, guard))
    return dict(sorted(found, key=lambda each: -each[1].sign))  # The last, and strongest, is kept.


def _areas(osm: Osm, type_: str) -> list[shapely.Polygon]:
    return [shapely.Polygon(w.points) for w in osm.ways.values() if w.tags.get("type") == type_]
