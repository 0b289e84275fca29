"""Drives drawn by hand, on roads from the scenario format."""

from dataclasses import replace

import numpy as np

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.evaluation.lanes import carry_on
from drive_stack.evaluation.scores.motion import Motion, axle_poses, frame_times
from drive_stack.world.path import Path
from drive_stack.world.scenario import FRAME_S, Drive
from drive_stack.world.scene import VX, X
from planners.vehicle import PACIFICA, VehicleState

LANE_M = 3.6
CAR_M = 4.6


def scene(*actors, ego=None, **road):
    """By default a straight road along x with three lanes, and the ego in the middle at 10 m/s."""
    return from_mapping(
        {
            "format": 1,
            "duration": 15,
            "road": {"lanes": 3, "speed_limit": 20} | road,
            "ego": {"lane": 2, "speed": 10} | (ego or {}),
            "actors": list(actors),
        },
        "test",
    )


def car(gap, speed=10, **fields):
    """A car whose bumper is this far from the ego's: ahead, or behind if negative."""
    ahead = gap + np.sign(gap) * (CAR_M + PACIFICA.length_m) / 2
    return {"ahead": float(ahead), "speed": speed, **fields}


def drive(scenario, speeds=(), moves=(), seconds=15.0):
    """Follows the ego's lane along its route.

    `speeds` are (time, speed) corners of the speed profile, and each of `moves` is
    (start, end, metres to the left).
    """
    time_s = frame_times(round(seconds / FRAME_S) + 1)
    speed = np.interp(time_s, *zip((0.0, scenario.start.speed), *speeds, strict=True))
    x, y = PACIFICA.centre(scenario.start)
    match = scenario.roadmap.match(np.array([[x, y]]), np.array([scenario.start.heading]))
    lanes = [scenario.roadmap.lane_list[match.lane[0]]]
    for _ in range(3):
        lanes += carry_on(scenario, lanes[-1], ahead=True)
    path = Path(np.vstack([lane.centreline for lane in lanes]))

    s = match.s[0] + np.concatenate([[0.0], np.cumsum(speed[:-1]) * FRAME_S])
    d, sideways = np.full(len(s), match.d[0]), np.zeros(len(s))
    for start, end, left_m in moves:
        phase = np.pi * np.clip((time_s - start) / (end - start), 0, 1)
        d += left_m * (1 - np.cos(phase)) / 2
        sideways += left_m * np.pi / (end - start) * np.sin(phase) / 2
    x, y, heading = path.place(s, d)
    heading += np.arctan(sideways / np.maximum(np.abs(speed), 0.1))
    motion = Motion.of_poses(time_s, axle_poses(np.column_stack([x, y, heading])), speed)
    return Drive(time_s, motion.states(), scenario.tracks)


def centres(driven):
    """A drive as a recorded driver's poses."""
    states = [VehicleState(*row) for row in driven.ego.tolist()]
    return np.array([(*PACIFICA.centre(state), state.heading) for state in states])


def braking(tracks, at_s, rate, track=0):
    """The same tracks, but for one that drives along x and brakes for a second."""
    lost = rate * np.clip(frame_times(tracks.frames) - at_s, 0, 1)
    states = tracks.states.copy()
    states[:, track, VX] -= lost
    states[:, track, X] -= np.cumsum(lost) * FRAME_S
    return replace(tracks, states=states)
