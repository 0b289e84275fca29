"""The names that a script may use, and what it asks of the scene. Values are script text."""

from enum import StrEnum
from typing import Protocol

TRUE = "true"


class Planner(StrEnum):
    CRUISE = "Cruise"
    ACCELERATE = "Accelerate"
    DECELERATE = "Decelerate"
    LEFT_LANE_CHANGE = "LeftLaneChange"
    RIGHT_LANE_CHANGE = "RightLaneChange"
    PULL_OVER = "PullOver"
    STOP = "Stop"


class Role(StrEnum):
    EGO = "ego"
    FRONT = "front"
    REAR = "rear"
    LEFT_FRONT = "left_front"
    LEFT_REAR = "left_rear"
    RIGHT_FRONT = "right_front"
    RIGHT_REAR = "right_rear"


class Unit(StrEnum):
    METRES = "m"
    SECONDS = "s"
    METRES_PER_SECOND = "m_s"


class Quantity(StrEnum):
    GAP = "gap"
    TTC = "ttc"
    THW = "thw"
    SPEED = "speed"

    @property
    def unit(self) -> Unit:
        return _UNITS[self]

    @property
    def roles(self) -> tuple[Role, ...]:
        """The ego has a speed, but no distance or time to itself."""
        return tuple(role for role in Role if role is not Role.EGO or self is Quantity.SPEED)


_UNITS = {
    Quantity.GAP: Unit.METRES,
    Quantity.TTC: Unit.SECONDS,
    Quantity.THW: Unit.SECONDS,
    Quantity.SPEED: Unit.METRES_PER_SECOND,
}


class Relation(StrEnum):
    ABOVE = ">"
    AT_LEAST = ">="
    BELOW = "<"
    AT_MOST = "<="


class Flag(StrEnum):
    LEFT_LANE = "is_lane_exist(left)"
    RIGHT_LANE = "is_lane_exist(right)"
    LANE_CHANGE_COMPLETED = "is_lane_change_completed"
    IN_JUNCTION = "is_in_junction"
    JUNCTION_AHEAD = "is_junction_ahead"
    TARGET_REACHED = "is_target_reached"
    STOPPED = "is_stopped"


class Facts(Protocol):
    """The scene on one tick."""

    def measure(self, quantity: Quantity, role: Role) -> float:
        """In SI units. With nobody in the role it is infinite, or NaN for a speed."""

    def holds(self, flag: Flag) -> bool: ...
