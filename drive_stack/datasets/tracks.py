"""Turns tracks as files hold them into `Tracks`: at 10 Hz, finite, and zero where absent."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from drive_stack.world.scenario import FRAME_S, Tracks
from drive_stack.world.scene import BOX, COLUMNS, HEADING, VX, Kind
from planners.boxes import Bools, Floats, wrap

MOST_STEPS = 100_000
MOST_STATES = 10_000_000
STEPS_S = (0.01, 1.0)
WILDEST = 1e9  # A number this large, in any SI unit, is taken for a missing one.
CLOCK_DRIFT = 0.02  # A clock this close to 10 Hz is taken as it is.


def unseen(steps: int, tracks: int) -> Floats:
    """States for a reader to fill in. What stays NaN was not recorded."""
    if steps > MOST_STEPS or steps * tracks > MOST_STATES:
        raise ValueError(f"{tracks} tracks over {steps} steps are too many to hold")
    return np.full((steps, tracks, COLUMNS), np.nan)


def frame_steps(steps: int, step_s: float) -> Floats:
    """Where each 10 Hz frame falls among a file's own steps."""
    if not STEPS_S[0] <= round(step_s, 3) <= STEPS_S[1]:
        raise ValueError(f"its time step is {step_s:g} s, not {STEPS_S[0]} to {STEPS_S[1]} s")
    stride = 1.0 if abs(step_s / FRAME_S - 1) < CLOCK_DRIFT else FRAME_S / step_s
    return np.round(np.arange(int((steps - 1) / stride + 1e-6) + 1) * stride, 6)


def assemble(
    names: Sequence[str], kinds: Sequence[Kind], states: Floats, step_s: float = FRAME_S
) -> Tracks:
    """A track is present where its box is known. Missing velocities come from its positions."""
    steps = frame_steps(len(states), step_s)
    states = np.where(np.abs(states) < WILDEST, states, np.nan)
    earlier = states[np.floor(steps).astype(int)]
    change = states[np.ceil(steps).astype(int)] - earlier
    change[..., HEADING] = wrap(change[..., HEADING])
    frames = earlier + change * (steps % 1)[:, None, None]

    present = np.isfinite(frames[..., BOX]).all(axis=-1)
    frames[~present] = 0.0
    velocity = frames[..., VX:]
    np.copyto(velocity, _velocities(frames[..., :HEADING], present), where=~np.isfinite(velocity))
    kind_codes = np.array(kinds, dtype=np.int64)
    velocity[:, kind_codes >= Kind.CONE] = 0.0
    return Tracks(tuple(names), kind_codes, frames, present)


def _velocities(positions: Floats, present: Bools) -> Floats:
    """Central differences, one-sided at a track's ends, and zero for a lone sighting."""
    joined = (present[1:] & present[:-1])[..., None]
    ends = ((1, 1), (0, 0), (0, 0))
    moves = np.pad(np.diff(positions, axis=0) * joined, ends)
    counts = np.pad(joined.astype(int), ends)
    return np.asarray((moves[1:] + moves[:-1]) / np.maximum(counts[1:] + counts[:-1], 1) / FRAME_S)
