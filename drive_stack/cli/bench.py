"""Runs the instruction benchmark on recordings, or on generated scenes if given none.

Each pair is driven from its words and given its labelled plan. The same command with the same
--out resumes a run that was interrupted.
"""

from __future__ import annotations

import argparse
from contextlib import ExitStack

from drive_stack.cli.crew import add_crew_options, crew_for
from drive_stack.evaluation.bench.options import PAPER_PAIRS, BenchOptions, Driver
from drive_stack.options import CHOICES

EXAMPLE = "drive-stack bench recordings/ --pairs 100 --out runs/bench"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="recordings or scenario files, or folders of them")
    add("--pairs", type=int, default=PAPER_PAIRS, metavar="N", help="how many (default: 1050)")
    add("--seed", type=int, default=0, help="chooses the pairs (default: 0)")
    add("--pairs-without-witness", action="store_true", help="draw even where no way is known")
    add("--no-instruction", action="store_true", help="drive each scenario's own car, unasked")
    add("--no-words", action="store_true", help="only drive given the plan")
    add("--driver", choices=list(map(str, Driver)), default="stack", help="what to compare")
    add("--scheduler", choices=CHOICES["scheduler"], default="model", help="what writes scripts")
    add("--model", metavar="GGUF", help="a model file in place of the shipped one")
    add("--planner", metavar="DIR", help="for --driver imitation: what 'train imitation' made")
    add("--latency", type=float, metavar="S", help="charge this for each call, not its real time")
    add("--traffic", choices=CHOICES["traffic"], default="reactive", help="whether others brake")
    add("--type", action="append", default=[], help="only this nuPlan scenario type; repeatable")
    add("--filter", metavar="FILE", help="a nuplan-devkit scenario filter YAML")
    add("--maps", metavar="DIR", help="the folder of nuPlan's maps")
    add_crew_options(parser)
    add("--out", metavar="DIR", help="a folder for the rows, the summary and failed episodes")
    add("--json", action="store_true", help="print the summary as JSON")


def run(arguments: argparse.Namespace) -> None:
    options, crew = _options(arguments), crew_for(arguments)

    from drive_stack.evaluation.bench.folder import encode, open_folder
    from drive_stack.evaluation.bench.runner import run_benchmark, settle
    from drive_stack.evaluation.bench.table import format_summary

    options = settle(options)
    with ExitStack() as stack:
        folder = stack.enter_context(open_folder(arguments.out, options)) if arguments.out else None
        summary = run_benchmark(options, stack.enter_context(crew), folder)
    print(encode(summary).decode().strip() if arguments.json else format_summary(summary))


def _options(arguments: argparse.Namespace) -> BenchOptions:
    return BenchOptions(
        paths=tuple(arguments.paths),
        types=tuple(name for given in arguments.type for name in given.split(",")),
        filter=arguments.filter,
        maps=arguments.maps,
        pairs=arguments.pairs,
        seed=arguments.seed,
        witness=not arguments.pairs_without_witness,
        instructed=not arguments.no_instruction,
        words=not arguments.no_words,
        driver=Driver(arguments.driver),
        scheduler=arguments.scheduler,
        model=arguments.model,
        latency=arguments.latency,
        traffic=arguments.traffic,
        planner=arguments.planner,
    )
