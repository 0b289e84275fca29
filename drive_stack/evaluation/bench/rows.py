"""What is kept of each pair: one line of `rows.jsonl`."""

from __future__ import annotations

from dataclasses import dataclass, fields

from pydantic import computed_field

from drive_stack.evaluation.bench.pairs import Pair, StoredPlan
from drive_stack.evaluation.judge import Cause
from drive_stack.evaluation.scores import Extras, Scores
from drive_stack.world.plan import Outcome

FORMAT = 1  # Of every file in a benchmark's folder.
CRASH, MISUNDERSTOOD, ASKED_BACK = "crash", "misunderstood", "asked_back"
"""Causes of failure besides the judge's own."""


@dataclass(frozen=True)
class Episode:
    cause: str  # Of the failure; the judge's "none" if there was none.
    sentence: str
    scores: Scores
    extras: Extras
    outcome: Outcome | None = None  # What the car told the passenger; the judge does not read it.
    emergency_brakes: int = 0
    armed_after_s: float | None = None
    done_after_s: float | None = None  # When the judge saw the last step done.
    folder: str | None = None  # Within the benchmark's, if this episode was kept.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def realized(self) -> bool:
        return self.cause == Cause.NONE

    @property
    def failed(self) -> bool:
        """Not realized, or short on a safety score that multiplies the closed-loop one."""
        scores = self.scores
        safe = min(scores.collision_free, scores.drivable, scores.direction) == 1
        return not (self.realized and safe)


@dataclass(frozen=True)
class Row:
    index: int
    pair: Pair
    given_plan: Episode
    from_words: Episode | None = None  # None if words were skipped.
    understood: StoredPlan | None = None  # None if the model asked back, or was not asked.
    format: int = FORMAT


def crashed(sentence: str) -> Episode:
    """A crash of ours is a failure, and earns nothing on any score."""
    extras = Extras(0.0, 0.0, 0.0, 0.0, 0.0, None, 0.0, 0)
    return Episode(CRASH, sentence, Scores(*(0.0 for _ in fields(Scores))), extras)
