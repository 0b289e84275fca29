"""The whole of tuning: examples first, then rewards. Each stage resumes where it stopped."""

from __future__ import annotations

from pathlib import Path
from random import Random

from drive_stack.errors import InputError
from drive_stack.probes.dataset import read_lessons
from drive_stack.probes.tuning.planning import Planning
from drive_stack.probes.tuning.recipe import Method, VisionRecipe
from drive_stack.probes.tuning.rewards import AFTER_TUNING, FROM_BASE
from drive_stack.probes.tuning.student import VisionStudent
from drive_stack.training.finetune import Run
from drive_stack.training.recipe import Practice
from drive_stack.training.reinforce import reinforce


def tune(data: Path, recipe: VisionRecipe, epochs: int, practice: Practice, out: Path) -> Path:
    """Returns the folder of the last stage's adapter."""
    lessons, random = read_lessons(data, recipe.without), Random(recipe.seed)
    kept = len(lessons) - (practice.exam_size if practice.steps else 0)
    if practice.steps and recipe.method is not Method.LORA:
        raise InputError("GRPO is for --method lora; leave out one of the two")
    if practice.steps and kept < practice.prompts:
        least = practice.exam_size + practice.prompts
        raise InputError(f"GRPO needs {least} samples, and {data} has {len(lessons)}; export more")
    lessons, exam = lessons[:kept], lessons[kept:]  # In order of scene, so the exam's are its own.

    examples = [lesson for _ in range(epochs) for lesson in random.sample(lessons, kept)]
    adapter = Run(VisionStudent(recipe), examples, out / "sft").train()
    if not practice.steps:
        return adapter
    drawn = random.sample(lessons, min(practice.steps * practice.prompts, kept))
    course = Planning(drawn, exam, AFTER_TUNING if epochs else FROM_BASE)
    return reinforce(VisionStudent(recipe, adapter), course, practice, out / "grpo")
