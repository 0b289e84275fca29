"""The map around a drive, as shapes to paint."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from drive_stack.world.lane import Lane, LaneKind, Sign
from drive_stack.world.roadmap import Access, RoadMap
from drive_stack.world.side import Side
from planners.boxes import Floats

SIGHT_M = 100.0  # Beyond the corners of the view.
SEAM_M = 0.3  # Gaps between lanes up to twice this are paved over.
TOLERANCE_M = 0.03
DASH_M, DASH_EVERY_M = 3.0, 9.0

Line = list[tuple[float, float]]
Area = list[Line]  # Its outline, then its holes.


@dataclass(frozen=True)
class Scenery:
    """In the order of painting."""

    road: list[Area]
    margins: list[Area]  # Shoulders and bike lanes.
    crosswalks: list[Area]
    edges: list[Line]
    dashes: list[Line]
    solid_lines: list[Line]


class Window:
    """What can be seen from a path. Its shapes are in metres from where the path starts."""

    def __init__(self, path: Floats) -> None:
        self.origin = path[0].round()
        self._area = shapely.LineString([path[0], *path]).simplify(1.0).buffer(SIGHT_M)
        shapely.prepare(self._area)

    def shows(self, shape: shapely.Geometry) -> bool:
        return bool(self._area.intersects(shape))

    def line(self, points: Floats) -> Line:
        return [(x, y) for x, y in (points - self.origin).round(2).tolist()]

    def lines(self, lines: Iterable[Floats]) -> list[Line]:
        parts = self._clip(map(shapely.LineString, lines), "LineString")
        return [self._trace(part) for part in parts]

    def areas(self, polygons: Iterable[shapely.Polygon]) -> list[Area]:
        """Merged, and the largest first, so that one inside another's hole is painted later."""
        parts = self._clip(polygons, "Polygon")
        merged = shapely.union_all([part.buffer(SEAM_M, join_style="mitre") for part in parts])
        pieces = shapely.get_parts(merged.buffer(-SEAM_M, join_style="mitre"))
        return [
            [self._trace(ring) for ring in shapely.get_rings(piece)]
            for piece in sorted(pieces, key=lambda piece: -piece.envelope.area)
            if not piece.is_empty
        ]

    def _clip(self, shapes: Iterable[shapely.Geometry], kind: str) -> list[shapely.Geometry]:
        valid = (shapely.make_valid(shape) for shape in shapes if self.shows(shape))
        parts = (part for shape in valid for part in shapely.get_parts(shape & self._area))
        return [part for part in parts if part.geom_type == kind and not part.is_empty]

    def _trace(self, shape: shapely.Geometry) -> Line:
        return self.line(shapely.get_coordinates(shape.simplify(TOLERANCE_M)))


def scenery_of(roadmap: RoadMap, window: Window) -> Scenery:
    lanes = [lane for lane in roadmap.lane_list if window.shows(lane.polygon)]
    marked = [lane for lane in lanes if not lane.junction]
    signed = [lane for lane in lanes if lane.sign in (Sign.STOP, Sign.YIELD)]
    paved = [*(lane.polygon for lane in lanes), *roadmap.drivable, *roadmap.intersections]
    return Scenery(
        road=window.areas(paved),
        margins=window.areas(lane.polygon for lane in marked if lane.kind is not LaneKind.ROAD),
        crosswalks=window.areas(roadmap.crosswalks),
        edges=window.lines(edge for lane in marked for edge in (lane.left_edge, lane.right_edge)),
        dashes=window.lines(dash for lane in marked for dash in _dashes(roadmap, lane)),
        solid_lines=window.lines([*roadmap.solid_lines, *map(stop_line, signed)]),
    )


def stop_line(lane: Lane) -> Floats:
    """From the lane's left edge to its right."""
    left_m, right_m = lane.half_widths[lane.path.index(lane.stop_line_m)]
    x, y, _ = lane.path.place(np.full(2, lane.stop_line_m), np.array([left_m, -right_m]))
    return np.column_stack([x, y])


def _dashes(roadmap: RoadMap, lane: Lane) -> Iterator[Floats]:
    """Where a car may cross to the left. Dashing one side only paints each line once."""
    path = lane.path
    count = max(round(path.length / DASH_EVERY_M), 1)
    s = (np.arange(count, dtype=np.float64) + 0.5) * path.length / count
    i = path.indices(s)
    left_m = lane.half_widths[i, 0]
    open_ = roadmap.beside(path.points[i], path.heading[i], left_m, Side.LEFT).access == Access.OPEN
    x, y, _ = path.place(s[open_, None] + np.array([-0.5, 0.5]) * DASH_M, left_m[open_, None])
    return iter(np.stack([x, y], axis=-1))
