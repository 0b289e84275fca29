"""Measures what tuning made a model forget: scene description, traffic QA and object recall."""

import argparse
from pathlib import Path

from drive_stack.cli.probe.selection import add_selection, selection_of
from drive_stack.errors import InputError
from drive_stack.probes.tuning.recipe import VisionRecipe

EXAMPLE = "drive-stack probe retention --tuned hf:runs/tuned/sft/adapter --samples 16"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add, base = parser.add_argument, f"hf:{VisionRecipe.base}"
    add("--tuned", action="append", required=True, metavar="AGENT", help="after tuning; repeatable")
    add("--base", default=base, metavar="AGENT", help=f"before tuning (default: {base})")
    add("--labels", type=Path, metavar="FILE", help="labelled photographs, in place of PATH")
    add("--judge", metavar="AGENT", help="such as openai:MODEL (default: match the truth's words)")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.probes import stored
    from drive_stack.probes.retention.cases import case_of, read_cases
    from drive_stack.probes.retention.exam import examine
    from drive_stack.probes.retention.judges import Matching, Referee
    from drive_stack.probes.sampling import draw
    from drive_stack.probes.table import format_retention

    if arguments.labels and arguments.paths:
        raise InputError("--labels names its own images; leave out PATH")
    judge = Referee(arguments.judge) if arguments.judge else Matching()
    if arguments.labels:
        cases = read_cases(arguments.labels.expanduser())[: arguments.samples]
    else:
        cases = list(map(case_of, draw(selection_of(arguments))))
    results = examine(arguments.base, arguments.tuned, cases, judge)
    document = stored.as_json({"format": stored.FORMAT, "results": results})
    print(document if arguments.json else format_retention(results))
