"""Paints the view from above with Pillow, as web/view.js does in a browser."""

from __future__ import annotations

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from drive_stack.evaluation.report.footage import Footage, Pose
from drive_stack.evaluation.report.scenery import Area, Line
from drive_stack.world.scene import Light
from planners.boxes import corners

GROUND, ROAD, MARGIN, CROSSWALK = "#eff1ec", "#cdd2d8", "#dde0e3", "#e6e9ec"
PAINT, CAR, EGO, TRAIL = "#ffffff", "#6f7b8a", "#1d5fd0", "#7599d4"
WATCHED, HIT, VULNERABLE = "#dd8a10", "#c42f2f", "#8a46c4"
LIGHTS = {Light.UNKNOWN: CAR, Light.GREEN: "#17784a", Light.AMBER: WATCHED, Light.RED: HIT}
COLOURS = (GROUND, ROAD, MARGIN, CROSSWALK, PAINT, CAR, EGO, TRAIL, VULNERABLE, *LIGHTS.values())

BEHIND_M, AHEAD_M = 40.0, 60.0
SMALLEST_M = 0.8
OVERSAMPLING = 3  # Pillow does not smooth the edges of shapes.


def paint_view(
    footage: Footage, frame: int, watched: Collection[int], size: tuple[int, int]
) -> Image.Image:
    canvas, scenery = _Canvas(size, footage.ego[frame], footage.camera_rad[frame]), footage.scenery
    canvas.areas(scenery.road, ROAD, GROUND)
    canvas.areas(scenery.margins, MARGIN, ROAD)
    canvas.areas(scenery.crosswalks, CROSSWALK, ROAD)
    canvas.lines(scenery.edges, MARGIN, 0.08)
    canvas.lines(scenery.dashes + scenery.solid_lines, PAINT, 0.2)
    for signal in footage.signals:
        canvas.lines([signal.line], LIGHTS[signal.colours[frame]], 0.8)
    canvas.lines([[(x, y) for x, y, _ in footage.ego[: frame + 1]]], TRAIL, 0.25)

    hit = {contact.track for contact in footage.contacts if contact.frame <= frame}
    for actor in footage.actors:
        if pose := actor.poses[frame]:
            own = VULNERABLE if actor.kind in ("pedestrian", "bicycle") else CAR
            colour = HIT if actor.track in hit else WATCHED if actor.track in watched else own
            canvas.box(pose, actor.size, colour)
    canvas.box(footage.ego[frame], footage.ego_size, EGO)
    return canvas.image.reduce(OVERSAMPLING)


class _Canvas:
    """Takes shapes in metres."""

    def __init__(self, size: tuple[int, int], ego: Pose, facing_rad: float) -> None:
        width, height = (side * OVERSAMPLING for side in size)
        self.image = Image.new("RGB", (width, height), GROUND)
        self._draw = ImageDraw.Draw(self.image)
        self._per_m = width / (BEHIND_M + AHEAD_M)
        cos, sin = math.cos(facing_rad), math.sin(facing_rad)
        self._turn = self._per_m * np.array([[cos, sin], [sin, -cos]])
        self._shift = np.array([BEHIND_M * self._per_m, height / 2]) - ego[:2] @ self._turn

    def areas(self, areas: list[Area], colour: str, beneath: str) -> None:
        for rings in areas:
            for i, ring in enumerate(rings):
                self._draw.polygon(self._pixels(ring), beneath if i else colour)

    def lines(self, lines: list[Line], colour: str, width_m: float) -> None:
        for line in lines:
            self._draw.line(self._pixels(line), colour, round(width_m * self._per_m))

    def box(self, pose: Pose, size: tuple[float, float], colour: str) -> None:
        box = np.array([*pose, *np.maximum(size, SMALLEST_M)])
        self._draw.polygon(self._pixels(corners(box)), colour)

    def _pixels(self, points: ArrayLike) -> list[float]:
        return list((np.asarray(points) @ self._turn + self._shift).ravel().tolist())
