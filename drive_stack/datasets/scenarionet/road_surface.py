"""The road surface between kerbs, which are open lines that all have the road on the same side."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial import Delaunay, cKDTree

from drive_stack.world.lane import Lane
from drive_stack.world.path import arc_length, resample
from planners.boxes import Bools, Floats

KERB_SPACING_M = 1.0
LANE_SPACING_M = 3.0
POST_M = 4.0  # A shorter kerb rings a post, and is too small to have sides.
WIDEST_M = 25.0  # A longer side of a triangle spans ground that the map does not describe.


def between_kerbs(kerbs: Sequence[Floats], lanes: Sequence[Lane]) -> shapely.Geometry:
    """Triangulates kerbs and centrelines, and keeps the triangles on the lanes' side of a kerb."""
    lines = [resample(kerb, KERB_SPACING_M) for kerb in kerbs if arc_length(kerb)[-1] > POST_M]
    if not lines:
        return shapely.Polygon()
    kerb_points = np.vstack(lines)
    tangents = np.vstack([np.gradient(line, axis=0) for line in lines])
    tree = cKDTree(kerb_points)

    def on_left(points: Floats) -> Bools:
        _, nearest = tree.query(points)
        along, away = tangents[nearest], points - kerb_points[nearest]
        return np.asarray(along[:, 0] * away[:, 1] > along[:, 1] * away[:, 0])

    lane_points = np.vstack([resample(lane.centreline, LANE_SPACING_M) for lane in lanes])
    to_lane, _ = cKDTree(lane_points).query(kerb_points, distance_upper_bound=WIDEST_M)
    points = np.vstack([lane_points, kerb_points[np.isfinite(to_lane)]])
    corners = Delaunay(points - points[0], qhull_options="QJ").simplices
    triangles = points[corners]
    on_road = on_left(triangles.mean(axis=1)) == (on_left(lane_points).mean() > 0.5)
    on_road |= corners.min(axis=1) < len(lane_points)
    sides = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2)
    return shapely.union_all(shapely.polygons(triangles[on_road & (sides.max(axis=1) < WIDEST_M)]))
