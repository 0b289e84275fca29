"""The map and the route."""

from __future__ import annotations

import shapely

from drive_stack.messages.fields import (
    Message,
    Types,
    flat,
    optional,
    stamped,
    to_optional,
    to_rows,
)
from drive_stack.world.lane import Lane, LaneKind, Sign
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.side import Side
from planners.boxes import Floats


def map_msg(msg: Types, roadmap: RoadMap, route: tuple[str, ...]) -> Message:
    message = msg.Map(
        lanes=[_lane_msg(msg, lane) for lane in roadmap.lane_list],
        solid_lines=[_polyline_msg(msg, line) for line in roadmap.solid_lines],
        drivable=[_polygon_msg(msg, area) for area in roadmap.drivable],
        intersections=[_polygon_msg(msg, area) for area in roadmap.intersections],
        crosswalks=[_polygon_msg(msg, area) for area in roadmap.crosswalks],
        driving_side=roadmap.driving_side,
        clipped=roadmap.clipped,
        route=list(route),
    )
    return stamped(message, 0.0)


def to_roadmap(message: Message) -> RoadMap:
    return RoadMap(
        map(_to_lane, message.lanes),
        solid_lines=[_to_points(line) for line in message.solid_lines],
        drivable=[_to_polygon(area) for area in message.drivable],
        intersections=[_to_polygon(area) for area in message.intersections],
        crosswalks=[_to_polygon(area) for area in message.crosswalks],
        driving_side=Side(message.driving_side) if message.driving_side else None,
        clipped=message.clipped,
    )


def _lane_msg(msg: Types, lane: Lane) -> Message:
    return msg.Lane(
        id=lane.id,
        centreline=_polyline_msg(msg, lane.centreline),
        left_edge=_polyline_msg(msg, lane.left_edge),
        right_edge=_polyline_msg(msg, lane.right_edge),
        outline=msg.Polyline() if lane.outline is None else _polyline_msg(msg, lane.outline),
        successors=list(lane.successors),
        speed_limit_mps=optional(lane.speed_limit_mps),
        kind=int(lane.kind),
        group=lane.group,
        index=int(lane.index),
        connector=bool(lane.connector),
        junction=bool(lane.junction),
        sign=int(lane.sign),
        stop_line_m=float(lane.stop_line_m),
    )


def _to_lane(message: Message) -> Lane:
    return Lane(
        id=message.id,
        centreline=_to_points(message.centreline),
        left_edge=_to_points(message.left_edge),
        right_edge=_to_points(message.right_edge),
        outline=_to_points(message.outline) if len(message.outline.xy) else None,
        successors=tuple(message.successors),
        speed_limit_mps=to_optional(message.speed_limit_mps),
        kind=LaneKind(message.kind),
        group=message.group,
        index=message.index,
        connector=message.connector,
        junction=message.junction,
        sign=Sign(message.sign),
        stop_line_m=message.stop_line_m,
    )


def _polygon_msg(msg: Types, polygon: shapely.Polygon) -> Message:
    outline = _polyline_msg(msg, shapely.get_coordinates(polygon.exterior))
    holes = [_polyline_msg(msg, shapely.get_coordinates(ring)) for ring in polygon.interiors]
    return msg.Polygon(outline=outline, holes=holes)


def _to_polygon(message: Message) -> shapely.Polygon:
    return shapely.Polygon(_to_points(message.outline), [_to_points(h) for h in message.holes])


def _polyline_msg(msg: Types, points: Floats) -> Message:
    return msg.Polyline(xy=flat(points))


def _to_points(message: Message) -> Floats:
    return to_rows(message.xy, 2)
