"""Paints what eight cameras on the roof would see: flat road, boxes and lights."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
import shapely
from PIL import Image, ImageDraw

from drive_stack.probes.cameras import TILE, stitch
from drive_stack.probes.moment import Moment
from drive_stack.probes.shapes import Body, Lamp, Shapes, shapes_around
from drive_stack.world.scene import Kind, Light
from planners.boxes import Floats
from planners.vehicle import PACIFICA

# Three cameras make a seamless half circle.
YAW_DEG = {
    "CAM_F0": 0,
    "CAM_L0": 60,
    "CAM_L1": 90,
    "CAM_L2": 120,
    "CAM_B0": 180,
    "CAM_R2": -120,
    "CAM_R1": -90,
    "CAM_R0": -60,
}
FIELD_RAD = math.radians(60)
CAMERA_M, LAMP_M, LAMP_RADIUS_M = 1.9, 5.0, 0.5
NEAR_M, FAR_M = 0.5, 200.0
OVERSAMPLING = 2  # Pillow does not smooth the edges of shapes.

SKY, GRASS, OUTLINE = "#a9cbe8", "#7d9468", "#1c1f24"
GROUND = {"road": "#55585e", "margin": "#6c6f75", "crosswalk": "#9a9da2", "paint": "#f2f2f2"}
LAMPS = {Light.GREEN: "#19d65f", Light.AMBER: "#ffb515", Light.RED: "#f52222"}
BODIES = {  # Colour and height.
    Kind.VEHICLE: ("#2f62b8", 1.5),
    Kind.PEDESTRIAN: ("#c13fb4", 1.75),
    Kind.BICYCLE: ("#18b3b3", 1.7),
}
OBSTACLE = ("#e8821e", 0.8)


def render(moment: Moment) -> Image.Image:
    shapes = shapes_around(moment)
    return stitch({name: _Camera(math.radians(yaw)).shoot(shapes) for name, yaw in YAW_DEG.items()})


class _Camera:
    """A level pinhole over the middle of the car. Its own frame has x ahead and y left."""

    def __init__(self, yaw_rad: float) -> None:
        width, height = (side * OVERSAMPLING for side in TILE)
        self._image = Image.new("RGB", (width, height), GRASS)
        self._draw = ImageDraw.Draw(self._image)
        self._draw.rectangle((0, 0, width, height / 2), SKY)
        self._centre = np.array([width, height]) / 2
        self._focal = width / 2 / math.tan(FIELD_RAD / 2)
        cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
        self._turn = np.array([[cos, -sin], [sin, cos]])

    def shoot(self, shapes: Shapes) -> Image.Image:
        for name, polygons in shapes.ground.items():
            for polygon in self._in_front(polygons):
                self._draw.polygon(self._pixels(polygon.exterior.coords, 0.0), GROUND[name])
                for hole in polygon.interiors:
                    beneath = GRASS if name == "road" else GROUND["road"]
                    self._draw.polygon(self._pixels(hole.coords, 0.0), beneath)
        for lamp in shapes.lamps:
            self._lamp(lamp)
        for body in sorted(shapes.bodies, key=lambda body: -np.hypot(*body.corners.mean(axis=0))):
            self._box(body)
        return self._image.reduce(OVERSAMPLING)

    def _lamp(self, lamp: Lamp) -> None:
        ahead_m, left_m = self._own(lamp.line.mean(axis=0))
        if ahead_m > NEAR_M:
            [centre] = self._pixels([(ahead_m, left_m)], LAMP_M)
            radius = self._focal * LAMP_RADIUS_M / ahead_m
            self._draw.circle(centre, radius, LAMPS[lamp.light], OUTLINE)

    def _box(self, body: Body) -> None:
        """The walls from the farthest to the nearest, then the roof, which is seen from above."""
        colour, height_m = BODIES.get(body.kind, OBSTACLE)
        for footprint in self._in_front([shapely.Polygon(body.corners)]):
            ring = np.array(footprint.exterior.coords)
            low, high = self._pixels(ring, 0.0), self._pixels(ring, height_m)
            for i in np.argsort(-np.hypot(*(ring[:-1] + ring[1:]).T)):
                self._draw.polygon([low[i], low[i + 1], high[i + 1], high[i]], colour, OUTLINE)
            self._draw.polygon(high, colour, OUTLINE)

    def _in_front(self, polygons: list[shapely.Polygon]) -> list[shapely.Polygon]:
        turned = shapely.transform(np.array(polygons, dtype=object), self._own)
        parts = shapely.get_parts(shapely.clip_by_rect(turned, NEAR_M, -FAR_M, FAR_M, FAR_M))
        return [part for part in parts if part.geom_type == "Polygon" and not part.is_empty]

    def _own(self, points: Floats) -> Floats:
        return np.asarray((points - (PACIFICA.axle_to_centre_m, 0.0)) @ self._turn)

    def _pixels(self, points: Iterable[Iterable[float]], up_m: float) -> list[tuple[float, float]]:
        ahead_m, left_m = np.array(list(points)).T
        rays = np.column_stack([-left_m / ahead_m, (CAMERA_M - up_m) / ahead_m])
        return [(u, v) for u, v in (self._centre + self._focal * rays).tolist()]
