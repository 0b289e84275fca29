"""Writes a stored run's page again, or exports the run as a GIF."""

from __future__ import annotations

import argparse
import math
from pathlib import Path

EXAMPLE = "drive-stack report runs/first --gif first.gif"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="RUN")
    add("--gif", metavar="FILE", help="write the run as an animation, in place of its page")
    add("--start", type=float, default=0.0, metavar="S", help="where the animation starts")
    add("--end", type=float, default=math.inf, metavar="S", help="where the animation ends")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.evaluation.report.episode import write_run_page
    from drive_stack.evaluation.report.gif import write_gif
    from drive_stack.evaluation.report.stored import read_run

    folder = Path(arguments.folder)
    if arguments.gif:
        print(write_gif(Path(arguments.gif), read_run(folder), arguments.start, arguments.end))
    else:
        print(write_run_page(folder, read_run(folder)))
