"""The road and the road users around a moment, in the ego's frame."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from drive_stack.evaluation.report.scenery import Area, Line, Window, scenery_of, stop_line
from drive_stack.probes.moment import Moment, seen_from
from drive_stack.world.scene import BOX, Kind, Light
from planners.boxes import Floats, corners

PAINT_M = 0.2
FACING = 0.7  # The cosine within which a lane runs our way, so that we see its light.


class Body(NamedTuple):
    kind: Kind
    corners: Floats


class Lamp(NamedTuple):
    light: Light
    line: Floats  # Its lane's stop line.


class Shapes(NamedTuple):
    ground: dict[str, list[shapely.Polygon]]  # By what they are, in the order of painting.
    bodies: list[Body]
    lamps: list[Lamp]


def shapes_around(moment: Moment) -> Shapes:
    ego, agents, lanes = moment.scene.ego, moment.scene.agents, moment.roadmap.lanes
    window = Window(np.array([[ego.x, ego.y]]))
    scenery = scenery_of(moment.roadmap, window)

    def placed(line: Line) -> Floats:
        return seen_from(ego, np.array(line) + window.origin)

    def filled(areas: list[Area]) -> list[shapely.Polygon]:
        return [shapely.Polygon(placed(rings[0]), [*map(placed, rings[1:])]) for rings in areas]

    lines = [shapely.LineString(placed(line)) for line in scenery.dashes + scenery.solid_lines]
    ground = {
        "road": filled(scenery.road),
        "margin": filled(scenery.margins),
        "crosswalk": filled(scenery.crosswalks),
        "paint": [line.buffer(PAINT_M / 2, cap_style="flat") for line in lines],
    }
    boxes = agents.states[:, BOX]
    bodies = [
        Body(Kind(kind), seen_from(ego, box))
        for kind, box in zip(agents.kinds, corners(boxes), strict=True)
        if window.shows(shapely.Point(box[0]))
    ]
    lamps = [
        Lamp(light, seen_from(ego, stop_line(lane)))
        for name, light in moment.scene.lights.items()
        if light and (lane := lanes.get(name)) and window.shows(lane.polygon)
        if np.cos(lane.path.heading[0] - ego.heading) > FACING
    ]
    return Shapes(ground, bodies, lamps)
