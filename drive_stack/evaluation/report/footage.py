"""All that a run's page needs of the world, so that it needs neither scenario nor simulator."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from drive_stack.evaluation.report.scenery import (
    SIGHT_M,
    Line,
    Scenery,
    Window,
    scenery_of,
    stop_line,
)
from drive_stack.evaluation.scores import Motion, assess
from drive_stack.sim.phases import rounded
from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S, Drive, Scenario, Tracks
from drive_stack.world.scene import BOX, HEADING, LENGTH, Kind, Light
from planners.boxes import Floats

FORMAT = 1
STEADY_S = 1.0

Pose = tuple[float, float, float]  # A box's centre and heading.


@dataclass(frozen=True)
class Actor:
    track: int
    name: str
    kind: str
    size: tuple[float, float]  # Length and width.
    poses: list[Pose | None]  # By frame; None while absent or out of sight.


@dataclass(frozen=True)
class Signal:
    line: Line
    colours: list[Light]  # By frame.


@dataclass(frozen=True)
class Contact:
    frame: int
    track: int
    at_fault: bool


@dataclass(frozen=True)
class Footage:
    format: int
    origin: tuple[float, float]  # In the map. Every other position is relative to it.
    scenery: Scenery
    ego_size: tuple[float, float]
    ego: list[Pose]
    camera_rad: list[float]  # The direction that the view shows as rightward.
    actors: list[Actor]
    signals: list[Signal]
    ttc_s: list[float | None]  # As scored.
    contacts: list[Contact]


def film(scenario: Scenario, drive: Drive) -> Footage:
    boxes = Motion.of_bicycle(drive.time_s, drive.ego).boxes
    window, assessment = Window(boxes[:, :HEADING]), assess(scenario, drive)
    return Footage(
        format=FORMAT,
        origin=tuple(window.origin.tolist()),
        scenery=scenery_of(scenario.roadmap, window),
        ego_size=_size(boxes),
        ego=_poses(boxes, window),
        camera_rad=_camera(scenario.roadmap, boxes),
        actors=list(_actors(drive.tracks, boxes, window)),
        signals=list(_signals(scenario, len(boxes), window)),
        ttc_s=[rounded(ttc_s) for ttc_s in assessment.series.ttc_s.tolist()],
        contacts=[
            Contact(hit.frame, hit.track, bool(hit.at_fault)) for hit in assessment.collisions
        ],
    )


def _camera(roadmap: RoadMap, ego: Floats) -> list[float]:
    """Turns with the road and not with the car, so that a lane change looks like one."""
    off_lane = roadmap.match(ego[:, :HEADING], ego[:, HEADING], cars_only=True).heading_error
    along = np.unwrap(ego[:, HEADING]) - off_lane
    return list(gaussian_filter1d(along, STEADY_S / FRAME_S, mode="nearest").round(4).tolist())


def _actors(tracks: Tracks, ego: Floats, window: Window) -> Iterator[Actor]:
    apart_m = np.linalg.norm(tracks.states[..., :HEADING] - ego[:, None, :HEADING], axis=-1)
    seen = tracks.present & (apart_m < SIGHT_M)
    for track in np.flatnonzero(seen.any(axis=0)).tolist():
        boxes, shown = tracks.states[:, track, BOX], seen[:, track]
        poses = zip(_poses(boxes, window), shown, strict=True)
        yield Actor(
            track,
            tracks.names[track],
            Kind(tracks.kinds[track]).name.lower(),
            _size(boxes[shown]),
            [pose if visible else None for pose, visible in poses],
        )


def _signals(scenario: Scenario, frames: int, window: Window) -> Iterator[Signal]:
    """The ways out of one lane share its stop line, the leftmost turn on the left."""
    lights = [scenario.lights_at(frame) for frame in range(frames)]
    lit = set().union(*lights)
    by_place: dict[tuple[float, ...], list[Lane]] = defaultdict(list)
    for lane in scenario.roadmap.lane_list:
        if lane.id in lit and window.shows(lane.polygon):
            by_place[tuple(lane.centreline[0].round())].append(lane)
    for lanes in by_place.values():
        lanes.sort(key=lambda lane: -lane.turn_rad)
        left, right = stop_line(lanes[0])
        shares = pairwise(window.line(np.linspace(left, right, len(lanes) + 1)))
        for lane, share in zip(lanes, shares, strict=True):
            yield Signal(list(share), [now.get(lane.id, Light.UNKNOWN) for now in lights])


def _poses(boxes: Floats, window: Window) -> list[Pose]:
    headings = boxes[:, HEADING].round(3).tolist()
    centres = window.line(boxes[:, :HEADING])
    return [(*centre, heading) for centre, heading in zip(centres, headings, strict=True)]


def _size(boxes: Floats) -> tuple[float, float]:
    length, width = np.median(boxes[:, LENGTH:], axis=0).round(2).tolist()
    return length, width
