"""Reads a serialized PredictedObjects as agents.

Nearly all of that message is predicted paths, which the inner loop does not use. rclpy would
build three objects for each of their poses and hold up the odometry, so they are skipped.
"""

from __future__ import annotations

import hashlib
import math
import struct
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from drive_stack.messages.fields import NANOSECONDS, check_frame
from drive_stack.ros.autoware.poses import heading_of
from drive_stack.world.scene import COLUMNS, HEADING, VX, Agents, Kind
from planners.boxes import Floats

MOVING_MPS = 1.0  # An unknown object that is faster may not be taken for a fixed one.
REVERSING_MPS = 3.0  # Nothing backs up faster: the tracker has taken its tail for its nose.
BOX_TURNS = np.radians(sorted(range(-45, 45), key=abs))

_LITTLE_ENDIAN_CDR = b"\x00\x01"
_PREFIX_BYTES, _POSE_NUMBERS, _COVARIANCE_NUMBERS = 4, 7, 36
_CYLINDER, _POLYGON = 1, 2


class Label(IntEnum):
    UNKNOWN = 0
    CAR = 1
    TRUCK = 2
    BUS = 3
    TRAILER = 4
    MOTORCYCLE = 5
    BICYCLE = 6
    PEDESTRIAN = 7
    ANIMAL = 8
    HAZARD = 9
    OVER_DRIVABLE = 10
    UNDER_DRIVABLE = 11


HARMLESS = (Label.OVER_DRIVABLE, Label.UNDER_DRIVABLE)
KINDS: dict[int, Kind] = {
    **dict.fromkeys((Label.CAR, Label.TRUCK, Label.BUS, Label.TRAILER), Kind.VEHICLE),
    Label.MOTORCYCLE: Kind.VEHICLE,
    Label.BICYCLE: Kind.BICYCLE,
    Label.PEDESTRIAN: Kind.PEDESTRIAN,
    Label.ANIMAL: Kind.PEDESTRIAN,
}


class Sighting(NamedTuple):
    time_s: float
    agents: Agents

    def at(self, time_s: float) -> Agents:
        """Moved on to another time, as perception runs later than localization."""
        states = self.agents.states.copy()
        states[:, :HEADING] += (time_s - self.time_s) * states[:, VX:]
        return Agents(self.agents.ids, self.agents.kinds, states)


class _Box(NamedTuple):
    """In the object's own frame."""

    length: float
    width: float
    centre: complex = 0j
    turn: float = 0.0


class _Object(NamedTuple):
    id: int
    kind: Kind
    state: tuple[float, ...]


class _Cursor:
    """Steps through CDR, where each number starts at a multiple of its own size."""

    def __init__(self, serialized: bytes) -> None:
        if not serialized.startswith(_LITTLE_ENDIAN_CDR):
            raise ValueError("it is not little-endian CDR")
        self._body, self._at = memoryview(serialized)[_PREFIX_BYTES:], 0

    def skip(self, code: str, count: int) -> int:
        """Passes some numbers of a `struct` type, and gives the place of the first."""
        size = struct.calcsize(code)
        start = self._at + -self._at % size if count else self._at
        self._at = start + size * count
        if self._at > len(self._body):
            raise ValueError("it is shorter than a PredictedObjects")
        return start

    def read(self, code: str, count: int) -> tuple[Any, ...]:
        return struct.unpack_from(f"<{count}{code}", self._body, self.skip(code, count))

    def one(self, code: str) -> Any:
        return self.read(code, 1)[0]

    def finish(self) -> None:
        if len(self._body) - self._at >= _PREFIX_BYTES:  # Less is padding.
            raise ValueError("it is longer than a PredictedObjects")


def to_sighting(serialized: bytes) -> Sighting:
    """Raises ValueError if the message has another layout, or is in another frame."""
    cursor = _Cursor(serialized)
    time_s = cursor.one("i") + cursor.one("I") / NANOSECONDS
    check_frame(cursor.read("s", cursor.one("I"))[0].rstrip(b"\0").decode())
    objects = [found for _ in range(cursor.one("I")) if (found := _object(cursor))]
    cursor.finish()
    agents = Agents(
        np.array([each.id for each in objects], dtype=np.int64),
        np.array([each.kind for each in objects], dtype=np.int64),
        np.reshape([each.state for each in objects], (-1, COLUMNS)),
    )
    return Sighting(time_s, agents)


def _object(cursor: _Cursor) -> _Object | None:
    (uuid,) = cursor.read("s", 16)
    cursor.skip("f", 1)  # However unlikely it is to exist, Autoware's planners heed it too.
    classes = [(cursor.one("B"), cursor.one("f")) for _ in range(cursor.one("I"))]
    x, y, _, *orientation = cursor.read("d", _POSE_NUMBERS)
    cursor.skip("d", _COVARIANCE_NUMBERS)
    forward, leftward, *_ = cursor.read("d", 6)
    cursor.skip("d", _COVARIANCE_NUMBERS + 6 + _COVARIANCE_NUMBERS)  # With the acceleration.
    for _ in range(cursor.one("I")):
        cursor.skip("d", _POSE_NUMBERS * cursor.one("I"))
        cursor.skip("I", 3)  # The path's time step and confidence.
    box = _box(cursor)

    label, _ = max(classes, key=lambda each: each[1], default=(Label.UNKNOWN, 0.0))
    if label in HARMLESS:
        return None
    heading = heading_of(*orientation)
    # The twist and the footprint are in the object's frame, which this turns into the map's.
    to_map = complex(math.cos(heading), math.sin(heading))
    centre, velocity = complex(x, y) + to_map * box.centre, to_map * complex(forward, leftward)
    heading += box.turn + math.pi * (forward < -REVERSING_MPS)
    return _Object(
        int.from_bytes(hashlib.blake2b(uuid, digest_size=6).digest()),
        KINDS.get(label, Kind.VEHICLE if abs(velocity) > MOVING_MPS else Kind.OBJECT),
        (centre.real, centre.imag, heading, box.length, box.width, velocity.real, velocity.imag),
    )


def _box(cursor: _Cursor) -> _Box:
    shape = cursor.one("B")
    footprint = cursor.read("f", 3 * cursor.one("I"))
    length, width, _ = cursor.read("d", 3)
    if shape == _POLYGON and footprint:
        return _tightest_box(np.reshape(footprint, (-1, 3)))
    return _Box(length, length if shape == _CYLINDER else width)


def _tightest_box(corners: Floats) -> _Box:
    """A box along the object's own axes would let a slanting wall fill the lane beside it."""
    turned = (corners[:, :1] + 1j * corners[:, 1:2]) * np.exp(-1j * BOX_TURNS)
    axes = np.stack([turned.real, turned.imag])
    low, high = axes.min(axis=1), axes.max(axis=1)
    best = int((high - low).prod(axis=0).argmin())
    centre = complex(*(low + high)[:, best] / 2) * np.exp(1j * BOX_TURNS[best])
    length, width = (high - low)[:, best]
    return _Box(length, width, centre, BOX_TURNS[best])
