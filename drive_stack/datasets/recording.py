"""Recorded traffic, from which any vehicle at any time makes a scenario."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from drive_stack.datasets.routes import Leg, RouteFinder
from drive_stack.errors import InputError
from drive_stack.world.path import arc_length
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import BOX, HEADING, LENGTH, VX, WIDTH, Kind, Light
from planners.boxes import Floats, Ints, overlap
from planners.vehicle import PACIFICA, VehicleState

EPISODE_S = 15.0
CENTRED_M = 0.75
STEER_FRAMES = 10  # Recorded headings are noisy, so steering is read from this many.
STEER_DISTANCE_M = 2.0
REFOUND_S = 5.0


@dataclass(frozen=True, eq=False)
class RecordingCar:
    """The car that carried the sensors, and whatever its log adds to its track."""

    name: str
    axle: Floats | None = None  # By frame: rear-axle x, y, heading; body-frame vx, vy, ax, ay.
    route: tuple[str, ...] = ()
    goal: tuple[float, float, float] | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    """Everyone's tracks, the recording car's among them, at 10 Hz on one map."""

    name: str
    roadmap: RoadMap
    tracks: Tracks
    time_us: Ints  # Each frame's time on the file's own clock.
    lights: tuple[Mapping[str, Light], ...] = ({},)  # By frame; the last one holds from then on.
    car: RecordingCar | None = None
    end_s: float | None = None  # Where the format itself ends a simulation.
    _legs: dict[int, list[Leg]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def vehicles(self) -> tuple[str, ...]:
        """The names that can be the ego."""
        return tuple(self._vehicle_columns)

    def span_s(self, vehicle: str) -> tuple[float, float]:
        """When a vehicle is first and last seen."""
        seen = np.flatnonzero(self.tracks.present[:, self._vehicle_columns[vehicle]]).tolist()
        return round(seen[0] * FRAME_S, 1), round(seen[-1] * FRAME_S, 1)

    def scenario(self, ego: str | None = None, start_s: float = 0.0) -> Scenario:
        """A Pacifica in the place of one recorded vehicle, from the frame nearest to `start_s`."""
        frame = self._frame(start_s)
        if ego is None:
            ego = self.car.name if self.car else self._longest_drive(frame)
        column = self._column(ego, frame)
        car = self.car if self.car and self.car.name == self.tracks.names[column] else None
        if car and car.axle is not None:
            x, y, heading, speed, _, accel, _ = car.axle[frame].tolist()
            start = VehicleState(x, y, heading, speed, accel)
        else:
            start = self._start(column, frame)
        end_s = self.end_s or max(frame * FRAME_S + EPISODE_S, (self.tracks.frames - 1) * FRAME_S)
        return Scenario(
            name=self.name,
            roadmap=self.roadmap,
            start=start,
            tracks=self._others(column, frame),
            duration_s=round(end_s - frame * FRAME_S, 1),
            lights=self.lights[min(frame, len(self.lights) - 1) :],
            route=car.route if car and car.route else self._route(column, frame),
            expert=self._poses(column, frame),
        )

    def _frame(self, start_s: float) -> int:
        last = round(self.end_s / FRAME_S) - 1 if self.end_s else self.tracks.frames - 1
        if not 0 <= start_s / FRAME_S < last + 0.5:
            raise InputError(
                f"{self.name} has nothing at {start_s:g} s; start from 0 to {last * FRAME_S:.1f} s"
            )
        return round(start_s / FRAME_S)

    def _column(self, ego: str, frame: int) -> int:
        column = self._vehicle_columns.get(ego, self._vehicle_columns.get(ego.strip().lower()))
        if column is None:
            some = ", ".join(self.vehicles[:5])
            remedy = f"choose one of its {len(self.vehicles)}, such as {some}"
            raise InputError(f"{self.name} has no vehicle {ego!r}; {remedy}")
        if not self.tracks.present[frame, column]:
            seen = np.flatnonzero(self.tracks.present[:, column])
            nearest = seen[np.argmin(np.abs(seen - frame))]
            raise InputError(
                f"vehicle {ego} is not in {self.name} at {frame * FRAME_S:.1f} s; "
                f"start when it is, such as at {nearest * FRAME_S:.1f} s"
            )
        return column

    def _longest_drive(self, frame: int) -> str:
        """Of the vehicles in the middle of a lane with room for the ego, the one going furthest."""
        agents = self.tracks.at(frame)
        rows = np.flatnonzero(agents.kinds == Kind.VEHICLE)
        if not len(rows):
            raise InputError(
                f"{self.name} has no vehicle to be the ego at {frame * FRAME_S:.1f} s; "
                "choose another start or another recording"
            )
        boxes = agents.states[rows, BOX]
        boxes[:, [LENGTH, WIDTH]] = PACIFICA.length_m, PACIFICA.width_m
        clear = overlap(boxes[:, None], agents.states[None, :, BOX]).sum(axis=1) == 1
        match = self.roadmap.match(boxes[:, :HEADING], boxes[:, HEADING], cars_only=True)
        centred = np.hypot(match.d, match.overshoot) < CENTRED_M
        columns = agents.ids[rows]
        driven = [arc_length(self._poses(column, frame))[-1] for column in columns]
        return self.tracks.names[int(columns[np.lexsort((driven, centred, clear))[-1]])]

    def _poses(self, column: int, frame: int) -> Floats:
        """A track's x, y and heading from a frame to its last, with any gaps bridged."""
        seen = frame + np.flatnonzero(self.tracks.present[frame:, column])
        x, y, heading = self.tracks.states[seen, column, :LENGTH].T
        every = np.arange(seen[0], seen[-1] + 1)
        return np.column_stack([np.interp(every, seen, v) for v in (x, y, np.unwrap(heading))])

    def _start(self, column: int, frame: int) -> VehicleState:
        state = self.tracks.states[frame, column]
        heading = float(state[HEADING])
        forward = np.array([math.cos(heading), math.sin(heading)])
        x, y = (state[:HEADING] - PACIFICA.axle_to_centre_m * forward).tolist()
        around = slice(frame, frame + STEER_FRAMES + 1)
        nearby = self.tracks.states[around, column][self.tracks.present[around, column]]
        turn = math.remainder(nearby[-1, HEADING] - nearby[0, HEADING], math.tau)
        # A tracker's heading can swing while the car goes straight, so the path must bend too.
        first, second = np.diff(nearby[[0, len(nearby) // 2, -1], :HEADING], axis=0) @ (1, 1j)
        bend = 2 * float(np.angle(second * first.conjugate()))
        turn = float(np.clip(turn, min(bend, 0.0), max(bend, 0.0)))
        distance = arc_length(nearby)[-1]
        steer = math.atan2(PACIFICA.wheelbase_m * turn, distance) * (distance > STEER_DISTANCE_M)
        steer = float(np.clip(steer, -PACIFICA.max_steer_rad, PACIFICA.max_steer_rad))
        return VehicleState(x, y, heading, max(float(state[VX:] @ forward), 0.0), steer=steer)

    def _others(self, column: int, frame: int) -> Tracks:
        tracks = self.tracks
        remaining = np.flatnonzero(tracks.present[frame:].any(axis=0))
        kept = np.setdiff1d(remaining, [column, *self._doubles(column)])
        return tracks.take(kept, frame)

    def _doubles(self, column: int) -> list[int]:
        """Later tracks of the same car: a tracker that loses one finds it again under a new id."""
        tracks = self.tracks
        last = tracks.frames - 1 - int(tracks.present[::-1, column].argmax())
        first = tracks.present.argmax(axis=0)
        own, found = tracks.states[last, column], tracks.states[first, np.arange(len(first))]
        cos, sin = math.cos(own[HEADING]), math.sin(own[HEADING])
        dx, dy = (found[:, :HEADING] - own[:HEADING]).T
        lost_s = (first - last) * FRAME_S
        expected = lost_s * (np.hypot(*own[VX:]) + np.hypot(*found[:, VX:].T)) / 2
        same = (lost_s > 0) & (lost_s <= REFOUND_S) & (tracks.kinds == Kind.VEHICLE)
        same &= np.abs(dx * cos + dy * sin - expected) < own[LENGTH]
        same &= np.abs(dy * cos - dx * sin) < own[WIDTH] / 2
        same &= np.cos(found[:, HEADING] - own[HEADING]) > 0.9
        if not same.any():
            return []
        double = int(np.flatnonzero(same)[first[same].argmin()])
        return [double, *self._doubles(double)]

    def _route(self, column: int, frame: int) -> tuple[str, ...]:
        first = int(self.tracks.present[:, column].argmax())
        if column not in self._legs:
            self._legs[column] = self._route_finder.legs(self._poses(column, first))
        return tuple(leg.group for leg in self._legs[column] if first + leg.last_frame >= frame)

    @cached_property
    def _route_finder(self) -> RouteFinder:
        return RouteFinder(self.roadmap)

    @cached_property
    def _vehicle_columns(self) -> dict[str, int]:
        usable = (self.tracks.kinds == Kind.VEHICLE) & self.tracks.present.any(axis=0)
        return {self.tracks.names[i]: i for i in np.flatnonzero(usable).tolist()}
