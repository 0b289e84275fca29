"""What a part of `drive-stack perf` is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Trial:
    scratch: Path
    paths: tuple[str, ...] = ()  # Recordings. Without any, scenes are generated.
    maps: str | None = None
    model: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool | None:
        """None for a figure with no goal."""
        if self.at_most is not None:
            return bool(self.value <= self.at_most)
        return None if self.at_least is None else bool(self.value >= self.at_least)

    def __str__(self) -> str:
        line = f"  {self.what:<52}{self.value:9.{0 if self.value >= 100 else 2}f} {self.unit:<6}"
        if self.met is None:
            return line.rstrip()
        goal = f"at least {self.at_least:g}" if self.at_least else f"at most {self.at_most:g}"
        return f"{line}{goal}: {'met' if self.met else 'missed'}"
