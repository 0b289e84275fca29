"""Left, right and straight on."""

from __future__ import annotations

import math
from enum import StrEnum

TURN_RAD = math.radians(35)


class Side(StrEnum):
    LEFT = "left"
    RIGHT = "right"

    @property
    def sign(self) -> int:
        """The sign of a lateral offset to this side."""
        return 1 if self is Side.LEFT else -1

    @property
    def other(self) -> Side:
        return Side.RIGHT if self is Side.LEFT else Side.LEFT


class Turn(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    STRAIGHT = "straight"

    @classmethod
    def through(cls, angle_rad: float) -> Turn:
        """The way taken by turning through an angle, left positive."""
        if abs(angle_rad) < TURN_RAD:
            return cls.STRAIGHT
        return cls.LEFT if angle_rad > 0 else cls.RIGHT
