"""The road surface between Waymo's road edges, which are open lines with the road on their left."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial import Delaunay, cKDTree

from drive_stack.world.lane import Lane
from drive_stack.world.path import resample
from planners.boxes import Floats

KERB_SPACING_M = 1.0
LANE_SPACING_M = 3.0
WIDEST_M = 25.0  # A longer side of a triangle spans ground that the map does not describe.


def between_kerbs(kerbs: Sequence[Floats], lanes: Sequence[Lane]) -> shapely.Geometry:
    """Triangulates kerbs and centrelines, and keeps the triangles on the road side of the kerbs."""
    if not kerbs:
        return shapely.Polygon()
    lines = [resample(kerb, KERB_SPACING_M) for kerb in kerbs]
    kerb_points = np.vstack(lines)
    tangents = np.vstack([np.gradient(line, axis=0) for line in lines])
    points = np.vstack(
        [kerb_points, *(resample(lane.centreline, LANE_SPACING_M) for lane in lanes)]
    )
    corners = Delaunay(points - points[0], qhull_options="QJ").simplices
    triangles = points[corners]

    centres = triangles.mean(axis=1)
    _, nearest = cKDTree(kerb_points).query(centres)
    along, away = tangents[nearest], centres - kerb_points[nearest]
    on_left = along[:, 0] * away[:, 1] > along[:, 1] * away[:, 0]
    sides = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2)
    kept = on_left & (sides.max(axis=1) < WIDEST_M)
    return shapely.union_all(shapely.polygons(triangles[kept]))
