"""What a flat world needs of Autoware's poses, which have a height and a tilt."""

from __future__ import annotations

import math
from typing import NamedTuple

from drive_stack.messages.fields import Message
from planners.boxes import Floats

STEEPEST = 0.1  # Autoware's controller believes no steeper slope.


class Ground(NamedTuple):
    """The plane that the car stands on."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    rise_x: float = 0.0  # Metres of height for each metre along the map's x axis.
    rise_y: float = 0.0

    @classmethod
    def under(cls, pose: Message) -> Ground:
        at, q = pose.position, pose.orientation
        # How the car's upward axis leans. On a road, it is never far from upright.
        lean_x, lean_y = 2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x)
        upright = max(1 - 2 * (q.x * q.x + q.y * q.y), 0.5)
        return cls(at.x, at.y, at.z, -lean_x / upright, -lean_y / upright)

    def height(self, x: Floats, y: Floats) -> Floats:
        return self.z + self.rise_x * (x - self.x) + self.rise_y * (y - self.y)

    def slope(self, heading: float) -> float:
        """Uphill is positive."""
        rise = self.rise_x * math.cos(heading) + self.rise_y * math.sin(heading)
        return min(max(rise, -STEEPEST), STEEPEST)


def heading_of(x: float, y: float, z: float, w: float) -> float:
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
