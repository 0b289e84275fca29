"""Turns the lamps of Autoware's traffic-light groups into one colour for each guarded lane."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from drive_stack.datasets.lanelet2.document import LaneletMap
from drive_stack.messages.fields import Message, to_seconds
from drive_stack.world.scene import Light
from drive_stack.world.side import Turn

BELIEVED_S = 1.0  # A colour outlasts its last report by this long, as in Autoware's planner.
RANGE_M = 400.0  # The inner loop looks no further.
COLOURS = {1: Light.RED, 2: Light.AMBER, 3: Light.GREEN}
SWITCHED_OFF = 1


class Shape(IntEnum):
    CIRCLE = 1
    LEFT_ARROW = 2
    RIGHT_ARROW = 3
    UP_ARROW = 4


ARROWS = {Turn.LEFT: Shape.LEFT_ARROW, Turn.RIGHT: Shape.RIGHT_ARROW, Turn.STRAIGHT: Shape.UP_ARROW}


class Lights:
    def __init__(self, lanelet_map: LaneletMap, unseen: Light) -> None:
        """`unseen` is what a light is taken to show while perception has no colour for it."""
        self._signals, self._unseen = lanelet_map.signals, unseen
        lanes = [lanelet_map.roadmap.lanes[id_] for id_ in self._signals]
        self._lane_ids = [lane.id for lane in lanes]
        self._stop_lines = np.reshape(
            [lane.path.points[lane.path.index(lane.stop_line_m)] for lane in lanes], (-1, 2)
        )
        self._seen: dict[tuple[int, Turn], tuple[float, Light]] = {}

    def update(self, groups: Message) -> None:
        time_s = to_seconds(groups.stamp)
        for group in groups.traffic_light_groups:
            for turn in Turn:
                if light := shown_to(turn, group.elements):
                    self._seen[group.traffic_light_group_id, turn] = time_s, light

    def near(self, x: float, y: float, time_s: float) -> dict[str, Light]:
        """By lane id."""
        rows = np.flatnonzero(np.linalg.norm(self._stop_lines - (x, y), axis=1) < RANGE_M)
        return {self._lane_ids[i]: self._shown(self._lane_ids[i], time_s) for i in rows.tolist()}

    def _shown(self, lane_id: str, time_s: float) -> Light:
        seen_s, light = self._seen.get(self._signals[lane_id], (time_s, self._unseen))
        return light if abs(time_s - seen_s) <= BELIEVED_S else self._unseen


def shown_to(turn: Turn, lamps: Sequence[Message]) -> Light:
    """An arrow for this turn overrules the round lamps, and the strictest of several counts."""
    lit = [lamp for lamp in lamps if lamp.color in COLOURS and lamp.status != SWITCHED_OFF]
    for shape in (ARROWS[turn], Shape.CIRCLE):
        if colours := [COLOURS[lamp.color] for lamp in lit if lamp.shape == shape]:
            return max(colours)
    return Light.RED if lit else Light.UNKNOWN  # Arrows for other ways give this one no leave.
