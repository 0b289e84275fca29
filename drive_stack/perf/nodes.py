"""The resident memory of a launch with the model, the launcher's included."""

from __future__ import annotations

from collections.abc import Iterator

from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.process import drive_stack


def measure(trial: Trial) -> Iterator[Figure]:
    launch = ["launch", *([f"model:={trial.model}"] if trial.model else [])]
    three = drive_stack(*launch, f"out:={trial.scratch / 'a'}", "realtime:=false", "view:=false")
    yield Figure("the three nodes, in lockstep", three.megabytes, "MB", at_most=1000)
    five = drive_stack(*launch, f"out:={trial.scratch / 'b'}")
    yield Figure("in real time, with the cabin and the live view", five.megabytes, "MB")
