"""What an agent writes: its reasoning in `<think>`, then its plan in `<answer>`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from drive_stack.probes.moment import PLAN_S, STEP_S, VX
from planners.boxes import Floats

THINK = re.compile(r"<think>(.*?)</think>", re.DOTALL)
ANSWER = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.DOTALL)
FARTHEST = 1e4  # Metres or m/s. A larger number is a model's stutter, and would swamp every mean.

_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")


class Answer(NamedTuple):
    reasoning: str  # Empty if there is none.
    plan: Floats  # x, y, vx, vy for each of `PLAN_S`.


class Unparsable(ValueError):
    """The text holds no whole plan. The message is a short cause, fit to be counted by."""


def format_answer(plan: Floats, reasoning: str = "", decimals: int = 2) -> str:
    """`plan` has a row of x, y and perhaps vx, vy for each of `PLAN_S`."""
    thought = f"<think>{reasoning}</think>\n" if reasoning else ""
    return f"{thought}<answer>\n{format_rows(PLAN_S, plan, decimals)}\n</answer>"


def format_rows(times_s: Floats, rows: Iterable[Iterable[float]], decimals: int) -> str:
    lines = zip(times_s, rows, strict=True)
    return "\n".join(f"{time_s:.1f} {format_numbers(row, decimals)}" for time_s, row in lines)


def format_numbers(values: Iterable[float], decimals: int) -> str:
    return " ".join(f"{value:z.{decimals}f}" for value in values)


def parse_answer(text: str) -> Answer:
    """Takes any words around a line's numbers. Velocities that are left out follow from places."""
    if not (blocks := ANSWER.findall(text)):
        raise Unparsable("no <answer></answer>")
    lines = blocks[-1].replace("\N{MINUS SIGN}", "-").splitlines()
    rows = [[float(number) for number in _NUMBER.findall(line)] for line in lines]
    timed = {round(row[0], 2): row[1:] for row in rows if len(row) > VX}
    if not timed.keys() >= set(PLAN_S):
        raise Unparsable("a time is missing")
    points = [timed[time_s] for time_s in PLAN_S]
    if not all(math.fabs(value) < FARTHEST for point in points for value in point):
        raise Unparsable("a number is out of range")
    if all(len(point) >= 2 * VX for point in points):
        plan = np.array([point[: 2 * VX] for point in points])
    elif all(len(point) == VX for point in points):
        plan = np.hstack([points, np.diff(points, axis=0, prepend=0.0) / STEP_S])
    else:
        raise Unparsable("a line is incomplete")
    return Answer(reasoning_in(text), plan)


def reasoning_in(text: str) -> str:
    thought = THINK.search(text)
    return thought[1].strip() if thought else ""
