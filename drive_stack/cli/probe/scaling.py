"""Trains imitation planners on more and more scenes, scores each, and fits power laws.

The same command resumes an interrupted run. It needs the train extra.
"""

import argparse

from drive_stack.cli.arguments import add_setting, bounded, listed
from drive_stack.cli.crew import crew_for
from drive_stack.cli.train.imitation import add_recipe, recipe_of
from drive_stack.errors import InputError, train_extra

EXAMPLE = "drive-stack probe scaling --sizes 5,40,320 --out runs/scaling"
FEWEST_SIZES = 3  # A line fits any two.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe(parser)
    add_setting(parser, "--sizes", listed(bounded(int, 1)), "5,40,320", "numbers of scenes")
    parser.add_argument(
        "--test",
        action="append",
        default=[],
        metavar="PATH",
        help="recordings to score on; repeatable (default: generated scenes)",
    )
    add_setting(parser, "--test-scenes", bounded(int, 1), 50, "at most")


def run(arguments: argparse.Namespace) -> None:
    if len(sizes := sorted(set(arguments.sizes))) < FEWEST_SIZES:
        raise InputError(f"a power law needs {FEWEST_SIZES} sizes or more; give them in --sizes")
    recipe = recipe_of(arguments, sizes[-1])
    with train_extra():
        from drive_stack.imitation.scaling import sweep
    from drive_stack.evaluation.bench.sources import find_sources
    from drive_stack.imitation.table import format_standings
    from drive_stack.probes.stored import as_json

    exam = find_sources(arguments.test, arguments.test_scenes, arguments.seed).announced()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with crew_for(arguments) as crew:
        scaling = sweep(recipe, sizes, exam, crew, arguments.out)
    if arguments.json:
        print(as_json(scaling))
        return
    print(format_standings([f"{n} scenes" for n in sizes], scaling.standings))
    for name, law in scaling.laws.items():
        fit = law and f"{law.factor:.3g} x scenes ^ {law.exponent:.2f}, r {law.r:.2f}"
        print(f"{name}: {fit or 'the same at every size'}")
