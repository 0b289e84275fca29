"""A generated city of square blocks, and a drive east along one of its streets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from drive_stack.perf.nuplan_files import MAP_NAME, ORIGIN, token
from drive_stack.world.lane import Lane
from planners.boxes import Floats

BLOCK_M, CORNER_M, LANE_M = 100.0, 12.0, 3.5
SPEED_MPS = 4.0
RATE_HZ, SCENE_FRAMES = 20, 400
START_US = 1_600_000_000_000_000
CARS, WALKERS = 30, 70  # In view at any time.
CARS_APART_M, WALKERS_APART_M = 20.0, 2.0
WAYS = (1, 1j, -1, -1j)

Key = tuple[complex, complex, int]  # A lane's first junction, its direction and its index.


def city(streets: int) -> list[Lane]:
    """That many streets each way, with two lanes in each direction: some 24 lanes a junction."""
    junctions = {complex(x, y): None for x, y in product(range(streets), repeat=2)}
    keys = [key for key in product(junctions, WAYS, (0, 1)) if key[0] + key[1] in junctions]
    ids, spare_ids = {key: str(i) for i, key in enumerate(keys, 1)}, count(len(keys) + 1)
    lanes, exits = [], defaultdict(list)
    for key in keys:
        start, way, index = key
        for onward in way, way * (1j, -1j)[index]:
            if (next_key := (start + way, onward, index)) in ids:
                id_ = str(next(spare_ids))
                exits[key].append(id_)
                ends = _point(key, BLOCK_M - CORNER_M), _point(next_key, CORNER_M)
                edges = _lines(ends, (way, onward))
                lanes.append(Lane(id_, *edges, successors=(ids[next_key],), connector=True))
        edges = _lines((_point(key, CORNER_M), _point(key, BLOCK_M - CORNER_M)), (way, way))
        group = ids[start, way, 0]
        lanes.append(Lane(ids[key], *edges, tuple(exits[key]), group=group, index=index))
    return lanes


def _point(key: Key, along_m: float) -> complex:
    start, way, index = key
    return start * BLOCK_M + way * (along_m - 1j * LANE_M * (index + 0.5))


def _lines(ends: Sequence[complex], ways: Sequence[complex]) -> tuple[Floats, Floats, Floats]:
    """The centreline and both edges, with a point every metre."""
    length = abs(ends[1] - ends[0])
    curve = CubicHermiteSpline([0, length], np.array(ends), np.array(ways, dtype=complex))
    along = np.linspace(0, length, round(length))
    leftward = 1j * np.exp(1j * np.angle(curve(along, 1))) * LANE_M / 2
    lines = (curve(along) + side * leftward for side in (0, 1, -1))
    centre, left, right = (np.column_stack([line.real, line.imag]) for line in lines)
    return centre, left, right


def drive(street: int, seconds: int) -> dict[str, Iterable[Sequence[object]]]:
    """A log's tables, at nuPlan's rate. A convoy surrounds the car, and people line the street."""
    frames = range(seconds * RATE_HZ)
    west, y = (ORIGIN + np.array([2 * BLOCK_M, street * BLOCK_M - LANE_M / 2])).tolist()

    def boxes() -> Iterator[Sequence[object]]:
        for frame in frames:
            key, gone_m = token(frame), SPEED_MPS * frame / RATE_HZ
            for car in range(CARS):
                x = west + gone_m + CARS_APART_M * (car // 2 - CARS // 4 + 0.5)
                yield key, token(car), x, y - LANE_M * (car % 2), 0, 4.5, 1.9, SPEED_MPS, 0
            first = int(gone_m / WALKERS_APART_M)
            for walker in range(first, first + WALKERS):
                x = west + WALKERS_APART_M * (walker - WALKERS / 2)
                yield key, token(CARS + walker), x, y - 2.5 * LANE_M, 0, 0.6, 0.6, 0, 0

    walkers = WALKERS + int(SPEED_MPS * seconds / WALKERS_APART_M)
    return {
        "log": [(MAP_NAME,)],
        "scene": [(f"scene-{i:04}", None, "") for i in range(len(frames) // SCENE_FRAMES + 1)],
        "lidar_pc": (
            (START_US + i * 1_000_000 // RATE_HZ, token(i), token(i // SCENE_FRAMES))
            for i in frames
        ),
        "ego_pose": (
            (west + SPEED_MPS * i / RATE_HZ, y, 1, 0, 0, 0, SPEED_MPS, 0, 0, 0) for i in frames
        ),
        "lidar_box": boxes(),
        "category": [("vehicle",), ("pedestrian",)],
        "track": [(token(0),)] * CARS + [(token(1),)] * walkers,
        "scenario_tag": [(token(len(frames) // 2), "following_lane_with_lead")],
    }
