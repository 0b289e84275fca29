"""The benchmark on one worker and on two, with few pairs and with many."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.process import Cost, drive_stack

FEW, MANY = 20, 80


def measure(trial: Trial) -> Iterator[Figure]:
    def bench(pairs: int, workers: int = 1) -> Cost:
        options = ["--scheduler", "template", "--no-words", "--latency", 0, "--seed", trial.seed]
        options += ["--maps", trial.maps] if trial.maps else []
        return drive_stack("bench", *trial.paths, *options, "--pairs", pairs, "--workers", workers)

    yield from (few := bench(FEW)).figures(f"{FEW} pairs on one worker")
    yield from (many := bench(MANY)).figures(f"{MANY} pairs on one worker")
    yield Figure("  as much", many.megabytes / few.megabytes, "times", at_most=1.1)
    if len(os.sched_getaffinity(0)) < 2:
        return
    speed_up = many.seconds / bench(MANY, workers=2).seconds
    yield Figure("two workers, as fast", speed_up, "times", at_least=1.8)
    # Two logical CPUs may share one core, and no program can do better than this.
    with ThreadPoolExecutor(2) as threads:
        together_s = max(threads.map(bench, [FEW, FEW])).seconds
    yield Figure("two separate runs at once, as fast", 2 * few.seconds / together_s, "times")
