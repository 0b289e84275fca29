from dataclasses import replace

import pytest

from drive_stack.evaluation.bench.draw import Draw
from drive_stack.evaluation.bench.options import BenchOptions
from drive_stack.evaluation.bench.pairs import Pair
from drive_stack.evaluation.bench.rows import Episode, Row, crashed
from drive_stack.evaluation.bench.summary import Bootstrap, summarize
from drive_stack.evaluation.scores import Extras, Scores

GOOD = Episode("none", "Done.", Scores(*[1.0] * 9), Extras(*[1.0] * 5, None, 1.0, 0))


def test_intervals_resample_recordings_and_not_pairs():
    values = [1] * 500 + [0] * 500
    shared = Bootstrap([str(i // 100) for i in range(1000)]).estimate(values)
    apart = Bootstrap([str(i) for i in range(1000)]).estimate(values)
    assert (shared.low, shared.mean, shared.high) == pytest.approx((0.2, 0.5, 0.8))
    assert (apart.low, apart.high) == pytest.approx((0.469, 0.531), abs=0.004)


def test_one_recording_has_no_interval():
    assert Bootstrap(["a", "a"]).estimate([0, 1]).low is None


def test_every_pair_counts_and_scores_are_from_words():
    pair, crash = Pair("a.xml"), crashed("boom")
    off_road = replace(GOOD, scores=replace(GOOD.scores, drivable=0.0))
    episodes = [(GOOD, GOOD), (GOOD, crash), (crash, crash), (off_road, off_road)]
    rows = [Row(i, pair, *both) for i, both in enumerate(episodes)]
    summary = summarize(BenchOptions(), Draw([pair] * 4, [], []), rows[::-1])
    assert (summary.pairs, summary.realization, summary.realization_given_plan) == (4, 0.5, 0.75)
    assert (summary.scores["comfort"], summary.scores["drivable"]) == (0.5, 0.25)
    assert summary.from_words.causes == {"crash": 2}
    listed = [(each.index, each.from_words, each.given_plan) for each in summary.failures]
    assert listed == [(1, True, False), (2, True, True), (3, True, True)]
