"""The colours that a junction's lights show, frame by frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from drive_stack.datasets.synthetic.spec import Junction
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import Light
from planners.boxes import Bools, Ints

AMBER_S = 3.0
ALL_RED_S = 1.0


def colours(junction: Junction, frames: int) -> Ints:
    """Rows for the ego's road and for the cross street."""
    all_red, warning = round(ALL_RED_S / FRAME_S), round((ALL_RED_S + AMBER_S) / FRAME_S)
    own = np.full(frames + warning, Light.GREEN)
    for phase in sorted(junction.lights, key=lambda phase: phase.at):
        own[round(phase.at / FRAME_S) :] = Light[phase.colour.name]

    def red_until(ahead: int) -> Bools:
        red = np.pad(own == Light.RED, (all_red, 0), mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(red, all_red + ahead + 1)
        return np.asarray(windows[:frames].all(axis=1))

    cross = np.full(frames, Light.RED)
    cross[red_until(all_red)] = Light.AMBER
    cross[red_until(warning)] = Light.GREEN
    cross[own[:frames] == Light.UNKNOWN] = Light.UNKNOWN
    return np.stack([own[:frames], cross])


def by_frame(heads: Sequence[tuple[list[str], Ints]]) -> tuple[Mapping[str, Light], ...]:
    """`Scenario.lights`, from the lanes that each signal guards and the colours that it shows."""
    frames = list(zip(*(shown.tolist() for _, shown in heads), strict=True)) or [()]
    states = {
        state: {
            lane: Light(colour)
            for (lanes, _), colour in zip(heads, state, strict=True)
            for lane in lanes
        }
        for state in set(frames)
    }
    return tuple(states[state] for state in frames)
