"""Recorded traffic that brakes for what is in front of it.

Each driver has a clock of its own into its recording. Braking slows that clock, so a driver keeps
its recorded path, and one that nothing disturbs reproduces its recording exactly.
"""

from __future__ import annotations

import zlib

import numpy as np

from drive_stack.sim.continuation import continued
from drive_stack.world.scenario import FRAME_S, Scenario
from drive_stack.world.scene import COLUMNS, HEADING, LENGTH, VX, VY, WIDTH, Kind, X, Y
from planners.boxes import Bools, Floats, Ints, wrap

# The intelligent driver model, with nuPlan's rates but none of its cap at 2 m/s2 of braking.
ACCEL_MPS2, COMFORTABLE_MPS2, HARDEST_MPS2 = 1.0, 2.0, 7.0
STANDOFF_M = 1.5
HEADWAYS_S = (0.8, 1.2)
HALF_LANE_M = 1.8
LOOKAHEAD_M = np.arange(0.0, 81.0, 2.5)


class ReactiveTraffic:
    def __init__(self, scenario: Scenario, frames: int) -> None:
        self._recorded_frames = scenario.tracks.frames
        tracks = self._tracks = continued(scenario, frames + 1)
        self._columns = np.arange(len(tracks.names))
        self._drives = np.isin(tracks.kinds, (Kind.VEHICLE, Kind.BICYCLE))
        seeds = np.array([zlib.crc32(name.encode()) for name in tracks.names], dtype=np.int64)
        self._inattentive = seeds % 3 == 0
        self._headway_s = np.interp(seeds // 3 % 1000, (0, 999), HEADWAYS_S)
        self._pace = np.hypot(tracks.states[..., VX], tracks.states[..., VY])
        self._expert = _expert_states(scenario, tracks.frames)
        self._paths: dict[int, tuple[Floats, Floats]] = {}
        self._frame = 0
        self._clock = np.zeros(len(tracks.names))
        self._speed = self._pace[0].copy()
        self.states, self.present = tracks.states[0], tracks.present[0]

    def advance(self, ego: Floats) -> None:
        """Moves everyone one frame on. `ego` is its state as an agent's row."""
        was = self._clock.astype(np.int64)
        pace, paced = self._pace[was + 1, self._columns], self._pace[was, self._columns]
        accel = ACCEL_MPS2 * (1 - self._crowding(ego, was) ** 2)
        gain = np.where(accel >= 0, np.maximum(pace - paced, 0.0), 0.0)
        speed = np.clip(self._speed + gain + np.maximum(accel, -HARDEST_MPS2) * FRAME_S, 0.0, pace)
        free = ~self.present | (pace < 0.1) | (speed > pace - 1e-6)
        rate = np.where(free, 1.0, speed / np.maximum(pace, 0.1))
        self._speed = rate * pace
        self._clock += rate
        self._frame += 1
        self._place(rate)

    def _place(self, rate: Floats) -> None:
        tracks, frame = self._tracks, self._clock.astype(np.int64)
        onward = np.minimum(frame + 1, tracks.frames - 1)
        states = tracks.states[frame, self._columns]
        step = tracks.states[onward, self._columns, :LENGTH] - states[:, :LENGTH]
        step[:, HEADING] = wrap(step[:, HEADING])
        self.present = tracks.present[frame, self._columns]
        share = (self._clock - frame) * (self.present & tracks.present[onward, self._columns])
        states[:, :LENGTH] += share[:, None] * step
        slowed = np.flatnonzero(rate < 1)
        pace = np.maximum(self._pace[frame[slowed], slowed], 0.1)
        states[slowed, VX:] *= (self._speed[slowed] / pace)[:, None]
        self.states = states

    def _crowding(self, ego: Floats, frame: Ints) -> Floats:
        """For each driver, the gap that it wants over the gap that it has."""
        crowding = np.zeros(len(self._columns))
        everyone = np.vstack([self.states, ego])
        follower, leader = self._pairs(everyone, frame)
        if not len(follower):
            return crowding
        own, other, speed = everyone[follower], everyone[leader], self._speed[follower]
        is_ego = leader == len(self._columns)
        ahead, aside, heading = self._along_path(follower, frame, other)
        turn = other[:, HEADING] - heading
        cos, sin = np.abs(np.cos(turn)), np.abs(np.sin(turn))
        reach = (own[:, WIDTH] + other[:, WIDTH] * cos + other[:, LENGTH] * sin) / 2
        reach = np.where(is_ego & self._inattentive[follower], HALF_LANE_M, reach + 0.2 * is_ego)
        lengths = (own[:, LENGTH] + other[:, LENGTH] * cos + other[:, WIDTH] * sin) / 2
        closing = speed - np.maximum(_forward(other[:, VX:], heading), 0.0)

        # What a driver put up with from the same leader in the recording, it puts up with again.
        then = np.minimum(frame[follower], self._recorded_frames - 1)
        own_then = self._tracks.states[then, follower]
        other_then = self._tracks.states[then, np.where(is_ego, 0, leader)]
        other_then[is_ego] = self._expert[then[is_ego]]
        apart = other_then[:, :HEADING] - own_then[:, :HEADING]
        ahead_then = _forward(apart, own_then[:, HEADING])
        aside_then = np.abs(_forward(apart, own_then[:, HEADING] + np.pi / 2))
        followed = (ahead_then > lengths) & (aside_then < reach)
        closed = _forward(own_then[:, VX:] - other_then[:, VX:], own_then[:, HEADING])
        wanted = STANDOFF_M + self._headway_s[follower] * speed
        wanted = np.where(followed, np.minimum(wanted, ahead_then - lengths), wanted)
        recorded = frame[follower] < self._recorded_frames
        closing -= np.where(
            followed & recorded, np.clip(closed, 0.0, np.maximum(closing, 0.0)), 0.0
        )
        wanted += speed * closing / (2 * np.sqrt(ACCEL_MPS2 * COMFORTABLE_MPS2))

        ratio = np.maximum(wanted, 0.5) / np.maximum(ahead - lengths, 0.1)
        np.maximum.at(crowding, follower, ratio * ((aside < reach) & (ahead > lengths / 2)))
        return crowding

    def _pairs(self, everyone: Floats, frame: Ints) -> tuple[Ints, ...]:
        """Drivers and what may be in front of them, unless both are still true to the recording."""
        astray = np.append((frame < self._frame) | (self._frame >= self._recorded_frames), True)
        moving = self._pace[frame + 1, self._columns] >= 0.1
        followers = np.flatnonzero(self._drives & self.present & moving)
        leaders = np.flatnonzero(np.append(self.present & self._drives, True))
        own = everyone[followers, None]
        apart = everyone[leaders, :HEADING] - own[..., :HEADING]
        ahead = _forward(apart, own[..., HEADING])
        aside = np.abs(_forward(apart, own[..., HEADING] + np.pi / 2))
        speed = self._speed[followers, None]
        near = (ahead > 0) & (ahead < 15 + 3 * speed) & (aside < 4 + 0.5 * ahead)
        i, j = np.nonzero(near & (astray[followers, None] | astray[leaders]))
        return followers[i], leaders[j]

    def _along_path(self, followers: Ints, frame: Ints, others: Floats) -> tuple[Floats, ...]:
        """How far ahead and aside each is on its follower's path, and the path's heading there."""
        drivers, which = np.unique(followers, return_inverse=True)
        poses = np.array([self._path_ahead(i, frame[i]) for i in drivers.tolist()])[which]
        apart = others[:, None, :HEADING] - poses[..., :HEADING]
        nearest = np.arange(len(others)), np.einsum("ijk,ijk->ij", apart, apart).argmin(axis=1)
        pose, apart = poses[nearest], apart[nearest]
        heading = pose[:, HEADING]
        behind = _forward(self.states[followers, :HEADING] - poses[:, 0, :HEADING], poses[:, 0, 2])
        ahead = LOOKAHEAD_M[nearest[1]] + _forward(apart, heading) - behind
        return ahead, np.abs(_forward(apart, heading + np.pi / 2)), heading

    def _path_ahead(self, column: int, frame: int) -> Floats:
        if column not in self._paths:
            self._paths[column] = _path(
                self._tracks.states[:, column], self._tracks.present[:, column]
            )
        travelled, poses = self._paths[column]
        first = int(travelled[frame] / LOOKAHEAD_M[1])
        return poses[first : first + len(LOOKAHEAD_M)]


def _forward(vectors: Floats, heading: Floats) -> Floats:
    return np.asarray(vectors[..., 0] * np.cos(heading) + vectors[..., 1] * np.sin(heading))


def _path(states: Floats, present: Bools) -> tuple[Floats, Floats]:
    """The distance travelled by each frame, and poses at even distances that go on past the end."""
    poses = states[present, :LENGTH]
    poses[:, HEADING] = np.unwrap(poses[:, HEADING])
    # Measured along the heading, the jitter of a standing car adds up to nothing.
    steps = _forward(np.diff(poses[:, :HEADING], axis=0), poses[1:, HEADING])
    along = np.maximum.accumulate(np.append(0.0, steps.cumsum()))
    even = np.arange(0.0, along[-1] + LOOKAHEAD_M[-1] + 2 * LOOKAHEAD_M[1], LOOKAHEAD_M[1])
    path = np.column_stack([np.interp(even, along, poses[:, axis]) for axis in (X, Y, HEADING)])
    beyond = np.maximum(even - along[-1], 0.0)
    path[:, X] += beyond * np.cos(poses[-1, HEADING])
    path[:, Y] += beyond * np.sin(poses[-1, HEADING])
    return np.interp(np.arange(len(states)), np.flatnonzero(present), along), path


def _expert_states(scenario: Scenario, frames: int) -> Floats:
    """The recorded driver of the ego's car as an agent's rows; far away where there was none."""
    states = np.zeros((frames, COLUMNS))
    states[:, X] = 1e12
    if scenario.expert is not None and len(expert := scenario.expert[:frames]) > 1:
        states[: len(expert), :LENGTH] = expert
        states[: len(expert), VX:] = np.gradient(expert[:, :HEADING], FRAME_S, axis=0)
    return states
