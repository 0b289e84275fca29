"""A straight road with cars at steady speeds, as a recording or as a file."""

from typing import NamedTuple

import numpy as np

from drive_stack.datasets.recording import Recording
from drive_stack.datasets.tracks import assemble, unseen
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import Kind
from drive_stack.world.side import Side
from tests.datasets import commonroad_files as xml
from tests.datasets.roads import lane, line

LENGTH_M = 5.176  # As long as the ego, so that centres this far apart touch.


class Car(NamedTuple):
    x: float
    speed: float
    lane: int = 0  # From the right.
    offset: float = 0.0


def lanes(count, length_m, limit=None):
    return [
        lane(str(i + 1), line((-200, 3.5 * i), (length_m, 3.5 * i)), speed_limit_mps=limit)
        for i in range(count)
    ]


def recording(*cars, count=2, length_m=600, limit=20.0, seconds=1.0, **road):
    """The cars are named by their places, from "0"."""
    times = np.arange(round(seconds * 10) + 1) / 10
    states = unseen(len(times), len(cars))
    for i, car in enumerate(cars):
        states[:, i] = 0, 3.5 * car.lane + car.offset, 0, LENGTH_M, 2, car.speed, 0
        states[:, i, 0] = car.x + car.speed * times
    tracks = assemble(list(map(str, range(len(cars)))), [Kind.VEHICLE] * len(cars), states)
    roadmap = RoadMap(lanes(count, length_m, limit), driving_side=Side.RIGHT, **road)
    return Recording("highway", roadmap, tracks, (times * 1e6).astype(int))


def write(path, *cars, length_m=5.0):
    """One second on two lanes, as CommonRoad."""

    def obstacle(i, car):
        states = [(t, car.x + car.speed * t / 10, 3.5 * car.lane, 0, car.speed) for t in range(11)]
        box = xml.tag("rectangle", xml.fields(length=length_m + i / 10, width=1.8))
        return xml.tag(
            "obstacle",
            xml.fields(type="car", shape=box),
            xml.state("initialState", *states[0]),
            xml.tag("trajectory", *(xml.state("state", *state) for state in states[1:])),
            id=100 + i,
        )

    right, left = lanes(2, 500)
    return xml.write(
        path,
        xml.lanelet(right, xml.tag("adjacentLeft", ref=left.id, drivingDir="same")),
        xml.lanelet(left, xml.tag("adjacentRight", ref=right.id, drivingDir="same")),
        *(obstacle(*each) for each in enumerate(cars)),
    )


OPEN_ROAD = Car(0, 12), Car(35, 9), Car(120, 12, 1), Car(-90, 11, 1), Car(-150, 10)
