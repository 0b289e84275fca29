"""What an agent is asked: an image and three priors, any of which can be taken away."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from PIL.Image import Image

from drive_stack.probes.answer import format_numbers, format_rows
from drive_stack.probes.moment import HISTORY_S, Moment
from drive_stack.probes.settings import PRIORS, Part

Point = tuple[float, float]
State = tuple[float, float, float, float]  # x, y, vx, vy

DECIMALS = 2
_FRAME = "You drive this car. It is at 0 0, x is ahead and y is left, in m and m/s."
_THINK = (
    "First reason inside <think></think>, and end with "
    '"Decision:", a change of speed, and left, straight or right.'
)
_ANSWER = 'Plan inside <answer></answer>: a line "t x y vx vy" for t = 0.2, 0.4, ... 3.0 s.'


@dataclass(frozen=True)
class Priors:
    """In the ego's frame. One that is withheld is None."""

    ego: Point | None = None  # The velocity.
    history: tuple[State, ...] | None = None  # At each of `HISTORY_S`.
    navigation: Point | None = None  # A place on the route ahead.

    @property
    def speed(self) -> float:
        return math.hypot(*self.ego or (0.0, 0.0))


@dataclass(frozen=True, eq=False)
class View:
    """What the car sees. The image is made only if someone looks at it."""

    caption: str
    make_image: Callable[[], Image]
    moment: Moment | None = None  # The same scene as map and tracks. A photograph has none.

    @cached_property
    def image(self) -> Image:
        return self.make_image()


@dataclass(frozen=True, eq=False)
class Query:
    view: View | None
    priors: Priors
    reasoning: bool = True  # Whether the agent is asked to think first.
    question: str = ""  # Asked in place of a plan.
    most_tokens: int | None = None  # Of an answer, where a short one will do.

    @property
    def prompt(self) -> str:
        """The text that follows the image."""
        if self.question:
            return self.question
        caption = [self.view.caption] if self.view else []
        thinking = [_THINK] if self.reasoning else []
        return "\n".join([*caption, _FRAME, *self.sections.values(), *thinking, _ANSWER])

    @property
    def sections(self) -> dict[Part, str]:
        """The priors, as they stand in the prompt."""
        priors, sections = self.priors, {}
        if priors.ego:
            sections[Part.EGO] = f"Velocity (vx vy): {format_numbers(priors.ego, DECIMALS)}"
        if priors.history:
            rows = format_rows(HISTORY_S, priors.history, DECIMALS)
            sections[Part.HISTORY] = f"History (t x y vx vy):\n{rows}"
        if priors.navigation:
            place = format_numbers(priors.navigation, DECIMALS)
            sections[Part.NAVIGATION] = f"Route leads to (x y): {place}"
        return sections

    @property
    def parts(self) -> set[Part]:
        others = {Part.VISION: self.view, Part.REASONING: self.reasoning}
        return {*self.sections, *(part for part, given in others.items() if given)}

    def without(self, parts: Iterable[Part]) -> Query:
        gone = set(parts)
        withheld: dict[str, Any] = {part.value: None for part in PRIORS if part in gone}
        return replace(
            self,
            view=None if Part.VISION in gone else self.view,
            priors=replace(self.priors, **withheld),
            reasoning=self.reasoning and Part.REASONING not in gone,
        )
