"""Small road networks for tests, as lanes that each format's writer can save."""

import numpy as np

from drive_stack.world.lane import Lane
from drive_stack.world.path import Path, resample


def line(*points):
    return resample(np.array(points, dtype=float), 1.0)


def arc(centre, radius, start_deg, end_deg):
    angles = np.radians(np.linspace(start_deg, end_deg, 60))
    return np.array(centre) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def lane(id_, centreline, *successors, width=3.5, **fields):
    path = Path(centreline)
    left, right = (np.column_stack(path.place(path.s, d)[:2]) for d in (width / 2, -width / 2))
    return Lane(id_, centreline, left, right, successors, **fields)


def crossroads():
    """Two lanes east, one west and one north, with a left turn from the inner eastbound lane."""
    inside = {"connector": True, "junction": True}
    return [
        lane("1", line((-100, -1.75), (-10, -1.75)), "11", "13", group="101"),
        lane("2", line((-100, -5.25), (-10, -5.25)), "12", group="101", index=1),
        lane("3", line((10, -1.75), (100, -1.75)), group="102"),
        lane("4", line((10, -5.25), (100, -5.25)), group="102", index=1),
        lane("5", line((1.75, -100), (1.75, -10)), "14", group="103"),
        lane("6", line((1.75, 10), (1.75, 100)), group="104"),
        lane("7", line((-10, 1.75), (-100, 1.75)), group="105"),
        lane("11", line((-10, -1.75), (10, -1.75)), "3", group="111", **inside),
        lane("12", line((-10, -5.25), (10, -5.25)), "4", group="111", **inside),
        lane("13", arc((-10, 10), 11.75, -90, 0), "6", group="112", **inside),
        lane("14", line((1.75, -10), (1.75, 10)), "6", group="113", **inside),
    ]


def drive(lanes, ids, start_m, speed, times):
    """Rows of x, y and heading at a steady speed along some lanes."""
    by_id = {lane.id: lane for lane in lanes}
    path = Path(np.vstack([by_id[id_].centreline for id_ in ids]))
    return np.column_stack(path.place(start_m + speed * np.asarray(times)))
