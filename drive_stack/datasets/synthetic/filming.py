"""Turns motion along the lanes into boxes on the map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from drive_stack.datasets.synthetic.fleet import EGO, Mover
from drive_stack.datasets.synthetic.flow import Motion
from drive_stack.datasets.synthetic.network import Network
from drive_stack.world.scene import BOX, COLUMNS, HEADING, LENGTH, VX, VY, WIDTH, X, Y
from planners.boxes import Bools, Floats, overlap, wrap

WEAVE_RAD_PER_M = 0.05
NEAR_M, NEAR_FRAMES = 45.0, 5  # Only boxes this near are checked over the next frames.


def film(network: Network, movers: Sequence[Mover], motion: Motion) -> tuple[Floats, Bools]:
    """Every mover's state by frame, and whether it is on the map."""
    weave_m = np.array([mover.driver.weave_m for mover in movers])
    weave_m[EGO] = 0.0
    phase = motion.odometer * WEAVE_RAD_PER_M + [mover.driver.drift_phase for mover in movers]
    aside_m = weave_m * np.sin(phase)
    slope = motion.slope * network.main.lane_step_m + weave_m * WEAVE_RAD_PER_M * np.cos(phase)

    states = np.empty((*motion.s.shape, COLUMNS))
    poses, present = states[..., :LENGTH], np.empty(motion.s.shape, dtype=bool)
    for way in network.ways:
        on = motion.way == way.id
        s = motion.s[on]
        poses[on] = way.curve.place(s, way.offset(motion.lane[on]) + aside_m[on])
        present[on] = (s >= 0) & (s <= way.curve.length)
    for car, mover in enumerate(movers):
        if turning := mover.turning:
            way, into_m = mover.way, motion.s[:, car] - turning.source.entry_m
            on = (motion.way[:, car] == way.id) & (into_m > 0)
            d = (motion.lane[on, car] - turning.lane) * way.lane_step_m + aside_m[on, car]
            poses[on, car] = turning.curve.place(into_m[on], d)

    heading = states[..., HEADING] = wrap(states[..., HEADING] + np.arctan(slope))
    speed = motion.speed * np.sqrt(1 + slope**2)
    states[..., LENGTH] = [mover.length_m for mover in movers]
    states[..., WIDTH] = [mover.width_m for mover in movers]
    states[..., VX], states[..., VY] = speed * np.cos(heading), speed * np.sin(heading)
    return states, present


def touching(states: Floats, others: Floats) -> Bools:
    """Which of the tracks in `states` ever touch one of those in `others`."""
    sampled, found = states[::NEAR_FRAMES], np.zeros(states.shape[1], dtype=bool)
    for other in others.swapaxes(0, 1):
        away = sampled[..., :HEADING] - other[::NEAR_FRAMES, None, :HEADING]
        start, track = np.nonzero(np.hypot(away[..., X], away[..., Y]) < NEAR_M)
        frames = np.minimum(start[:, None] * NEAR_FRAMES + np.arange(NEAR_FRAMES), len(states) - 1)
        hits = overlap(states[frames, track[:, None], BOX], other[frames, BOX])
        found[track[hits.any(axis=1)]] = True
    return found
