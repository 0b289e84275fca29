"""Which light or sign guards a nuPlan connector, and where its stop line lies."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import shapely

from drive_stack.datasets.nuplan.geopackage import Feature
from drive_stack.world.lane import Lane, Sign

SIGN_TYPES = {1: Sign.STOP, 4: Sign.YIELD}
SIGN_STATIONS_M = (-15.0, 3.0)  # A sign's line is on the approach or barely past its end.


class StopPolygons:
    def __init__(self, polygons: Sequence[Feature]) -> None:
        self._shapes = {polygon.id: polygon.shape for polygon in polygons}
        self._signs = [p for p in polygons if p.fields["stop_polygon_type_fid"] in SIGN_TYPES]
        self._sign_tree = shapely.STRtree([polygon.shape for polygon in self._signs])

    def guarding(self, link: Lane, approach: Lane | None, feature: Feature) -> tuple[Sign, float]:
        """The sign, and the station at which the way into the connector meets its polygon."""
        lead_in = approach.centreline if approach else link.centreline[:0]
        way = shapely.LineString(np.vstack([lead_in, link.centreline]))

        def station(polygon: shapely.Polygon) -> float:
            origin_m = way.length - shapely.LineString(link.centreline).length
            met = way.intersection(polygon) or shapely.shortest_line(way, polygon)
            corners = shapely.points(shapely.get_coordinates(met))
            return float(shapely.line_locate_point(way, corners).min() - origin_m)

        if listed := re.findall(r"\d+", str(feature.fields["traffic_light_stop_line_fids"] or "")):
            polygons = [self._shapes[id_] for id_ in listed if id_ in self._shapes]
            return Sign.LIGHT, station(min(polygons, key=way.distance)) if polygons else 0.0
        for i in self._sign_tree.query(way, "intersects"):
            stop_line_m = station(self._signs[i].shape)
            if SIGN_STATIONS_M[0] <= stop_line_m <= SIGN_STATIONS_M[1]:
                return SIGN_TYPES[self._signs[i].fields["stop_polygon_type_fid"]], stop_line_m
        return Sign.NONE, 0.0
