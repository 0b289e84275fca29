"""A picture as RViz's markers, and the car's pose as a transform."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import chain, pairwise

from geometry_msgs.msg import Point, Pose, Quaternion, TransformStamped, Vector3
from std_msgs.msg import ColorRGBA
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from drive_stack.evaluation.report.scenery import Line
from drive_stack.messages.fields import FRAME, stamped
from drive_stack.ros.view.picture import Box, Picture, Surroundings
from drive_stack.world.scene import Observation

EGO_FRAME = "base_link"
HEIGHT_M, CAPTION_HEIGHT_M, LETTER_M = 1.5, 6.0, 1.2

_COLOURS = {
    "ego": (0.43, 0.65, 1.0),
    "vehicle": (0.53, 0.58, 0.64),
    "pedestrian": (0.77, 0.59, 0.94),
    "bicycle": (0.77, 0.59, 0.94),
    "green": (0.13, 0.66, 0.4),
    "amber": (0.94, 0.66, 0.09),
    "red": (0.88, 0.24, 0.24),
    "paint": (0.9, 0.9, 0.9),
    "faint": (0.35, 0.38, 0.42),
}
_PLAIN = (0.61, 0.55, 0.44)


def lane_markers(surroundings: Surroundings) -> MarkerArray:
    scenery, origin = surroundings.scenery, surroundings.origin
    return MarkerArray(
        markers=[
            _lines("edges", origin, scenery.edges, "faint", 0.08),
            _lines("dashes", origin, scenery.dashes, "paint", 0.2),
            _lines("solid_lines", origin, scenery.solid_lines, "paint", 0.2),
            _lines("crosswalks", origin, chain(*scenery.crosswalks), "paint", 0.15),
        ]
    )


def scene_markers(picture: Picture) -> MarkerArray:
    origin, ego = picture.origin, picture.ego
    caption = _marker("status", Marker.TEXT_VIEW_FACING, "red" if picture.alarm else "paint")
    caption.pose = _pose(origin[0] + ego.x, origin[1] + ego.y, CAPTION_HEIGHT_M)
    caption.text, caption.scale.z = "\n".join(picture.caption), LETTER_M
    markers = [
        Marker(action=Marker.DELETEALL, header=caption.header),
        caption,
        _box("ego", origin, ego),
        _lines("path", origin, [picture.path], "red" if picture.alarm else "ego", 0.4),
        *(_box("agents", origin, box) for box in picture.agents),
        *(_lines("lights", origin, [line], colour, 0.8) for colour, line in picture.signals),
    ]
    for number, marker in enumerate(markers):
        marker.id = number
    return MarkerArray(markers=markers)


def ego_transform(scene: Observation) -> TFMessage:
    ego, message = scene.ego, TransformStamped(child_frame_id=EGO_FRAME)
    message.transform.translation = Vector3(x=ego.x, y=ego.y)
    message.transform.rotation = _rotation(ego.heading)
    return TFMessage(transforms=[stamped(message, scene.time_s)])


def _box(name: str, origin: tuple[float, float], box: Box) -> Marker:
    marker = _marker(name, Marker.CUBE, box.kind)
    marker.pose = _pose(origin[0] + box.x, origin[1] + box.y, HEIGHT_M / 2, box.heading)
    marker.scale = Vector3(x=box.length, y=box.width, z=HEIGHT_M)
    return marker


def _lines(
    name: str, origin: tuple[float, float], lines: Iterable[Line], colour: str, width_m: float
) -> Marker:
    marker = _marker(name, Marker.LINE_LIST, colour)
    marker.pose, marker.scale.x = _pose(*origin), width_m
    marker.points = [Point(x=x, y=y) for line in lines for pair in pairwise(line) for x, y in pair]
    marker.action = Marker.ADD if marker.points else Marker.DELETE
    return marker


def _marker(name: str, shape: int, colour: str) -> Marker:
    """With no stamp, RViz draws it at once, whichever clock it runs on."""
    red, green, blue = _COLOURS.get(colour, _PLAIN)
    marker = Marker(ns=name, type=shape, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
    marker.header.frame_id = FRAME
    return marker


def _pose(x: float, y: float, z: float = 0.0, heading: float = 0.0) -> Pose:
    return Pose(position=Point(x=x, y=y, z=z), orientation=_rotation(heading))


def _rotation(heading: float) -> Quaternion:
    return Quaternion(z=math.sin(heading / 2), w=math.cos(heading / 2))
