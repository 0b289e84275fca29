"""The settings of an imitation run. Light enough for `--help`."""

from __future__ import annotations

from dataclasses import dataclass

from drive_stack.training.recipe import Schedule

HEADS = 4  # Of attention. A width is a multiple of it.


@dataclass(frozen=True)
class ImitationRecipe(Schedule):
    learning_rate: float = 3e-3
    batch_size: int = 64
    steps: int = 1500
    width: int = 64
    scenes: int = 320
    paths: tuple[str, ...] = ()  # With none, the scenes are generated.
    maps: str | None = None
