"""Writes the page of a stored run or benchmark, a comparison of benchmarks, or a GIF.

One folder gets its report.html again. Several benchmark folders get one table that compares them.
"""

from __future__ import annotations

import argparse
import math
from pathlib import Path

from drive_stack.errors import InputError

EXAMPLE = "drive-stack report runs/first --gif first.gif --end 12"
COMPARISON_FILE = "comparison.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", metavar="RUN", nargs="+", help="the 'out' folder of a run or a benchmark")
    add("--gif", metavar="FILE", help="write a run as an animation, in place of its page")
    add("--start", type=float, metavar="S", help="where the animation starts (default: 0)")
    add("--end", type=float, metavar="S", help="where it ends (default: with the run)")
    add("--out", metavar="FILE", help=f"where a comparison goes (default: {COMPARISON_FILE})")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.evaluation.report import bench, episode, gif, stored
    from drive_stack.sim.result import RESULT_FILE

    folders = [Path(folder).expanduser() for folder in arguments.folders]
    for folder in folders:
        if not any((folder / name).is_file() for name in (RESULT_FILE, bench.SUMMARY_FILE)):
            raise InputError(
                f"there is no {RESULT_FILE} or {bench.SUMMARY_FILE} in {folder}; "
                "give the 'out' folder of a finished run or benchmark"
            )
    runs = [folder for folder in folders if not (folder / bench.SUMMARY_FILE).exists()]
    _check(arguments, runs)

    if len(folders) > 1:
        out = _target(arguments.out or COMPARISON_FILE, ".html")
        print(bench.write_comparison(out, {each: bench.read_summary(each) for each in folders}))
    elif not runs:
        print(bench.write_bench_page(folders[0], bench.read_summary(folders[0])))
    elif arguments.gif:
        part_s = arguments.start or 0.0, math.inf if arguments.end is None else arguments.end
        print(gif.write_gif(_target(arguments.gif, ".gif"), stored.read_run(runs[0]), *part_s))
    else:
        print(episode.write_run_page(runs[0], stored.read_run(runs[0])))


def _check(arguments: argparse.Namespace, runs: list[Path]) -> None:
    several = len(arguments.folders) > 1
    if several and runs:
        raise InputError(f"{runs[0]} is a single run; only benchmark folders can be compared")
    if arguments.out and not several:
        raise InputError("--out is for a comparison; give two or more benchmark folders")
    if arguments.gif and not runs:
        raise InputError("--gif is for a single run; give the folder of one episode")
    if not arguments.gif and (arguments.start, arguments.end) != (None, None):
        raise InputError("--start and --end pick a part of an animation; add --gif FILE")


def _target(name: str, suffix: str) -> Path:
    path = Path(name).expanduser()
    if path.suffix.lower() != suffix:
        raise InputError(f"{path} does not end in {suffix}; give a name that does")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent} is not a folder; make it first")
    return path
