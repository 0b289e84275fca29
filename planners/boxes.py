"""Oriented rectangles as arrays whose last axis is x, y, heading, length, width."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]


def wrap(angle: Floats) -> Floats:
    """The same angles between -pi and pi."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def corners(boxes: Floats) -> Floats:
    """Front left, rear left, rear right and front right, with shape (..., 4, 2)."""
    along = boxes[..., 3, None] * np.array([0.5, -0.5, -0.5, 0.5])
    across = boxes[..., 4, None] * np.array([0.5, 0.5, -0.5, -0.5])
    cos, sin = np.cos(boxes[..., 2, None]), np.sin(boxes[..., 2, None])
    x = boxes[..., 0, None] + along * cos - across * sin
    y = boxes[..., 1, None] + along * sin + across * cos
    return np.stack([x, y], axis=-1)


def overlap(a: Floats, b: Floats) -> Bools:
    """Whether boxes touch, by the separating axis test. The leading axes broadcast."""
    dx, dy = b[..., 0] - a[..., 0], b[..., 1] - a[..., 1]
    turn = b[..., 2] - a[..., 2]
    aligned, crossed = np.abs(np.cos(turn)), np.abs(np.sin(turn))

    def unseparated(own: Floats, other: Floats) -> Bools:
        cos, sin = np.cos(own[..., 2]), np.sin(own[..., 2])
        length = own[..., 3] + other[..., 3] * aligned + other[..., 4] * crossed
        width = own[..., 4] + other[..., 3] * crossed + other[..., 4] * aligned
        along, across = np.abs(dx * cos + dy * sin), np.abs(dy * cos - dx * sin)
        return np.logical_and(2 * along <= length, 2 * across <= width)

    return unseparated(a, b) & unseparated(b, a)
