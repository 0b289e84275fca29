"""Finds a nuPlan city map and reads the part of it around some traffic."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from drive_stack.datasets.damage import reading
from drive_stack.datasets.junctions import junction_lanes
from drive_stack.datasets.nuplan.database import connect
from drive_stack.datasets.nuplan.geopackage import Bounds, Feature, GeoPackage
from drive_stack.datasets.nuplan.signs import StopPolygons
from drive_stack.datasets.polylines import edges_along, plausible
from drive_stack.datasets.recording import EPISODE_S
from drive_stack.errors import InputError
from drive_stack.textfile import read_text
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.roadmap import RoadMap
from planners.boxes import Floats

DRIVABLE_LAYERS = ("road_segments", "intersections", "generic_drivable_areas", "carpark_areas")
BIKE_LANE_TYPE = 1
SOLID_BOUNDARY_TYPE = 2
UNPOSTED_MPS = 20.0  # Above any limit in nuPlan's cities.
LOOK_AHEAD_M = 100.0
WIDEST_JUNCTION_M = 90.0


def find_map(name: str, log: Path, maps: str | Path | None) -> Path:
    """In `maps`, else in NUPLAN_MAPS_ROOT, else in a `maps` folder beside or above the log."""
    given = maps or os.environ.get("NUPLAN_MAPS_ROOT")
    above = [folder / "maps" for at in (log.absolute(), log.resolve()) for folder in at.parents]
    for root in [Path(given).expanduser()] if given else above:
        versions = sorted((root / name).glob("*/map.gpkg"))
        if len(versions) == 1:
            return versions[0]
        if versions:
            index = root / "nuplan-maps-v1.0.json"
            with reading(index, "nuPlan's index of maps"):
                return Path(root, name, json.loads(read_text(index))[name]["version"], "map.gpkg")
    place = f"in {given}{'' if maps else ' (NUPLAN_MAPS_ROOT)'}" if given else f"found for {log}"
    raise InputError(
        f"no map {name} {place}; give --maps or NUPLAN_MAPS_ROOT the folder "
        f"that holds {name}/VERSION/map.gpkg"
    )


def read_map(path: Path, traffic: Floats, top_speed_mps: float) -> RoadMap:
    """Enough map to drive for an episode from any of some points, at the limit or at top speed."""
    with connect(path, "a nuPlan map") as connection:
        package = GeoPackage(connection)
        seen = shapely.multipoints([traffic.min(axis=0), traffic.max(axis=0)])
        nearby = package.layer("lanes_polygons", _around([seen], LOOK_AHEAD_M))
        if not nearby:
            raise InputError(f"{path} has no lanes where the log was recorded; check --maps")
        speed = max(top_speed_mps, *(_limit(lane) or UNPOSTED_MPS for lane in nearby))
        return _road_map(package, _around([seen], speed * EPISODE_S + LOOK_AHEAD_M))


def _road_map(package: GeoPackage, area: Bounds) -> RoadMap:
    lanes, connectors = (package.layer(n, area) for n in ("lanes_polygons", "lane_connectors"))
    # A lane that is partly in the area needs all of its lines, and its outlet.
    area = _around([shapely.box(*area), *(feature.shape for feature in lanes + connectors)], 1.0)
    exits = defaultdict(list)
    for connector in package.layer("lane_connectors", area):
        exits[connector.reference("exit_lane_fid")].append(connector.id)
    outlines = {
        outline.reference("lane_connector_fid"): outline
        for outline in package.layer("gen_lane_connectors_scaled_width_polygons", area)
    }
    centrelines = {
        line.reference("lane_fid") or line.reference("lane_connector_fid"): _points(line)
        for line in package.layer("baseline_paths", area)
    }
    boundaries = {line.id: line for line in package.layer("boundaries", area)}

    def shaped(feature: Feature, outline: Feature, **more: Any) -> Lane:
        centreline = centrelines[feature.id]
        left, right = (outline.reference(f"{side}_boundary_fid") for side in ("left", "right"))
        edges = edges_along(centreline, _points(boundaries[left]), _points(boundaries[right]))
        ring = max(getattr(outline.shape, "geoms", [outline.shape]), key=shapely.area).exterior
        points = shapely.get_coordinates(ring)
        more |= {"speed_limit_mps": _limit(feature), "outline": points}
        return Lane(feature.id, centreline, *edges, **more)

    roads = {
        lane.id: shaped(
            lane,
            lane,
            successors=tuple(exits[lane.id]),
            kind=LaneKind.BIKE if _is_bike_lane(lane) else LaneKind.ROAD,
            group=lane.reference("lane_group_fid"),
            index=int(lane.fields["lane_index"]),
        )
        for lane in lanes
    }
    links = [
        shaped(
            connector,
            outlines[connector.id],
            successors=(connector.reference("entry_lane_fid"),),
            group=connector.reference("lane_group_connector_fid"),
            connector=True,
        )
        for connector in connectors
    ]
    stops = StopPolygons(package.layer("stop_polygons", area))
    return RoadMap(
        [*roads.values(), *_in_context(connectors, links, roads, stops)],
        solid_lines=[_points(line) for line in boundaries.values() if _is_solid(line)],
        drivable=_polygons(package, area, *DRIVABLE_LAYERS),
        intersections=_polygons(package, area, "intersections"),
        crosswalks=_polygons(package, area, "crosswalks"),
    )


def _in_context(
    features: Sequence[Feature], links: Sequence[Lane], roads: dict[str, Lane], stops: StopPolygons
) -> Iterator[Lane]:
    """Connectors with what follows from the lanes that they join and from each other."""
    approaches = [roads.get(feature.reference("exit_lane_fid")) for feature in features]
    kinded = []
    for link, approach in zip(links, approaches, strict=True):
        ends = [end.kind for end in (approach, roads.get(link.successors[0])) if end]
        kinded.append(replace(link, kind=LaneKind.BIKE) if LaneKind.BIKE in ends else link)
    # nuPlan's intersections include forks, merges and plain joints, so geometry decides.
    junctions = junction_lanes([link for link in kinded if link.path.length < WIDEST_JUNCTION_M])
    for feature, link, approach in zip(features, kinded, approaches, strict=True):
        sign, stop_line_m = stops.guarding(link, approach, feature)
        yield replace(link, junction=link.id in junctions, sign=sign, stop_line_m=stop_line_m)


def _around(shapes: Sequence[shapely.Geometry], margin_m: float) -> Bounds:
    west, south, east, north = shapely.total_bounds(shapes)
    return west - margin_m, south - margin_m, east + margin_m, north + margin_m


def _points(line: Feature) -> Floats:
    return plausible(shapely.get_coordinates(line.shape))


def _polygons(package: GeoPackage, area: Bounds, *layers: str) -> list[shapely.Polygon]:
    shapes = [feature.shape for layer in layers for feature in package.layer(layer, area)]
    return list(shapely.get_parts(np.array(shapes, dtype=object)))


def _limit(lane: Feature) -> float | None:
    return float(lane.fields["speed_limit_mps"] or 0.0) or None


def _is_bike_lane(lane: Feature) -> bool:
    return lane.fields.get("lane_type_fid") == BIKE_LANE_TYPE


def _is_solid(boundary: Feature) -> bool:
    return boundary.fields.get("boundary_type_fid") == SOLID_BOUNDARY_TYPE
