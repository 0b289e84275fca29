"""A benchmark's figures, with 95% intervals: `summary.json`, and what `bench --json` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from drive_stack.evaluation.bench.draw import Draw
from drive_stack.evaluation.bench.options import BenchOptions
from drive_stack.evaluation.bench.pairs import Category, Pair
from drive_stack.evaluation.bench.rows import FORMAT, Episode, Row

RESAMPLES = 2000
FRACTIONS = ("ttc", "drivable", "speed_limit", "direction", "comfort")


@dataclass(frozen=True)
class Estimate:
    """A mean over pairs. It has no interval if they all come from one recording."""

    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Spread:
    p50: float
    p95: float


@dataclass(frozen=True)
class Figures:
    """Of one way of giving the instruction, over some pairs."""

    realization: Estimate
    scores: dict[str, Estimate]  # nuPlan's.
    fractions: dict[str, Estimate]  # The paper's forms: the share of time that keeps each rule.
    emergency_brakes: Estimate  # The share of episodes with any.
    red_lights_run: Estimate  # Likewise.
    armed_after_s: Spread | None  # Over the episodes in which a script came into force.
    done_after_s: Spread | None  # Over the realized episodes.
    causes: dict[str, int]  # Of the episodes not realized, commonest first.


@dataclass(frozen=True)
class ClassSummary:
    category: Category
    possible: int
    pool: int
    drawn: int
    egos: int
    from_words: Figures | None
    given_plan: Figures | None


@dataclass(frozen=True)
class Failure:
    index: int
    pair: Pair
    from_words: bool
    given_plan: bool  # Both hold where one episode served both.
    episode: Episode


@dataclass(frozen=True)
class Summary:
    format: int
    options: BenchOptions
    pairs: int
    recordings: int
    realization: float | None  # From words.
    realization_given_plan: float
    understood: float | None  # The share of utterances whose plan was exactly the label.
    scores: dict[str, float]  # Of the runs from words; without any, of those given the plan.
    from_words: Figures | None
    given_plan: Figures
    classes: list[ClassSummary]
    failures: list[Failure]
    notes: list[str]


def summarize(options: BenchOptions, draw: Draw, rows: Sequence[Row]) -> Summary:
    rows = sorted(rows, key=lambda row: row.index)
    words, given = _from_words(rows), _given_plan(rows)
    classes = []
    for tally in draw.tallies:
        own = [row for row in rows if row.pair.category is tally.category]
        figures = _from_words(own), _given_plan(own) if own else None
        counts = tally.possible, tally.pool, tally.drawn, tally.egos
        classes.append(ClassSummary(tally.category, *counts, *figures))
    right = sum(row.understood == row.pair.plan for row in rows)
    return Summary(
        format=FORMAT,
        options=options,
        pairs=len(rows),
        recordings=len({row.pair.recording for row in rows}),
        realization=words.realization.mean if words else None,
        realization_given_plan=given.realization.mean,
        understood=right / len(rows) if words and options.listens else None,
        scores={name: score.mean for name, score in (words or given).scores.items()},
        from_words=words,
        given_plan=given,
        classes=classes,
        failures=[failure for row in rows for failure in _failures(row)],
        notes=draw.notes,
    )


class Bootstrap:
    """Resamples whole recordings, because the pairs of one share its traffic and its map."""

    def __init__(self, recordings: Sequence[str]) -> None:
        _, self._recording = np.unique(recordings, return_inverse=True)
        sizes = np.bincount(self._recording)
        even = np.full(len(sizes), 1 / len(sizes))
        self._times = np.random.default_rng(0).multinomial(len(sizes), even, RESAMPLES)
        self._pairs = self._times @ sizes

    def estimate(self, values: Sequence[float]) -> Estimate:
        mean, sums = float(np.mean(values)), np.bincount(self._recording, values)
        if len(sums) == 1:
            return Estimate(mean, None, None)
        low, high = np.percentile(self._times @ sums / self._pairs, [2.5, 97.5]).round(6).tolist()
        return Estimate(mean, low, high)


def _from_words(rows: Sequence[Row]) -> Figures | None:
    episodes = [row.from_words for row in rows if row.from_words]
    return _figures(rows, episodes) if episodes else None


def _given_plan(rows: Sequence[Row]) -> Figures:
    return _figures(rows, [row.given_plan for row in rows])


def _figures(rows: Sequence[Row], episodes: Sequence[Episode]) -> Figures:
    estimate = Bootstrap([row.pair.recording for row in rows]).estimate
    scores, extras = [asdict(e.scores) for e in episodes], [asdict(e.extras) for e in episodes]
    return Figures(
        realization=estimate([episode.realized for episode in episodes]),
        scores={name: estimate([each[name] for each in scores]) for name in scores[0]},
        fractions={name: estimate([e[f"{name}_fraction"] for e in extras]) for name in FRACTIONS},
        emergency_brakes=estimate([episode.emergency_brakes > 0 for episode in episodes]),
        red_lights_run=estimate([episode.extras.red_lights_run > 0 for episode in episodes]),
        armed_after_s=_spread([episode.armed_after_s for episode in episodes]),
        done_after_s=_spread([episode.done_after_s for episode in episodes if episode.realized]),
        causes=dict(Counter(e.cause for e in episodes if not e.realized).most_common()),
    )


def _spread(times_s: Sequence[float | None]) -> Spread | None:
    known = [time_s for time_s in times_s if time_s is not None]
    return Spread(*np.percentile(known, [50, 95]).round(3).tolist()) if known else None


def _failures(row: Row) -> list[Failure]:
    words, given = row.from_words, row.given_plan
    return [
        Failure(row.index, row.pair, episode == words, episode == given, episode)
        for episode in dict.fromkeys([words, given])
        if episode and episode.failed
    ]
