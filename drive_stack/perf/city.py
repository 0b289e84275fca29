"""One scenario from a 10-minute log in a city of 20,000 lanes, beside one from a short log."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from drive_stack.datasets.catalog import load_scenario
from drive_stack.perf import grid
from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.nuplan_files import MAP_FILE, layers_of, write_log, write_map
from drive_stack.perf.process import drive_stack

STREETS = 30  # That makes 20,408 lanes and connectors.
SPEED_LIMIT_MPS = 13.4
MINUTES = 2, 10
REPEATS = 3


def measure(trial: Trial) -> Iterator[Figure]:
    write_map(trial.scratch / MAP_FILE, layers_of(grid.city(STREETS), SPEED_LIMIT_MPS))
    costs = []
    for minutes in MINUTES:
        log, maps = trial.scratch / f"{minutes}.db", trial.scratch / "maps"
        write_log(log, grid.drive(STREETS // 2, 60 * minutes))
        seconds = median(_load_s(log, maps) for _ in range(REPEATS))
        yield Figure(f"load a scenario from a {minutes}-minute log", seconds, "s", at_most=1)
        costs.append(drive_stack("run", log, "--maps", maps))
        yield from costs[-1].figures("run it")
        yield Figure("list the log's scenarios", drive_stack("scenarios", log).seconds, "s")
    short, long = (cost.megabytes for cost in costs)
    yield Figure("memory for the long log, as much", long / short, "times", at_most=1.1)


def _load_s(log: Path, maps: Path) -> float:
    began = time.perf_counter()
    load_scenario(str(log), maps=maps)
    return time.perf_counter() - began
