"""Measures how well a model understands labelled utterances."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from drive_stack.corpus.utterances import Utterance
from drive_stack.model.decoder import Completion
from drive_stack.model.labels import plan_of
from drive_stack.model.language import MIN_CONFIDENCE, LanguageModel, decide
from drive_stack.terminal import printable

THRESHOLDS = sorted({0.0, 0.5, 0.7, 0.8, 0.9, 0.95, MIN_CONFIDENCE})
_CALIBRATION_BINS = 10


class Verdict(StrEnum):
    RIGHT = "right"  # The whole plan with its amounts, or a question where the label wants one.
    ASKED = "asked"  # A needless question.
    IGNORED = "ignored"  # No action, where the label wants a manoeuvre or a question.
    WRONG = "wrong"  # A manoeuvre, and not the labelled plan.


@dataclass(frozen=True)
class Trial:
    utterance: Utterance
    reading: Completion
    cpu_s: float

    def verdict(self, min_confidence: float = MIN_CONFIDENCE) -> Verdict:
        understanding = decide(self.reading, min_confidence)
        plan = None if understanding.question else understanding.plan
        if plan == plan_of(self.utterance.label):
            return Verdict.RIGHT
        if plan is None:
            return Verdict.ASKED
        return Verdict.WRONG if plan else Verdict.IGNORED


def run_trials(model: LanguageModel, utterances: Iterable[Utterance]) -> list[Trial]:
    trials = []
    for utterance in utterances:
        start_s = time.thread_time()
        reading = model.read(utterance.text)
        trials.append(Trial(utterance, reading, time.thread_time() - start_s))
    return trials


def shares(trials: Sequence[Trial], min_confidence: float = MIN_CONFIDENCE) -> dict[Verdict, float]:
    verdicts = [trial.verdict(min_confidence) for trial in trials]
    return {verdict: verdicts.count(verdict) / len(trials) for verdict in Verdict}


def calibration_error(trials: Sequence[Trial]) -> float:
    """The mean distance between confidence and accuracy, over equally wide bins of confidence."""
    confidence = np.array([trial.reading.probability for trial in trials])
    right = np.array([trial.verdict(0) is Verdict.RIGHT for trial in trials])
    excess, _ = np.histogram(confidence, _CALIBRATION_BINS, (0, 1), weights=confidence - right)
    return float(np.abs(excess).sum() / len(trials))


@dataclass(frozen=True)
class Mistake:
    text: str
    label: str
    read: str
    confidence: float
    verdict: Verdict


@dataclass(frozen=True)
class Report:
    utterances: int
    shares: dict[Verdict, float]  # At the threshold in force.
    shares_by_threshold: dict[float, dict[Verdict, float]]
    calibration_error: float
    median_cpu_ms: float
    mistakes: list[Mistake] | None

    @classmethod
    def of(cls, trials: Sequence[Trial], *, list_mistakes: bool) -> Report:
        mistakes = [
            Mistake(trial.utterance.text, trial.utterance.label, *trial.reading, trial.verdict())
            for trial in trials
            if trial.verdict() is not Verdict.RIGHT
        ]
        return cls(
            len(trials),
            shares(trials),
            {threshold: shares(trials, threshold) for threshold in THRESHOLDS},
            calibration_error(trials),
            1000 * float(np.median([trial.cpu_s for trial in trials])),
            mistakes if list_mistakes else None,
        )

    def __str__(self) -> str:
        lines = [
            f"{each.verdict}: {printable(each.text)}\n"
            f"  {each.read} ({each.confidence:.2f}), not {each.label}"
            for each in self.mistakes or []
        ]
        lines.append("threshold" + "".join(f"{verdict:>9}" for verdict in Verdict))
        for threshold, row in self.shares_by_threshold.items():
            cells = "".join(f"{share:9.1%}" for share in row.values())
            lines.append(f"{threshold:9.2f}{cells}{'  in force' * (threshold == MIN_CONFIDENCE)}")
        lines.append(
            f"{self.utterances} utterances, calibration error {self.calibration_error:.3f}, "
            f"median {self.median_cpu_ms:.0f} ms"
        )
        return "\n".join(lines)
