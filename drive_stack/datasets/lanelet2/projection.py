"""Turns a map's latitudes and longitudes into the `map` frame, the way its projector file says."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import numpy as np
from pydantic import Field
from pyproj import Transformer

from planners.boxes import Floats

UTM_SCALE = 0.9996
ZONE_DEG = 6
MGRS_SQUARE_M = 100_000.0


class ProjectorType(StrEnum):
    LOCAL = "Local"
    LOCAL_CARTESIAN = "LocalCartesian"
    LOCAL_CARTESIAN_UTM = "LocalCartesianUTM"
    MGRS = "MGRS"
    TRANSVERSE_MERCATOR = "TransverseMercator"

    @classmethod
    def _missing_(cls, value: object) -> ProjectorType | None:
        return next((each for each in cls if each.lower() == str(value).lower()), None)


@dataclass(frozen=True)
class Origin:
    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-180, le=180)]
    altitude: float = 0.0  # Autoware takes it for 0, whatever is written.


@dataclass(frozen=True)
class Projector:
    """The keys of map_projector_info.yaml. Neither the datum nor the grid's name moves x or y."""

    projector_type: ProjectorType
    vertical_datum: str = ""
    mgrs_grid: str = ""
    map_origin: Origin | None = None
    scale_factor: Annotated[float, Field(gt=0, lt=2)] = UTM_SCALE

    def __post_init__(self) -> None:
        if not (
            self.map_origin or self.projector_type in (ProjectorType.LOCAL, ProjectorType.MGRS)
        ):
            raise ValueError(
                f"{self.projector_type} needs a map_origin; give its latitude and longitude"
            )

    def project(self, places: Floats) -> Floats:
        """Rows of x and y, from rows of longitude, latitude and height."""
        if self.projector_type is ProjectorType.MGRS or not self.map_origin:
            return _within_square(places)
        lon, lat = self.map_origin.longitude, self.map_origin.latitude
        if self.projector_type is ProjectorType.LOCAL_CARTESIAN:
            tangent_plane = f"+proj=topocentric +ellps=WGS84 +lon_0={lon} +lat_0={lat}"
            return _apply(
                f"+proj=pipeline +step +proj=cart +ellps=WGS84 +step {tangent_plane}", places
            )
        plane = _utm(lon, lat)
        if self.projector_type is ProjectorType.TRANSVERSE_MERCATOR:
            plane = f"+proj=tmerc +ellps=WGS84 +lon_0={lon} +k_0={self.scale_factor}"
        return _apply(plane, places) - _apply(plane, np.array([[lon, lat, 0.0]]))


def _within_square(places: Floats) -> Floats:
    squares, within = np.divmod(_apply(_utm(*places[0, :2]), places), MGRS_SQUARE_M)
    if (squares != squares[0]).any():
        raise ValueError("it spans several MGRS squares, so it needs another projector_type")
    return np.asarray(within)


def _utm(lon: float, lat: float) -> str:
    """Always the northern form: the southern differs from it by a whole number of squares."""
    zone = int((lon + 180) % 360 // ZONE_DEG) + 1
    if 56 <= lat < 64 and 3 <= lon < 12:  # South-west Norway has a wider zone,
        zone = 32
    elif lat >= 72 and 0 <= lon < 42:  # and Svalbard has only the odd ones.
        zone = 31 + 2 * int((lon + 3) // (2 * ZONE_DEG))
    return f"+proj=utm +ellps=WGS84 +zone={zone}"


def _apply(operation: str, places: Floats) -> Floats:
    lon, lat, height = places.T.tolist()
    x, y, _ = Transformer.from_pipeline(operation).transform(lon, lat, height, errcheck=True)
    return np.column_stack([x, y])
