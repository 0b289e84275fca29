"""ScenarioNet's map features as a road map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from drive_stack.datasets.network import grouped, joined, surface, with_junctions
from drive_stack.datasets.polylines import plausible
from drive_stack.datasets.scenarionet.lanes import with_edges, with_inferred_successors
from drive_stack.datasets.scenarionet.road_surface import between_kerbs
from drive_stack.world.lane import Lane, LaneKind, Sign
from drive_stack.world.roadmap import RoadMap
from planners.boxes import Floats

Features = Mapping[str, Mapping[str, Any]]


def read_map(features: Mapping[Any, Any], signals: Features, *, limits_are_posted: bool) -> RoadMap:
    """`signals` holds the traffic lights, by the id of their lane."""

    def of_type(*prefixes: str) -> Features:
        return {str(id_): f for id_, f in features.items() if f["type"].startswith(prefixes)}

    drawn = of_type("LANE_")
    lanes = joined([_lane(id_, lane, limits_are_posted) for id_, lane in drawn.items()])
    if not any(lane.successors for lane in lanes):
        lanes = with_inferred_successors(lanes)
    # The converters for nuScenes and nuPlan give the road's outline the type of a painted line.
    outline = {id_: f for id_, f in of_type("ROAD_LINE").items() if id_.startswith("boundary_")}
    kerbs = _lines(of_type("ROAD_EDGE"))
    lanes = with_edges(lanes, kerbs + _lines(of_type("ROAD_LINE")))
    lanes = _with_signs(lanes, of_type("STOP_SIGN"), signals)
    lanes = grouped(with_junctions(lanes, motorway=of_type("LANE_FREEWAY")))

    paved = [lane.polygon for lane in lanes] + _polygons(of_type("DRIVEWAY", "LANE_"))
    return RoadMap(
        lanes,
        solid_lines=kerbs + _lines(of_type("ROAD_LINE_SOLID")),
        drivable=surface([*paved, between_kerbs(kerbs or _lines(outline), lanes)]),
        intersections=surface([lane.polygon for lane in lanes if lane.junction]),
        crosswalks=_polygons(of_type("CROSSWALK")),
    )


def _lane(id_: str, feature: Mapping[str, Any], limit_is_posted: bool) -> Lane:
    """As yet without width."""
    line = _planar(feature["polyline"])
    limit_kmh = float(feature.get("speed_limit_kmh") or 0.0) if limit_is_posted else 0.0
    return Lane(
        id_,
        line,
        line,
        line,
        successors=tuple(str(exit_) for exit_ in feature.get("exit_lanes", ())),
        speed_limit_mps=limit_kmh / 3.6 if 0 < limit_kmh < np.inf else None,
        kind=LaneKind.BIKE if feature["type"] == "LANE_BIKE_LANE" else LaneKind.ROAD,
    )


def _with_signs(lanes: Sequence[Lane], stop_signs: Features, signals: Features) -> list[Lane]:
    by_id = {lane.id: lane for lane in lanes}
    for stop_sign in stop_signs.values():
        for id_ in map(str, stop_sign["lane"]):
            if id_ in by_id:
                by_id[id_] = replace(by_id[id_], sign=Sign.STOP)
    for id_ in signals.keys() & by_id.keys():
        station, _ = by_id[id_].path.project(_planar(signals[id_]["stop_point"])[0])
        by_id[id_] = replace(by_id[id_], sign=Sign.LIGHT, stop_line_m=float(station))
    return list(by_id.values())


def _planar(points: Any) -> Floats:
    return plausible(np.atleast_2d(np.asarray(points, dtype=float))[:, :2])


def _lines(features: Features) -> list[Floats]:
    lines = [_planar(feature["polyline"]) for feature in features.values()]
    return [line for line in lines if len(line) > 1]


def _polygons(features: Features) -> list[shapely.Polygon]:
    outlines = [_planar(f["polygon"]) for f in features.values() if "polygon" in f]
    return [shapely.Polygon(outline) for outline in outlines if len(outline) > 2]
