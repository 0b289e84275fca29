"""What ScenarioNet's lanes lack: edges, as their widths are often zero or wild, and links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.spatial import cKDTree

from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.path import Path
from drive_stack.world.roadmap import PARALLEL_RAD
from planners.boxes import Floats, wrap

HALF_WIDTH_M = {LaneKind.ROAD: 1.8, LaneKind.BIKE: 0.9}
LEEWAY = 0.35  # A line further from its expected place than this share is some other line.
SMOOTHING_SAMPLES = 11
JOINT_M = 1.2
JOINT_RAD = 0.5


def with_edges(lanes: Sequence[Lane], lines: Sequence[Floats]) -> list[Lane]:
    """An edge follows a line or kerb; failing that, it lies halfway to the next lane."""
    centrelines = _Curves([lane.path for lane in lanes])
    markings = _Curves([Path(line) for line in lines]) if lines else None

    def edge(lane: Lane, sign: int) -> Floats:
        path, usual = lane.path, sign * HALF_WIDTH_M[lane.kind]
        offsets = centrelines.offsets(path, 2 * usual) / 2
        if markings:
            marked = markings.offsets(path, usual)
            offsets = np.where(np.isnan(marked), offsets, marked)
        offsets = median_filter(
            np.nan_to_num(offsets, nan=usual), SMOOTHING_SAMPLES, mode="nearest"
        )
        x, y, _ = path.place(path.s, uniform_filter1d(offsets, SMOOTHING_SAMPLES, mode="nearest"))
        return np.column_stack([x, y])

    return [replace(lane, left_edge=edge(lane, 1), right_edge=edge(lane, -1)) for lane in lanes]


def with_inferred_successors(lanes: Sequence[Lane]) -> list[Lane]:
    """A lane leads to those that start where it ends and head the same way."""
    starts = cKDTree([lane.centreline[0] for lane in lanes])
    headings = np.array([lane.path.heading[0] for lane in lanes])
    linked = []
    for lane in lanes:
        near = np.array(starts.query_ball_point(lane.centreline[-1], JOINT_M), dtype=int)
        onward = near[np.abs(wrap(headings[near] - lane.path.heading[-1])) < JOINT_RAD]
        successors = tuple(lanes[i].id for i in np.sort(onward) if lanes[i] is not lane)
        linked.append(replace(lane, successors=successors))
    return linked


class _Curves:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._points = np.vstack([path.points for path in paths])
        self._heading = np.concatenate([path.heading for path in paths])
        self._tree = cKDTree(self._points)

    def offsets(self, path: Path, expected_m: float) -> Floats:
        """Along a path, the offset of a parallel curve near the expected one, or NaN for none."""
        x, y, heading = path.place(path.s, expected_m)
        distance, i = self._tree.query(np.column_stack([x, y]))
        away = self._points[i] - path.points
        offsets = away[:, 1] * np.cos(heading) - away[:, 0] * np.sin(heading)
        parallel = np.abs(np.sin(self._heading[i] - heading)) < PARALLEL_RAD
        near = distance < LEEWAY * abs(expected_m)
        return np.asarray(np.where(parallel & near, offsets, np.nan))
