"""The options of one run, under the names that `drive-stack run` and the launch file share."""

from __future__ import annotations

from dataclasses import dataclass

from drive_stack.errors import InputError

CHOICES = {
    "traffic": ("reactive", "replay"),
    "cruise": ("limit", "hold"),
    "scheduler": ("model", "template"),
}


@dataclass(frozen=True)
class Options:
    scenario: str = "motorway"
    bag: str | None = None  # Takes the place of `scenario`.
    token: str | None = None
    ego: str | None = None
    start: float = 0.0
    maps: str | None = None
    say: str | None = None
    plan: str | None = None
    script: str | None = None  # A file.
    instructions: str | None = None  # A file.
    at: float = 0.0
    traffic: str = "reactive"
    cruise: str = "limit"
    scheduler: str = "model"
    model: str | None = None
    latency: float | None = None
    out: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} is {' or '.join(choices)}, not {value!r}")
        if self.bag and self.scenario != Options.scenario:
            raise InputError("give a scenario or a bag, but not both")
        if self.latency is not None and not 0 <= self.latency < 1e6:
            raise InputError(f"latency is a number of seconds from 0 up, not {self.latency}")
