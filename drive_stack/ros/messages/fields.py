"""Stamps, arrays and optional numbers."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import ArrayLike
from std_msgs.msg import Header

from planners.boxes import Floats

FRAME = "map"
NANOSECONDS = 10**9


def stamp(time_s: float) -> Time:
    sec, nanosec = divmod(round(time_s * NANOSECONDS), NANOSECONDS)
    return Time(sec=sec, nanosec=nanosec)


def header(time_s: float) -> Header:
    return Header(stamp=stamp(time_s), frame_id=FRAME)


def to_seconds(time: Time) -> float:
    # One division gives back the very float that was stamped, which a sum would not.
    return float((time.sec * NANOSECONDS + time.nanosec) / NANOSECONDS)


def flat(rows: ArrayLike) -> array[float]:
    """rclpy copies an `array` whole, and anything else number by number."""
    return array("d", np.asarray(rows, dtype=np.float64).tobytes())


def to_rows(numbers: ArrayLike, columns: int) -> Floats:
    return np.array(numbers, dtype=np.float64).reshape(-1, columns)


def optional(number: float | None) -> list[float]:
    return [] if number is None else [float(number)]


def to_optional(numbers: Sequence[float]) -> float | None:
    return numbers[0] if numbers else None
