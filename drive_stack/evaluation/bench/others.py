"""Recorded traffic along one road, searchable by lane, time and station."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.bench.road import LANES, Road
from drive_stack.world.scenario import Tracks
from drive_stack.world.scene import HEADING, LENGTH, VX, VY, WIDTH
from planners.boxes import Floats, Ints
from planners.vehicle import PACIFICA

SPAN_M = 1e5  # Longer than any road, so that one sorted key orders lane, tick and station.
NOBODY = -1


class Seat(NamedTuple):
    """Whose place the ego takes, and when and where it entered its lane."""

    track: Ints
    tick: Ints
    s: Floats


class Neighbour(NamedTuple):
    """With nobody there, the gap is longer than the road and the rest means nothing."""

    track: Ints
    gap_m: Floats
    speed: Floats


class Others:
    """Something is in a lane if its centre is, and it is in the way of a car in the middle."""

    def __init__(self, road: Road, tracks: Tracks) -> None:
        """The tracks' frames are the ticks."""
        self.kinds, self._ticks = tracks.kinds, tracks.frames
        tick, track = np.nonzero(tracks.present)
        states = tracks.states[tick, track]
        s, d = road.path.project(states[:, :HEADING])
        heading, station = road.path.place(s)[2], road.index(s)
        turn = states[:, HEADING] - heading
        cos, sin = np.abs(np.cos(turn)), np.abs(np.sin(turn))
        half_length = (states[:, LENGTH] * cos + states[:, WIDTH] * sin) / 2
        reach = (states[:, LENGTH] * sin + states[:, WIDTH] * cos + PACIFICA.width_m) / 2
        speed = states[:, VX] * np.cos(heading) + states[:, VY] * np.sin(heading)
        within = np.minimum(road.half_width_m[:, station], reach)
        lane, row = np.nonzero(np.abs(d - road.centre_m[:, station]) < within)

        # The last column stands for nobody, and NaN for someone who is absent.
        self.front_m = np.full((tracks.frames, len(tracks.kinds) + 1), np.nan)
        self.front_m[tick, track] = s + half_length
        self._front_in_lane_m = np.full((LANES, *self.front_m.shape), np.nan)
        self._front_in_lane_m[lane, tick[row], track[row]] = (s + half_length)[row]

        keys = self._key(lane, tick[row], s[row])
        order = keys.argsort()
        self._keys = np.concatenate([[-np.inf], keys[order], [np.inf]])
        self._track = np.pad(track[row[order]], 1, constant_values=NOBODY)
        self._speed = np.pad(speed[row[order]], 1)
        self._touching_m = np.pad(half_length[row[order]], 1) + PACIFICA.length_m / 2

    def ahead(self, lane: Ints, tick: Ints, s: Floats, seat: Seat) -> Neighbour:
        """Recorded followers drive through an ego that slows, where real ones would brake.

        So whoever was behind the ego when it entered the lane is never its lead.
        """
        key = self._key(lane, tick, s)
        i = self._keys.searchsorted(key)
        unsure = np.arange(len(key))
        while len(unsure):
            track, entered = self._track[i[unsure]], seat.tick[unsure]
            followed = self._front_in_lane_m[lane[unsure], entered, track] < seat.s[unsure]
            unsure = unsure[followed | (track == seat.track[unsure])]
            i[unsure] += 1
        return Neighbour(self._track[i], self._keys[i] - key - self._touching_m[i], self._speed[i])

    def around(self, lane: Ints, tick: Ints, s: Floats, ego: Ints) -> tuple[Neighbour, Neighbour]:
        """The nearest ahead and behind, in a lane that the ego has not entered yet."""
        key = self._key(lane, tick, s)
        i = self._keys.searchsorted(key)
        front, rear = (
            Neighbour(
                self._track[j], np.abs(self._keys[j] - key) - self._touching_m[j], self._speed[j]
            )
            for j in (i + (self._track[i] == ego), i - 1 - (self._track[i - 1] == ego))
        )
        return front, rear

    def _key(self, lane: Ints, tick: Ints, s: Floats) -> Floats:
        return np.asarray((lane * self._ticks + tick) * SPAN_M + s)
