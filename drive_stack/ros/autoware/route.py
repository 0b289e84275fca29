"""Lays a LaneletRoute on the map. The inner loop knows no goal, so the road ends there."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from drive_stack.inner.rules import SHORT_OF_LINE_M
from drive_stack.messages.fields import Message, check_frame
from drive_stack.world.lane import Lane
from drive_stack.world.path import SPACING_M
from drive_stack.world.roadmap import RoadMap
from planners.vehicle import Vehicle

GOAL_OFF_LANES_M = 10.0  # It may lie on a shoulder or in a bay.


def to_route(route: Message, roadmap: RoadMap, vehicle: Vehicle) -> tuple[RoadMap, tuple[str, ...]]:
    """The map as far as the goal, and the lane groups on the way. Raises ValueError."""
    check_frame(route.header.frame_id)
    ids = [str(segment.preferred_primitive.id) for segment in route.segments]
    # A lanelet too short to be a lane is not in the map. Any other that is missing leaves a gap.
    groups = tuple(roadmap.lanes[id_].group for id_ in ids if id_ in roadmap.lanes)
    if not groups:
        raise ValueError("none of its lanelets is in the map")
    if len(set(groups)) < len(groups):
        raise ValueError("it passes the same lanelet twice")
    links = {(a.group, b.group) for a in roadmap.lane_list for b in roadmap.successors(a)}
    for link in pairwise(groups):
        if link not in links:
            raise ValueError("the map has no way from lanelet {} to {}".format(*link))

    goal = np.array([route.goal_pose.position.x, route.goal_pose.position.y])
    last = [lane for lane in roadmap.lane_list if lane.group == groups[-1]]
    if not any(np.hypot(*(lane.path.points - goal).T).min() < GOAL_OFF_LANES_M for lane in last):
        raise ValueError("its goal is not on its last lanelet")
    beyond_m = vehicle.axle_to_front_m + SHORT_OF_LINE_M
    cut = {lane.id: _ended(lane, float(lane.path.project(goal)[0]) + beyond_m) for lane in last}
    ended = RoadMap(
        (roadmap.lanes | cut).values(),
        solid_lines=roadmap.solid_lines,
        drivable=roadmap.drivable,
        intersections=roadmap.intersections,
        crosswalks=roadmap.crosswalks,
        driving_side=roadmap.driving_side,
        clipped=False,
    )
    return ended, groups


def _ended(lane: Lane, length_m: float) -> Lane:
    """Where the road goes on, the lane may grow by the little that the car's nose needs."""
    length_m = max(length_m if lane.successors else min(length_m, lane.path.length), SPACING_M)
    s = np.linspace(0.0, length_m, round(length_m / SPACING_M) + 1)
    left, right = lane.half_widths[lane.path.indices(s)].T
    centreline, left_edge, right_edge = (
        np.column_stack(lane.path.place(s, offset)[:2]) for offset in (0.0, left, -right)
    )
    return replace(
        lane, centreline=centreline, left_edge=left_edge, right_edge=right_edge, successors=()
    )
