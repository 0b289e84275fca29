"""Times each feature on small and large inputs, beside its goal and any baseline.

Run it on a quiet machine. Ticks and the benchmark use the recordings given, or else generated
scenes. A missed goal is reported, and is not an error.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from drive_stack.cli.arguments import add_seed
from drive_stack.cli.model import add_model_option
from drive_stack.errors import InputError

EXAMPLE = "drive-stack perf --only tick --only mpc"
PARTS = ("tick", "mpc", "crowd", "city", "commands", "model", "nodes", "bench")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="recordings, or folders of them")
    add("--only", action="append", choices=PARTS, help="time just this part; may be repeated")
    add("--maps", metavar="DIR", help="the folder of nuPlan's maps")
    add_model_option(parser)
    add_seed(parser)
    add("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from drive_stack.evaluation.bench.workers import THREAD_COUNTS
    from drive_stack.perf.figures import Trial

    os.environ.update(dict.fromkeys(THREAD_COUNTS, "1"))  # Before NumPy is imported.
    parts = _ready_parts(arguments)
    given = tuple(arguments.paths), arguments.maps, arguments.model, arguments.seed
    table, figures = sys.stderr if arguments.json else sys.stdout, []
    for part in parts:
        module = importlib.import_module(f"drive_stack.perf.{part}")
        print(f"{part}: {str(module.__doc__).splitlines()[0]}", file=table, flush=True)
        with TemporaryDirectory() as scratch:
            for figure in module.measure(Trial(Path(scratch), *given)):
                print(figure, file=table, flush=True)
                named = {"part": part, "what": figure.what.strip(), "met": figure.met}
                figures.append(asdict(figure) | named)
    if arguments.json:
        print(json.dumps(figures))


def _ready_parts(arguments: argparse.Namespace) -> list[str]:
    """What could fail, or would be timed by mistake, is done before any part."""
    from drive_stack.model.store import resolve
    from drive_stack.ros.isolation import require_ros

    parts = list(arguments.only or PARTS)
    try:
        if "nodes" in parts:
            require_ros()
    except InputError as error:
        if arguments.only:
            raise
        parts.remove("nodes")
        print(f"Skipped nodes: {error}", file=sys.stderr)
    if {"model", "nodes"} & set(parts):
        resolve(arguments.model)
    return parts
