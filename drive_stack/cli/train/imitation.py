"""Trains a small world-query planner on recorded drives, or on generated ones if given none.

The same command resumes an interrupted run. It prints the planner's folder. Training needs the
train extra.
"""

import argparse
import json
from pathlib import Path

from drive_stack.cli.arguments import add_seed, add_setting, bounded
from drive_stack.cli.crew import add_crew_options, crew_for
from drive_stack.errors import InputError, train_extra
from drive_stack.imitation.recipe import HEADS, ImitationRecipe

EXAMPLE = "drive-stack train imitation --out runs/imitation"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe(parser)
    add_setting(parser, "--scenes", bounded(int, 1), ImitationRecipe.scenes, "at most")
    add_seed(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_recipe(parser: argparse.ArgumentParser) -> None:
    add, recipe = parser.add_argument, ImitationRecipe()
    add("paths", metavar="PATH", nargs="*", help="recordings or folders to learn from")
    add("--maps", metavar="DIR", help="nuPlan's maps folder")
    add("--out", type=Path, required=True, metavar="DIR", help="the run's folder")
    for setting in (
        ("--steps", bounded(int, 1, 10**6), recipe.steps, "of training"),
        ("--batch-size", bounded(int, 1, 4096), recipe.batch_size, "moments in a step"),
        ("--learning-rate", bounded(float, 0, 1), recipe.learning_rate, "at its peak"),
        ("--width", bounded(int, HEADS, 4096), recipe.width, "of each token"),
    ):
        add_setting(parser, *setting)
    add_crew_options(parser)


def recipe_of(arguments: argparse.Namespace, scenes: int) -> ImitationRecipe:
    if arguments.width % HEADS:
        raise InputError(f"width is a multiple of {HEADS}, not {arguments.width}")
    return ImitationRecipe(
        learning_rate=arguments.learning_rate,
        batch_size=arguments.batch_size,
        seed=arguments.seed,
        steps=arguments.steps,
        width=arguments.width,
        scenes=scenes,
        paths=tuple(arguments.paths),
        maps=arguments.maps,
    )


def run(arguments: argparse.Namespace) -> None:
    recipe = recipe_of(arguments, arguments.scenes)
    with train_extra():
        from drive_stack.imitation.training import lessons_for, train

    arguments.out.mkdir(parents=True, exist_ok=True)
    with crew_for(arguments) as crew:
        lessons = lessons_for(recipe, crew)
    planner = train(recipe, lessons, arguments.out)
    print(json.dumps({"path": str(planner)}) if arguments.json else planner)
