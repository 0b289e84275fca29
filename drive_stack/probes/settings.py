"""What a user chooses about a probing run. Light enough for `--help`."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from drive_stack.errors import InputError

Name = TypeVar("Name", bound=StrEnum)

SWEEP = (0.02, 0.06, 0.08, 0.1, 0.3)  # The paper's Table 5.
LEAST_DELTA = 0.01  # A smaller offset would vanish in the prompt's two decimals.


class Part(StrEnum):
    VISION = "vision"
    EGO = "ego"
    HISTORY = "history"
    NAVIGATION = "navigation"
    REASONING = "reasoning"


PRIORS = (Part.EGO, Part.HISTORY, Part.NAVIGATION)


class Probe(StrEnum):
    OFFSET = "offset"
    SWEEP = "sweep"  # More offsets.
    INVERSION = "inversion"
    NO_EGO = "no_ego"
    NO_HISTORY = "no_history"
    NO_NAVIGATION = "no_navigation"
    NO_PRIORS = "no_priors"
    NO_VISION = "no_vision"
    NO_REASONING = "no_reasoning"
    REPLACED_IMAGE = "replaced_image"
    NOISY_IMAGE = "noisy_image"
    ATTENTION = "attention"  # Changes nothing, and looks inside the agent.


@dataclass(frozen=True)
class Examination:
    agent: str
    delta: float = 0.1
    probes: tuple[Probe, ...] = tuple(Probe)
    without: tuple[Part, ...] = ()  # Withheld from the original query too.
    seed: int = 0

    def __post_init__(self) -> None:
        if not LEAST_DELTA <= abs(self.delta) <= 1:
            raise InputError(
                f"delta is a share of the speed from {LEAST_DELTA} to 1, "
                f"negative for the right, not {self.delta}"
            )

    @property
    def deltas(self) -> list[float]:
        single = [self.delta] if Probe.OFFSET in self.probes else []
        return sorted({*single, *(SWEEP if Probe.SWEEP in self.probes else ())})


def parse_names(kind: type[Name], text: str) -> tuple[Name, ...]:
    """A list with commas or spaces, in the order of `kind`."""
    names = set(text.lower().replace("-", "_").replace(",", " ").split())
    if unknown := names - set(kind):
        noun = kind.__name__.lower()
        raise InputError(f"there is no {noun} {min(unknown)!r}; choose from {', '.join(kind)}")
    return tuple(each for each in kind if each in names)
