"""The whole of tuning: examples first, then rewards. Each stage resumes where it stopped."""

from __future__ import annotations

from pathlib import Path
from random import Random

from drive_stack.errors import InputError
from drive_stack.probes.dataset import Lesson, read_lessons
from drive_stack.probes.tuning.planning import Planning
from drive_stack.probes.tuning.recipe import Method, VisionRecipe
from drive_stack.probes.tuning.rewards import AFTER_TUNING, FROM_BASE
from drive_stack.probes.tuning.student import VisionStudent
from drive_stack.training.finetune import Run
from drive_stack.training.recipe import Practice
from drive_stack.training.reinforce import reinforce


def tune(
    data: Path,
    exam_data: Path | None,
    recipe: VisionRecipe,
    epochs: int,
    practice: Practice,
    out: Path,
) -> Path:
    """Returns the folder of the last stage's adapter."""
    lessons, random = read_lessons(data, recipe.without), Random(recipe.seed)
    if practice.steps and recipe.method is not Method.LORA:
        raise InputError("GRPO is for --method lora; leave out one of the two")
    exam = _exam(exam_data, lessons) if practice.steps else []

    examples = [lesson for _ in range(epochs) for lesson in random.sample(lessons, len(lessons))]
    adapter = Run(VisionStudent(recipe), examples, out / "sft").train()
    if not practice.steps:
        return adapter
    drawn = random.choices(lessons, k=practice.steps * practice.prompts)
    course = Planning(drawn, exam[: practice.exam_size], AFTER_TUNING if epochs else FROM_BASE)
    return reinforce(VisionStudent(recipe, adapter), course, practice, out / "grpo")


def _exam(data: Path | None, taught: list[Lesson]) -> list[Lesson]:
    if not data:
        raise InputError("GRPO needs --exam, an export of other scenes, to choose its checkpoint")
    exam = read_lessons(data, taught[0].without)
    if shared := {each.row.source for each in exam} & {each.row.source for each in taught}:
        raise InputError(f"{min(shared)} is in both data sets; export other scenes for --exam")
    return Random(0).sample(exam, len(exam))
