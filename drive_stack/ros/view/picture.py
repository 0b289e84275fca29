"""What there is to see at one moment, for markers and the live page alike."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.report.scenery import Line, Scenery, Window, scenery_of, stop_line
from drive_stack.inner.interface import Status
from drive_stack.sim.transcript import driver
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import BOX, HEADING, Kind, Observation
from planners import lqr
from planners.boxes import Floats
from planners.vehicle import Vehicle

AHEAD_M = 100.0
RENEW_M = 40.0  # The surroundings are drawn anew each time that the car has come this far.


class Box(NamedTuple):
    kind: str
    x: float
    y: float
    heading: float
    length: float
    width: float


class Signal(NamedTuple):
    colour: str
    line: Line


@dataclass(frozen=True)
class Picture:
    origin: tuple[float, float]  # In the map. Positions are relative to it, as viewers use float32.
    ego: Box
    agents: list[Box]
    signals: list[Signal]
    path: Line
    caption: list[str]
    alarm: bool


class Surroundings:
    """The part of the map that is near a place."""

    def __init__(self, roadmap: RoadMap, x: float, y: float, heading: float) -> None:
        ahead = x + AHEAD_M * math.cos(heading), y + AHEAD_M * math.sin(heading)
        self._roadmap, self._window = roadmap, Window(np.array([(x, y), ahead]))
        self.origin: tuple[float, float] = tuple(self._window.origin.tolist())
        self.scenery: Scenery = scenery_of(roadmap, self._window)

    def cover(self, roadmap: RoadMap, x: float, y: float) -> bool:
        return roadmap is self._roadmap and math.dist(self.origin, (x, y)) < RENEW_M

    def picture(
        self, scene: Observation, vehicle: Vehicle, path: Floats, status: Status, mode: str
    ) -> Picture:
        size, lanes = (vehicle.length_m, vehicle.width_m), self._roadmap.lanes
        agents = scene.agents.take(np.asarray(np.isfinite(scene.agents.states).all(axis=1)))
        kinds = [Kind(kind).name.lower() for kind in agents.kinds]
        return Picture(
            self.origin,
            self._box("ego", np.array([*vehicle.centre(scene.ego), scene.ego.heading, *size])),
            list(map(self._box, kinds, agents.states[:, BOX])),
            [
                Signal(light.name.lower(), self._window.line(stop_line(lanes[id_])))
                for id_, light in scene.lights.items()
                if id_ in lanes
            ],
            self._window.line(path[:, lqr.X : lqr.HEADING]),
            _caption(status, mode),
            alarm=bool(status.fault or status.emergency),
        )

    def _box(self, kind: str, box: Floats) -> Box:
        ((x, y),) = self._window.line(box[None, :HEADING])
        return Box(kind, x, y, *box[HEADING:].round(3).tolist())


def _caption(status: Status, mode: str) -> list[str]:
    speed_kmh = status.situation.speed * 3.6
    lines = [
        f"{driver(status.planner, status.emergency)} at {speed_kmh:.0f} km/h",
        mode,
        status.emergency or status.fault or status.progress.reason or status.binding,
    ]
    return list(filter(None, lines))
