"""Stamps, frames, arrays and optional numbers."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from planners.boxes import Floats

# Both are generated from the .msg files, by ROS or by rosbags, so no type checker sees them.
Types: TypeAlias = Any
Message: TypeAlias = Any

FRAME = "map"
NANOSECONDS = 10**9


def set_time(time: Message, time_s: float) -> None:
    # The whole seconds are set aside first, as a float cannot count nanoseconds since 1970.
    whole, part = divmod(float(time_s), 1.0)
    carry, time.nanosec = divmod(round(part * NANOSECONDS), NANOSECONDS)
    time.sec = int(whole) + carry


def stamped(message: Message, time_s: float) -> Message:
    """Fills in the header of any message that has one."""
    set_time(message.header.stamp, time_s)
    message.header.frame_id = FRAME
    return message


def check_frame(frame: str, expected: str = FRAME) -> None:
    if frame != expected:
        raise ValueError(f"its frame is {frame!r}; transform it into {expected!r}")


def to_nanoseconds(time: Message) -> int:
    return int(time.sec * NANOSECONDS + time.nanosec)


def to_seconds(time: Message) -> float:
    # One division gives back the very float that was stamped, which a sum would not.
    return to_nanoseconds(time) / NANOSECONDS


def flat(rows: ArrayLike) -> array[float]:
    """rclpy copies an `array` whole, and anything else number by number."""
    return array("d", np.asarray(rows, dtype=np.float64).tobytes())


def to_rows(numbers: ArrayLike, columns: int) -> Floats:
    return np.array(numbers, dtype=np.float64).reshape(-1, columns)


def optional(number: float | None) -> list[float]:
    return [] if number is None else [float(number)]


def to_optional(numbers: Sequence[float]) -> float | None:
    return float(numbers[0]) if len(numbers) else None
