"""The page of one benchmark, and the table that compares several."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from drive_stack.evaluation.bench import rows
from drive_stack.evaluation.bench.summary import Failure, Summary
from drive_stack.evaluation.report.pages import PAGE_FILE, write_page
from drive_stack.evaluation.report.stored import read_stored
from drive_stack.world.plan import format_plan

SUMMARY_FILE = "summary.json"
UNSAFE = "realized, but unsafe"
DRAWN_BY = ("paths", "types", "filter", "pairs", "seed", "witness", "instructed")


class _Entry(NamedTuple):
    name: str
    link: str
    summary: Summary
    options: dict[str, object]  # Those in which the benchmarks differ.


def read_summary(folder: Path) -> Summary:
    return read_stored(folder / SUMMARY_FILE, Summary, rows.FORMAT, "run the benchmark again")


def write_bench_page(folder: Path, summary: Summary) -> Path:
    by_cause: dict[str, list[Failure]] = defaultdict(list)
    for failure in summary.failures:
        by_cause[UNSAFE if failure.episode.realized else failure.episode.cause].append(failure)
    return write_page(
        folder / PAGE_FILE,
        "bench.html",
        name=folder.resolve().name,
        summary=summary,
        options=asdict(summary.options),
        causes=sorted(by_cause.items(), key=lambda cause: -len(cause[1])),
        format_plan=format_plan,
        page_file=PAGE_FILE,
    )


def write_comparison(path: Path, summaries: Mapping[Path, Summary]) -> Path:
    options = {folder: asdict(summary.options) for folder, summary in summaries.items()}
    first, *others = options.values()
    varied = [name for name in first if any(other[name] != first[name] for other in others)]
    above = os.path.commonpath([folder.resolve().parent for folder in summaries])
    entries = [
        _Entry(
            str(folder.resolve().relative_to(above)),
            os.path.relpath(folder.resolve() / PAGE_FILE, path.parent.resolve()),
            summary,
            {name: options[folder][name] for name in varied},
        )
        for folder, summary in summaries.items()
    ]
    return write_page(
        path,
        "comparison.html",
        entries=entries,
        shared={name: value for name, value in first.items() if name not in varied},
        unlike=[name for name in varied if name in DRAWN_BY],
        from_words=all(summary.from_words for summary in summaries.values()),
    )
