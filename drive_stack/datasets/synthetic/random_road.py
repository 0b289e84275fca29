"""What the random motorways and town streets have in common."""

from __future__ import annotations

import math
from random import Random

from drive_stack.datasets.synthetic.spec import (
    Piece,
)
from drive_stack.world.plan import SPEED_UNITS

KMH = SPEED_UNITS["km/h"]
EGO_M = 150.0  # The ego's position.
SPARE_M = 250.0  # The road beyond where the ego gets to.
CORNERING_MPS2, TIGHTEST_M = 1.6, 70.0
STRAIGHT_SHARE = 0.4


def draw_bends(
    random: Random, length_m: float, speed: float, most_degrees: float
) -> tuple[Piece, ...]:
    """One straight, or three pieces that each may bend either way."""
    if random.random() < STRAIGHT_SHARE:
        return (Piece(length_m),)
    tightest_m = max(speed**2 / CORNERING_MPS2, TIGHTEST_M)
    shares = [random.uniform(1, 3) for _ in range(3)]
    pieces = []
    for share in shares:
        piece_m = length_m * share / sum(shares)
        most = min(math.degrees(piece_m / tightest_m), most_degrees)
        pieces.append(
            Piece(piece_m, angle=random.choice([-1, 0, 1]) * random.uniform(0.3, 1) * most)
        )
    return tuple(pieces)
