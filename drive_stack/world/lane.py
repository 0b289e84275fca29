"""One stretch of one lane."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import shapely

from drive_stack.world.path import Path
from planners.boxes import Floats


class LaneKind(IntEnum):
    ROAD = 0
    BIKE = 1
    SHOULDER = 2


class Sign(IntEnum):
    """What governs entry into a lane."""

    NONE = 0
    LIGHT = 1
    STOP = 2
    YIELD = 3


@dataclass(frozen=True, eq=False)
class Lane:
    """Polylines have shape (n, 2) and run in the direction of travel."""

    id: str
    centreline: Floats
    left_edge: Floats
    right_edge: Floats
    successors: tuple[str, ...] = ()
    speed_limit_mps: float | None = None
    kind: LaneKind = LaneKind.ROAD
    group: str = ""  # Side-by-side lanes share one (nuPlan's roadblock). Routes list groups.
    index: int = 0  # Place within the group, growing to the right.
    connector: bool = False  # Joins lanes, and may overlap other connectors.
    junction: bool = False  # Other streams of traffic cross or turn here.
    sign: Sign = Sign.NONE
    stop_line_m: float = 0.0  # Station of the sign's stop line; negative on the lane before.
    outline: Floats | None = None  # Only where the map's own differs from the two edges.

    def __post_init__(self) -> None:
        if not self.group:
            object.__setattr__(self, "group", self.id)

    @cached_property
    def path(self) -> Path:
        return Path(self.centreline)

    @cached_property
    def polygon(self) -> shapely.Polygon:
        if self.outline is not None:
            return shapely.Polygon(self.outline)
        return shapely.Polygon(np.vstack([self.left_edge, self.right_edge[::-1]]))

    @cached_property
    def half_widths(self) -> Floats:
        """Distances to the left and the right edge at each sample of `path`, with shape (n, 2)."""
        samples = shapely.points(self.path.points)
        edges = [shapely.LineString(self.left_edge), shapely.LineString(self.right_edge)]
        return np.column_stack([shapely.distance(samples, edge) for edge in edges])

    @property
    def turn_rad(self) -> float:
        """How far the lane turns from end to end, left positive."""
        return float(self.path.heading[-1] - self.path.heading[0])
