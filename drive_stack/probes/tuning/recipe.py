"""The settings of a tuning run. Light enough for `--help`."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from drive_stack.probes.settings import Part
from drive_stack.training.recipe import Practice, Recipe


class Method(StrEnum):
    LORA = "lora"
    PROMPTS = "prompts"
    EXPERTS = "experts"
    BOTH = "prompts+experts"


@dataclass(frozen=True)
class VisionRecipe(Recipe):
    base: str = "HuggingFaceTB/SmolVLM-256M-Instruct"
    rank: int = 16
    learning_rate: float = 1e-3
    batch_size: int = 1
    noise: float = 0.0
    method: Method = Method.LORA
    without: tuple[Part, ...] = ()


PRACTICE = Practice(
    steps=0, prompts=1, group=4, learning_rate=2e-5, temperature=0.7, examine_every=5, exam_size=8
)
