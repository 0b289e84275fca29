"""What the model is shown for each of its two tasks, in training and at run time alike."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from drive_stack.inner.situation import Situation
from drive_stack.outer.scheduler import Brief
from drive_stack.world.plan import Do, Step
from drive_stack.world.side import Side
from schedulingdsl import Flag

TUNED = "drive-stack-1"  # A GGUF file's general.finetune, if it was trained on these prompts.
PLAN_OPENING = "Passenger:"
SCRIPT_OPENING = "Step:"
SIGHT_M = 99  # Every digit is a token, and a car farther off decides nothing.

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_FLAG_WORDS = {Flag.IN_JUNCTION: "junction", Flag.JUNCTION_AHEAD: "approach"}


class Example(NamedTuple):
    prompt: str
    completion: str


def clean(text: str) -> str:
    """One line in lower case, so that how the words were typed changes nothing."""
    words = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES).lower().split()
    return " ".join("".join(filter(str.isprintable, " ".join(words))).split())


def plan_prompt(text: str) -> str:
    return f"{PLAN_OPENING} {clean(text)}\nPlan:"


def plan_example(text: str, label: str) -> Example:
    # After a space, "faster" and most other steps are the single tokens that the base model knows.
    return Example(plan_prompt(text), f" {label}")


def script_prompt(brief: Brief) -> str:
    """The step and its side, speed/limit, then a line for each lane that matters.

    A car is `>` ahead or `<` behind, its gap in metres, and its speed less the ego's in m/s.
    """
    situation = brief.situation
    heading = [
        SCRIPT_OPENING,
        _step(brief.step),
        *([f"going {brief.side}"] if brief.side else []),
        *(word for flag, word in _FLAG_WORDS.items() if situation.holds(flag)),
        f"{situation.speed:.0f}/{situation.speed_limit:.0f}",
    ]
    lanes = [f"own{_cars(situation, 0)}"] + [
        f"{side}{_cars(situation, side.sign) if situation.has_lane(side) else ' none'}"
        for side in _sides(brief)
    ]
    return "\n".join([" ".join(heading), *lanes, "Script:\n"])


def script_example(brief: Brief, script: str) -> Example:
    return Example(script_prompt(brief), script)


def _step(step: Step) -> str:
    name = step.do.replace("_", " ")
    if step.to is not None:
        return f"{name} {step.to:.0f}"
    return name if step.by is None else f"{name} {step.by:+.0f}"


def _sides(brief: Brief) -> tuple[Side, ...]:
    if brief.side:
        return (brief.side,)
    kerb = brief.situation.kerb  # The fast side comes first, which tells the side of driving.
    return (kerb.other, kerb) if brief.step.do in (Do.CHANGE_LANE, Do.OVERTAKE) else ()


def _cars(situation: Situation, lane: int) -> str:
    """Front to back. In the ego's own lane, only the nearest car each way can matter."""
    cars = [car for car in situation.cars if car.lane == lane and car.gap_m <= SIGHT_M]
    count = 2 if lane else 1
    ahead = [car for car in cars if car.ahead_m > 0][:count]
    behind = [car for car in cars if car.ahead_m <= 0][:count]
    return "".join(
        f"{'>' if car.ahead_m > 0 else '<'}{car.gap_m:.0f}{round(car.speed - situation.speed):+d}"
        for car in [*reversed(ahead), *behind]
    )
