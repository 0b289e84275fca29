"""The way from words to a first script, beside the same weights used in the usual way."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import count, islice
from random import Random

import numpy as np

from drive_stack.corpus.utterances import VALIDATION, read_utterances
from drive_stack.model.labels import plan_of
from drive_stack.model.language import LanguageModel
from drive_stack.model.store import resolve
from drive_stack.outer.scheduler import Brief
from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.process import drive_stack
from drive_stack.perf.usual_way import UsualWay
from drive_stack.training.demonstrations import briefs_in
from drive_stack.training.scheduling import EXAM_SEEDS

CASES = 30
LINES = 1, 50


def measure(trial: Trial) -> Iterator[Figure]:
    path, random = resolve(trial.model), Random(trial.seed)
    wishes = [text for label, text in read_utterances(VALIDATION) if plan_of(label)]
    scenes = filter(None, (list(briefs_in(seed)) for seed in count(EXAM_SEEDS)))
    briefs = map(random.choice, islice(scenes, CASES + 1))
    cases = list(zip(random.sample(wishes, CASES + 1), briefs, strict=True))
    ours, usual = (_times_s(way(path), cases) for way in (LanguageModel, UsualWay))
    yield Figure("words to script, p50", ours[0], "s", at_most=0.6)
    yield Figure("p95", ours[1], "s")
    yield Figure("create_completion with GBNF, p50", usual[0], "s")
    yield Figure("  as long", usual[0] / ours[0], "times", at_least=4)
    for lines in LINES:
        file = trial.scratch / "utterances.txt"
        file.write_text("\n".join(random.sample(wishes, lines)), encoding="utf-8")
        cost = drive_stack("understand", file, "--model", path)
        yield from cost.figures(f"understand a {lines}-line file")


def _times_s(model: LanguageModel | UsualWay, cases: Sequence[tuple[str, Brief]]) -> list[float]:
    """The median and the 95th percentile. The first case only warms up."""
    times_s = []
    for text, brief in cases:
        began = time.perf_counter()
        model.understand(text)
        model.schedule(brief)
        times_s.append(time.perf_counter() - began)
    return list(np.percentile(times_s[1:], [50, 95]).tolist())
