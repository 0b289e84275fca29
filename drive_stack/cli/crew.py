"""The options that say where a long job's workers run."""

from __future__ import annotations

import argparse
import os
from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING

from drive_stack.errors import InputError

if TYPE_CHECKING:
    from drive_stack.evaluation.bench.workers import Crew

MOST_WORKERS = 1024


def add_crew_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workers", type=int, metavar="N", help="how many processes (default: one for each CPU)")
    add("--ray", metavar="ADDRESS", help="run on a Ray cluster: HOST:PORT, auto or local")


def crew_for(arguments: argparse.Namespace) -> AbstractContextManager[Crew]:
    """Checks the options. No worker starts until the result is entered."""
    from drive_stack.evaluation.bench.cluster import ray_crew
    from drive_stack.evaluation.bench.workers import Crew, local_process

    workers = arguments.workers
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"workers is a number from 1 to {MOST_WORKERS}, not {workers}")
    if arguments.ray:
        return ray_crew(arguments.ray, workers)
    return closing(Crew(local_process, workers or len(os.sched_getaffinity(0))))
