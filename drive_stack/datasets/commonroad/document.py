"""Reads a CommonRoad file, and its lanelets as a road map."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from drive_stack.datasets.commonroad.elements import child, points, references, word
from drive_stack.datasets.commonroad.obstacles import read_tracks
from drive_stack.datasets.commonroad.rules import Rules
from drive_stack.datasets.damage import reading
from drive_stack.datasets.network import grouped, joined, surface, with_junctions
from drive_stack.datasets.polylines import edges_along, midline, plausible
from drive_stack.datasets.recording import EPISODE_S, Recording
from drive_stack.errors import InputError
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.side import Side
from planners.boxes import Floats

VERSIONS = ("2018b", "2020a")
NOT_LANES = {"sidewalk", "crosswalk", "border", "restricted_area"}
SHOULDERS = {"shoulder", "parking", "busStop"}
MOTORWAYS = {"interstate", "highway"}
LEFT_HAND_COUNTRIES = ("AUS", "GBR", "HKG", "IND", "IRL", "JPN", "MYS", "NZL", "SGP", "THA", "ZAF")


def read(path: Path) -> Recording:
    with reading(path, "a CommonRoad scenario", ElementTree.ParseError):
        root = ElementTree.parse(path).getroot()
        if root.tag != "commonRoad":
            raise ValueError(f"its root is <{root.tag}>")
        if (version := root.attrib["commonRoadVersion"]) not in VERSIONS:
            raise InputError(f"{path} is CommonRoad {version}; convert it to 2020a or 2018b")
        step_s = float(root.attrib["timeStepSize"])
        tracks = read_tracks(root, step_s)
        rules = Rules(root)
        roadmap = _road_map(root, rules)
        # Lights run on a cycle, so they are known for an episode that outlasts the tracks.
        lights = rules.lights(tracks.frames + round(EPISODE_S / FRAME_S), step_s)
    time_us = np.arange(tracks.frames) * round(FRAME_S * 1e6)
    return Recording(path.stem, roadmap, tracks, time_us, lights)


def _road_map(root: Element, rules: Rules) -> RoadMap:
    every = root.findall("lanelet")
    lanelets = {e.attrib["id"]: e for e in every if not _types(e) & NOT_LANES}
    shaped = {lane.id: lane for lane in joined([_lane(e, rules) for e in lanelets.values()])}
    for approach in list(shaped.values()):
        for id_ in approach.successors:
            if id_ in shaped:
                shaped[id_] = rules.guard(lanelets[approach.id], approach, shaped[id_])
    motorway = {id_ for id_, lanelet in lanelets.items() if _is_motorway(lanelet)}
    lanes = grouped(with_junctions(list(shaped.values()), motorway))

    connectors = {lane.id for lane in lanes if lane.connector}
    solid_lines = [
        _bound(lanelet, side)
        for id_, lanelet in lanelets.items()
        for side in Side
        if _is_solid(lanelet, side) or (_is_outer(lanelet, side) and id_ not in connectors)
    ]
    crosswalks: list[shapely.Polygon] = [
        _lane(lanelet, rules).polygon for lanelet in every if "crosswalk" in _types(lanelet)
    ]
    country = root.get("benchmarkID", "").removeprefix("C-")[:3]
    return RoadMap(
        lanes,
        solid_lines=solid_lines,
        drivable=surface([lane.polygon for lane in lanes]),
        intersections=surface([lane.polygon for lane in lanes if lane.junction]),
        crosswalks=crosswalks,
        driving_side=Side.LEFT if country in LEFT_HAND_COUNTRIES else None,
    )


def _lane(lanelet: Element, rules: Rules) -> Lane:
    left, right = (_bound(lanelet, side) for side in Side)
    centreline = midline(left, right)
    types = _types(lanelet)
    kind = LaneKind.SHOULDER if types & SHOULDERS else LaneKind.ROAD
    return Lane(
        lanelet.attrib["id"],
        centreline,
        *edges_along(centreline, left, right),
        successors=references(lanelet, "successor"),
        speed_limit_mps=rules.speed_limit(lanelet),
        kind=LaneKind.BIKE if "bicycleLane" in types else kind,
    )


def _bound(lanelet: Element, side: Side) -> Floats:
    return plausible(points(child(lanelet, f"{side}Bound")))


def _types(lanelet: Element) -> set[str]:
    return {word(element, ".") for element in lanelet.iterfind("laneletType")}


def _is_motorway(lanelet: Element) -> bool:
    return bool(_types(lanelet) & MOTORWAYS) and "intersection" not in _types(lanelet)


def _is_outer(lanelet: Element, side: Side) -> bool:
    """Lanelets that touch without being declared adjacent, as along a ramp's nose, are apart."""
    return lanelet.find(f"adjacent{side.title()}") is None


def _is_solid(lanelet: Element, side: Side) -> bool:
    """A line that is solid on one side only counts as solid from both."""
    marking = word(lanelet, f"{side}Bound/lineMarking")
    return "solid" in marking or marking == "curb"
