"""Whole commands, start-up included, on a short drive and a long one."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import yaml

from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.process import drive_stack, python

REPEATS = 5
LINE = "(gap(left_rear) > 8 m & ttc(front) > 3 s).then(LeftLaneChange)\n"
LINES = 1, 50
SECONDS = 20, 300


def measure(trial: Trial) -> Iterator[Figure]:
    yield Figure("Python, doing nothing", _median_s("-c", ""), "s")
    yield Figure("--help", _median_s("-m", "drive_stack", "--help"), "s", at_most=0.3)
    for lines in LINES:
        (script := trial.scratch / "script.dsl").write_text(LINE * lines)
        seconds = _median_s("-m", "drive_stack", "check", script)
        yield Figure(f"check a {lines}-line script", seconds, "s", at_most=0.3)
    for seconds in SECONDS:
        yield from _drive(trial.scratch / f"{seconds}", seconds)


def _median_s(*arguments: object) -> float:
    return median(python(*arguments).seconds for _ in range(REPEATS))


def _drive(out: Path, seconds: int) -> Iterator[Figure]:
    """With a lane change every 20 s, which the template schedules."""
    scenario = out.with_suffix(".yaml")
    plans = [{"at": at, "plan": ("left", "right")[at // 20 % 2]} for at in range(0, seconds, 20)]
    content = {
        "format": 1,
        "duration": seconds,
        "road": {"lanes": 3, "speed_limit": 10, "pieces": [{"length": 10 * seconds + 500}]},
        "ego": {"lane": 2, "position": 50, "speed": 10},
        "traffic": {"density": 4, "speed": 9},
        "instructions": plans,
    }
    scenario.write_text(yaml.safe_dump(content))
    run = "run", scenario, "--scheduler", "template"
    yield from drive_stack(*run).figures(f"run a {seconds} s drive")
    for what, *arguments in (
        ("run it with --out", *run, "--out", out),
        ("replay it", "replay", out),
        ("report it", "report", out),
        ("score it", "score", scenario, "--trajectory", out / "result.json"),
    ):
        yield Figure(str(what), drive_stack(*arguments).seconds, "s")
    size = sum(path.stat().st_size for path in out.glob("bag/*"))
    yield Figure("its bag", size / 1e6, "MB")
