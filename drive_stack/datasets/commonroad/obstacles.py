"""CommonRoad's obstacles as tracks."""

from __future__ import annotations

import math
from xml.etree.ElementTree import Element

import numpy as np

from drive_stack.datasets.commonroad.elements import child, number, points, word
from drive_stack.datasets.tracks import assemble, unseen
from drive_stack.world.scenario import Tracks
from drive_stack.world.scene import VX, Kind
from planners.boxes import Floats, corners

TAGS = ("obstacle", "dynamicObstacle", "staticObstacle")
VEHICLES = (
    "car",
    "truck",
    "bus",
    "motorcycle",
    "priorityVehicle",
    "taxi",
    "train",
    "parkedVehicle",
)
KINDS = dict.fromkeys(VEHICLES, Kind.VEHICLE) | {
    "bicycle": Kind.BICYCLE,
    "pedestrian": Kind.PEDESTRIAN,
    "constructionZone": Kind.BARRIER,
}


def read_tracks(root: Element, step_s: float) -> Tracks:
    # A road boundary is an outline of the whole map, which no box can stand for.
    obstacles = [e for e in root if e.tag in TAGS and word(e, "type") != "roadBoundary"]
    timed = [_states(obstacle) for obstacle in obstacles]
    states = unseen(max((max(by_step) for by_step in timed), default=0) + 1, len(obstacles))
    for column, (obstacle, by_step) in enumerate(zip(obstacles, timed, strict=True)):
        if _is_static(obstacle):
            states[:, column] = by_step[min(by_step)]
            states[:, column, VX:] = 0.0
        else:
            states[list(by_step), column] = list(by_step.values())
    names = [obstacle.attrib["id"] for obstacle in obstacles]
    return assemble(names, [_kind(obstacle) for obstacle in obstacles], states, step_s)


def _is_static(obstacle: Element) -> bool:
    return obstacle.tag == "staticObstacle" or word(obstacle, "role") == "static"


def _kind(obstacle: Element) -> Kind:
    return KINDS.get(word(obstacle, "type"), Kind.OBJECT if _is_static(obstacle) else Kind.VEHICLE)


def _states(obstacle: Element) -> dict[int, tuple[float, ...]]:
    """An agent's state at each time step."""
    if obstacle.find("occupancySet") is not None:
        raise ValueError(f"obstacle {obstacle.get('id')} has occupancy sets, not a trajectory")
    ahead, left, turn, length, width = _box(child(obstacle, "shape")).tolist()
    by_step: dict[int, tuple[float, ...]] = {}
    for state in [child(obstacle, "initialState"), *obstacle.iterfind("trajectory/state")]:
        position = child(state, "position")
        [(x, y)] = points(position).tolist() or [_box(position)[:2].tolist()]
        speed, sideways = number(state, "velocity", math.nan), number(state, "velocityY", 0.0)
        if state.find("orientation") is None:  # A point mass, whose velocity is in the map frame.
            heading, velocity = math.atan2(sideways, speed), complex(speed, sideways)
        else:
            heading = number(state, "orientation")
            velocity = speed * complex(math.cos(heading), math.sin(heading))
        cos, sin = math.cos(heading), math.sin(heading)
        centre = x + ahead * cos - left * sin, y + ahead * sin + left * cos
        step = round(number(state, "time"))
        if step < 0:
            raise ValueError(f"obstacle {obstacle.get('id')} has a state before time 0")
        by_step[step] = (*centre, heading + turn, length, width, velocity.real, velocity.imag)
    return by_step


def _box(shape: Element) -> Floats:
    """The box round a shape, in the frame that the shape is given in."""
    boxes = [_rectangle(part) for part in shape.iter() if part.tag in ("rectangle", "circle")]
    outlines = [points(polygon) for polygon in shape.iter("polygon")]
    if len(boxes) == 1 and not outlines:
        return boxes[0]
    if not boxes and not outlines:
        raise ValueError(f"a <{shape.tag}> is not made of rectangles, circles or polygons")
    outline = np.vstack([*outlines, *map(corners, boxes)])
    least, most = outline.min(axis=0), outline.max(axis=0)
    return np.array([*(least + most) / 2, 0.0, *(most - least)])


def _rectangle(part: Element) -> Floats:
    x = number(part, "center/x", 0.0) - number(part, "originXShift", 0.0)
    y = number(part, "center/y", 0.0)
    if part.tag == "circle":
        return np.array([x, y, 0.0, *[2 * number(part, "radius")] * 2])
    size = number(part, "length"), number(part, "width")
    return np.array([x, y, number(part, "orientation", 0.0), *size])
