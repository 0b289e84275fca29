"""The three nodes with the model, in real time. It needs ROS."""

from __future__ import annotations

from collections.abc import Iterator

from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.process import drive_stack


def measure(trial: Trial) -> Iterator[Figure]:
    model = [f"model:={trial.model}"] if trial.model else []
    cost = drive_stack("launch", f"out:={trial.scratch / 'run'}", *model)
    yield Figure("resident memory, the launcher's included", cost.megabytes, "MB", at_most=1000)
