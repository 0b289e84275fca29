"""Reads a GeoPackage's features by area, in the map's projected frame."""

from __future__ import annotations

import sqlite3
from typing import Any, NamedTuple

import numpy as np
import pyproj
import shapely

from planners.boxes import Floats

Bounds = tuple[float, float, float, float]  # Least x and y, then greatest x and y.

HEADER_BYTES = 8
ENVELOPE_BYTES = (0, 32, 48, 48, 64)


class Feature(NamedTuple):
    id: str
    shape: shapely.Geometry
    fields: dict[str, Any]

    def reference(self, column: str) -> str:
        """Another feature's id, or "" for none. Some writers store ids as floats."""
        value = self.fields[column]
        return "" if value is None else str(int(float(value)))


class GeoPackage:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        meta = dict(connection.execute("SELECT key, value FROM meta"))
        stored, projected = "EPSG:4326", meta["projectedCoordSystem"]
        try:
            self._projection = pyproj.Transformer.from_crs(stored, projected, always_xy=True)
        except pyproj.exceptions.CRSError:
            raise ValueError(f"its projection {projected} is unknown") from None

    def layer(self, name: str, area: Bounds) -> list[Feature]:
        """The features whose bounds meet an area, in order of id."""
        west, south, east, north = self._projection.transform_bounds(*area, direction="INVERSE")
        cursor = self._connection.execute(
            f"""SELECT * FROM {name} WHERE fid IN (
                    SELECT id FROM rtree_{name}_geom
                    WHERE maxx >= ? AND minx <= ? AND maxy >= ? AND miny <= ?)
                ORDER BY fid""",
            (west, east, south, north),
        )
        columns = [column[0] for column in cursor.description]
        rows = [dict(zip(columns, row, strict=True)) for row in cursor]
        stored = shapely.from_wkb([_well_known_binary(row.pop("geom")) for row in rows])
        shapes = shapely.transform(stored, self._project)
        return [Feature(str(row["fid"]), s, row) for row, s in zip(rows, shapes, strict=True)]

    def _project(self, points: Floats) -> Floats:
        return np.column_stack(self._projection.transform(points[:, 0], points[:, 1]))


def _well_known_binary(blob: bytes) -> bytes:
    flags = blob[3]
    return blob[HEADER_BYTES + ENVELOPE_BYTES[flags >> 1 & 0b111] :]
