"""Runs a whole benchmark: draws its pairs, has a crew drive them, and sums up."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.draw import Draw, draw_from, own_drives
from drive_stack.evaluation.bench.episodes import Trial, lost, run_trial, warm_up
from drive_stack.evaluation.bench.folder import Folder
from drive_stack.evaluation.bench.options import BenchOptions
from drive_stack.evaluation.bench.sources import find_sources, pool_source, scenes_to_pool
from drive_stack.evaluation.bench.summary import Summary, summarize
from drive_stack.evaluation.bench.workers import Crash, Crew

Job = TypeVar("Job")
T = TypeVar("T")
PROGRESS_S = 1.0


def settle(options: BenchOptions) -> BenchOptions:
    """Names files and the model in full, so that they are the same to every worker and rerun."""

    def absolute(path: str) -> str:
        found = os.path.abspath(os.path.expanduser(path))
        if not os.path.exists(found):
            raise InputError(f"there is no file or folder {path}; check the path")
        return found

    options = replace(
        options,
        paths=tuple(map(absolute, options.paths)),
        filter=options.filter and absolute(options.filter),
        maps=options.maps and absolute(options.maps),
    )
    if options.planner:
        from drive_stack.imitation.driver import full_name

        options = replace(options, planner=full_name(options.planner))
    if not options.needs_model:
        return replace(options, model=None)
    from drive_stack.model.store import resolve

    return replace(options, model=str(resolve(options.model)))


def run_benchmark(options: BenchOptions, crew: Crew, folder: Folder | None = None) -> Summary:
    """Pairs that already have a row in the folder are not driven again."""
    draw = folder.read_draw() if folder else None
    if options.needs_model:
        [(_, failure)] = crew.run(warm_up, [options.model])
        if failure:
            raise InputError(failure.cause)
    if draw is None:
        draw = _draw(options, crew)
        if folder:
            folder.write_draw(draw)

    rows = {row.index: row for row in folder.read_rows()} if folder else {}
    trials = [Trial(i, pair, options, bool(folder)) for i, pair in enumerate(draw.pairs)]
    trials = [trial for trial in trials if trial.index not in rows]
    for trial, result in _with_progress(crew, run_trial, trials, "Driving", len(rows)):
        finished = lost(trial, result) if isinstance(result, Crash) else result
        rows[trial.index] = finished.row
        if folder:
            folder.add(finished.row, finished.files)
    summary = summarize(options, draw, list(rows.values()))
    if folder:
        folder.write_summary(summary)
    return summary


def _draw(options: BenchOptions, crew: Crew) -> Draw:
    pairs, seed, instructed = options.pairs, options.seed, options.instructed
    most = scenes_to_pool(pairs, generated=not options.paths) if instructed else pairs
    sources = find_sources(options.paths, most, seed, options.types, options.filter)
    work = partial(pool_source, maps=options.maps, instructed=instructed)
    pools = {
        source: f"{source.path}: {pool.cause}" if isinstance(pool, Crash) else pool
        for source, pool in _with_progress(crew, work, sources.found, "Reading")
    }
    in_order = [pools[source] for source in sources.found]
    if instructed:
        draw = draw_from(in_order, pairs, seed, witness=options.witness)
    else:
        draw = own_drives(in_order)
    return replace(draw, notes=sources.notes + draw.notes)


def _with_progress(
    crew: Crew, work: Callable[[Job], T], jobs: Sequence[Job], title: str, done: int = 0
) -> Iterator[tuple[Job, T | Crash]]:
    results, total = crew.run(work, jobs), done + len(jobs)
    yield from tqdm(results, title, total, initial=done, mininterval=PROGRESS_S, delay=PROGRESS_S)
