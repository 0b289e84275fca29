"""Everything that an agent was asked and answered about one sample: a line of `traces.jsonl`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from drive_stack.probes.attention import Shares
from drive_stack.probes.query import Priors, State
from drive_stack.probes.settings import Probe
from drive_stack.world.side import Turn


@dataclass(frozen=True)
class Reply:
    probe: Probe | None  # None for the original query.
    delta: float | None
    prompt: str
    text: str
    plan: list[State] | None
    error: str  # Why there is no plan.
    stated: Turn | None  # The direction that its reasoning decides on.


@dataclass(frozen=True)
class Trace:
    format: Literal[1]
    agent: str
    source: str
    time_s: float
    type: str
    priors: Priors  # The true ones, before any is withheld or changed.
    expert: list[State] | None
    replies: list[Reply]  # The original comes first.
    attention: Shares | None

    @property
    def original(self) -> Reply:
        return self.replies[0]
