"""Tunes a vision-language model to plan, with or without its vision, priors and reasoning.

The same command resumes an interrupted run. It prints the adapter's folder, for --agent hf:FOLDER.
Tuning needs the train extra.
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from drive_stack.cli.arguments import add_setting, bounded
from drive_stack.errors import train_extra
from drive_stack.probes.settings import Part, parse_names
from drive_stack.probes.tuning.recipe import PRACTICE, Method, VisionRecipe

EXAMPLE = "drive-stack probe tune data/generated --without ego,history --out runs/tuned"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, recipe = parser.add_argument, VisionRecipe()
    add("data", type=Path, metavar="DATA", help="a folder from 'drive-stack probe export'")
    add("--out", type=Path, required=True, metavar="DIR", help="the run's folder")
    add("--exam", type=Path, metavar="DATA", help="an export of other scenes, for GRPO")
    add("--without", metavar="LIST", default="", help=f"withhold: {', '.join(Part)}")
    add("--method", choices=list(map(str, Method)), default=recipe.method, help="(default: lora)")
    for setting in (
        ("--base", str, recipe.base, "a Hugging Face model's name or folder"),
        ("--epochs", bounded(int, 0), 1, "0 for GRPO alone"),
        ("--rank", bounded(int, 1), recipe.rank, "of the LoRA, or of each expert"),
        ("--learning-rate", bounded(float, 0, 1), recipe.learning_rate, "at its peak"),
        ("--batch-size", bounded(int, 1), recipe.batch_size, "samples in a step"),
        ("--grpo-steps", bounded(int, 0), PRACTICE.steps, "after the epochs"),
        ("--grpo-samples", bounded(int, 1), PRACTICE.prompts, "in each step"),
        ("--exam-samples", bounded(int, 1), PRACTICE.exam_size, "at most"),
    ):
        add_setting(parser, *setting)


def run(arguments: argparse.Namespace) -> None:
    recipe = VisionRecipe(
        base=arguments.base,
        rank=arguments.rank,
        learning_rate=arguments.learning_rate,
        batch_size=arguments.batch_size,
        seed=arguments.seed,
        method=Method(arguments.method),
        without=parse_names(Part, arguments.without),
    )
    practice = replace(
        PRACTICE,
        steps=arguments.grpo_steps,
        prompts=arguments.grpo_samples,
        exam_size=arguments.exam_samples,
    )
    with train_extra():
        from drive_stack.probes.tuning.stages import tune

    with redirect_stdout(sys.stderr):
        adapter = tune(
            arguments.data, arguments.exam, recipe, arguments.epochs, practice, arguments.out
        )
    print(json.dumps({"path": str(adapter)}) if arguments.json else adapter)
