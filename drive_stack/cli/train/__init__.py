"""Train one LoRA adapter to understand passengers and to write scripts.

It learns from examples, and then by GRPO from driving its scripts. It uses a GPU if there is one.
The same command resumes an interrupted run. It prints the adapter's folder, which any --model
option takes. Training needs the train extra.
"""

from __future__ import annotations

import argparse
import json
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from drive_stack.cli.arguments import add_commands, add_seed, add_setting, bounded
from drive_stack.cli.crew import add_crew_options, crew_for
from drive_stack.errors import InputError, train_extra
from drive_stack.training.recipe import Practice, Recipe, Syllabus

EXAMPLE = "drive-stack train --out runs/model"
MOST_SCENES = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = partial(add_setting, parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run's folder (required)")
    parser.add_argument(
        "--from",
        dest="start",
        type=Path,
        metavar="ADAPTER",
        help="go on from this adapter's folder",
    )
    parser.add_argument(
        "--hold-out",
        action="append",
        default=[],
        metavar="VOICE",
        help="leave this file of the corpus out, to validate on it; may be repeated",
    )
    add("--epochs", bounded(int, 0), Syllabus.epochs, "passes over the corpus; 0 for GRPO alone")
    add("--scenes", bounded(int, 0, MOST_SCENES), Syllabus.scenes, "to take scripts from")
    add("--base", str, Recipe.base, "a Hugging Face causal model's name or folder")
    add("--rank", bounded(int, 1), Recipe.rank, "of the adapter")
    add("--learning-rate", bounded(float, 0, 1), Recipe.learning_rate, "at its peak")
    add("--batch-size", bounded(int, 1), Recipe.batch_size, "examples in a step")
    add("--noise", bounded(float, 0), Recipe.noise, "on embeddings, as a share of their deviation")
    add("--grpo-steps", bounded(int, 0, 1000), Practice.steps, "0 for examples alone")
    add("--grpo-drills", bounded(int, 1, 100), Practice.prompts, "in each step")
    add("--exam-drills", bounded(int, 1, MOST_SCENES), Practice.exam_size, "to choose a checkpoint")
    add("--exam-every", bounded(int, 1), Practice.examine_every, "steps of GRPO")
    add_seed(parser)
    add_crew_options(parser)
    parser.add_argument(
        "--merged", action="store_true", help="also write the whole model to OUT/merged"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_commands(parser, __name__, ["imitation"], "other model", required=False)


def run(arguments: argparse.Namespace) -> None:
    if not arguments.out:
        raise InputError("give --out, a folder for the run")
    with train_extra():
        from drive_stack.training.stages import train
        from drive_stack.training.student import Student

    recipe = Recipe(
        base=arguments.base,
        rank=arguments.rank,
        learning_rate=arguments.learning_rate,
        batch_size=arguments.batch_size,
        noise=arguments.noise,
        seed=arguments.seed,
    )
    syllabus = Syllabus(arguments.epochs, arguments.scenes, tuple(arguments.hold_out))
    practice = Practice(
        arguments.grpo_steps,
        arguments.grpo_drills,
        examine_every=arguments.exam_every,
        exam_size=arguments.exam_drills,
    )
    arguments.out.mkdir(parents=True, exist_ok=True)
    with crew_for(arguments) as crew, redirect_stdout(sys.stderr):
        adapter = train(Student(recipe, arguments.start), syllabus, practice, crew, arguments.out)
    if arguments.merged:
        Student(recipe, adapter).save_merged(arguments.out / "merged")
    print(json.dumps({"path": str(adapter)}) if arguments.json else adapter)
