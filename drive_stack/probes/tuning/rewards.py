"""The paper's three rewards. It gives their inputs and weights; the curves are ours."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from drive_stack.probes.answer import ANSWER, THINK, Unparsable, parse_answer
from drive_stack.probes.moment import VX
from planners.boxes import Floats

HALVING_M, HALVING_MPS = 1.0, 1.0  # The mean errors at which a reward is a half.

_THOUGHT_THEN_PLAN = re.compile(rf"{THINK.pattern}\s*{ANSWER.pattern}", re.DOTALL)


class Rewards(NamedTuple):
    """Each from 0 to 1."""

    location: float
    velocity: float
    format: float


AFTER_TUNING, FROM_BASE = Rewards(0.45, 0.45, 0.1), Rewards(1 / 3, 1 / 3, 1 / 3)


def rewards_of(text: str, expert: Floats, *, reasoning: bool = True) -> Rewards:
    """The format is the tags alone, so a model can earn it before it writes a whole plan."""
    formed = float(bool((_THOUGHT_THEN_PLAN if reasoning else ANSWER).fullmatch(text.strip())))
    try:
        error = parse_answer(text).plan - expert
    except Unparsable:
        return Rewards(0.0, 0.0, formed)
    off_m, off_mps = (float(np.hypot(*part.T).mean()) for part in np.hsplit(error, [VX]))
    return Rewards(1 / (1 + off_m / HALVING_M), 1 / (1 + off_mps / HALVING_MPS), formed)
