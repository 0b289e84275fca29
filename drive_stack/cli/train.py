"""Train one LoRA adapter to understand passengers and to write scripts.

It uses a GPU if there is one. The same command resumes an interrupted run. The adapter lands in
OUT/adapter, which any --model option takes. Training needs the train extra; --dump does not.
"""

from __future__ import annotations

import argparse
import json
import math
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from drive_stack.errors import InputError
from drive_stack.training.recipe import EPOCHS, SCENES, Recipe

if TYPE_CHECKING:
    from drive_stack.model.prompts import Example

EXAMPLE = "drive-stack train --out runs/sft --hold-out commonwealth"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add(name: str, kind: Callable[[str], object], default: object, meaning: str) -> None:
        parser.add_argument(name, type=kind, default=default, help=f"{meaning} ({default})")

    result = parser.add_mutually_exclusive_group(required=True)
    result.add_argument("--out", type=Path, help="the run's folder")
    result.add_argument("--dump", type=Path, metavar="FILE", help="only write the examples")
    parser.add_argument(
        "--examples", type=Path, metavar="FILE", help="learn these, as written by --dump"
    )
    parser.add_argument(
        "--hold-out",
        action="append",
        default=[],
        metavar="VOICE",
        help="leave this file of the corpus out, to validate on it; may be repeated",
    )
    add("--epochs", _number(int, 1), EPOCHS, "passes over the corpus, each augmented afresh")
    add("--scenes", _number(int, 0), SCENES, "generated scenes to take scripts from")
    add("--base", str, Recipe.base, "a Hugging Face causal model's name or folder")
    add("--rank", _number(int, 1), Recipe.rank, "of the adapter")
    add("--learning-rate", _number(float, 0, 1), Recipe.learning_rate, "at its peak")
    add("--batch-size", _number(int, 1), Recipe.batch_size, "examples in a step")
    add("--noise", _number(float, 0), Recipe.noise, "on embeddings, as a share of their deviation")
    add("--seed", _number(int, 0, 2**32), Recipe.seed, "of augmentation, order and weights")
    parser.add_argument(
        "--merged", action="store_true", help="also write the whole model to OUT/merged"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> None:
    if arguments.examples and (
        arguments.hold_out or (arguments.epochs, arguments.scenes) != (EPOCHS, SCENES)
    ):
        raise InputError("--hold-out, --epochs and --scenes shape examples; give them with --dump")
    path = _dump(arguments) if arguments.dump else _train(arguments)
    print(json.dumps({"path": str(path)}) if arguments.json else path)


def _dump(arguments: argparse.Namespace) -> Path:
    from drive_stack.training.examples import write_examples

    path: Path = arguments.dump
    path.parent.mkdir(parents=True, exist_ok=True)
    write_examples(_examples(arguments), path)
    return path


def _train(arguments: argparse.Namespace) -> Path:
    try:
        from drive_stack.training.finetune import Run
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}; run pip install '.[train]'") from None

    out: Path = arguments.out
    out.mkdir(parents=True, exist_ok=True)
    recipe = Recipe(**{field.name: getattr(arguments, field.name) for field in fields(Recipe)})
    training = Run(recipe, _examples(arguments), out)
    training.train()
    training.save_adapter(out / "adapter")
    if arguments.merged:
        training.save_merged(out / "merged")
    return out / "adapter"


def _examples(arguments: argparse.Namespace) -> list[Example]:
    from drive_stack.training.examples import build_examples, read_examples

    if arguments.examples:
        return read_examples(arguments.examples)
    from tqdm import tqdm

    from drive_stack.training.demonstrations import collect

    demonstrations = collect(tqdm(range(arguments.scenes), unit="scene", disable=None))
    return build_examples(demonstrations, arguments.epochs, arguments.hold_out, arguments.seed)


def _number(
    kind: Callable[[str], float], least: float, below: float = math.inf
) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < below:
            raise argparse.ArgumentTypeError(f"{text} is outside [{least}, {below})")
        return kind(text)

    return number
