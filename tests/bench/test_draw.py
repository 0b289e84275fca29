import pickle
from collections import Counter
from dataclasses import replace

import pytest

from drive_stack.corpus.utterances import TEST, read_utterances, training_utterances
from drive_stack.datasets.catalog import load_recording
from drive_stack.errors import InputError
from drive_stack.evaluation.bench.draw import draw, draw_from
from drive_stack.evaluation.bench.kinship import families, marks_of
from drive_stack.evaluation.bench.pairs import Category
from drive_stack.evaluation.bench.phrases import phrases
from drive_stack.evaluation.bench.pool import Start
from drive_stack.evaluation.bench.sources import Pooled, Source, find_sources
from drive_stack.model.labels import plan_of
from drive_stack.world.plan import parse_plan
from tests.bench import highway

EVERY_PLAN, OVERTAKE = tuple(phrases()), parse_plan("overtake")
NO_OVERTAKE = tuple(plan for plan in EVERY_PLAN if plan != OVERTAKE)


def pooled(egos, witnessed=EVERY_PLAN, name="a.xml"):
    starts = [Start(str(i), s, EVERY_PLAN, witnessed) for i in range(egos) for s in (0.0, 0.5)]
    return Pooled(Source(name), starts, frozenset())


def counts(drawn):
    return Counter(pair.category for pair in drawn.pairs)


@pytest.fixture(scope="module")
def full():
    return draw_from([pooled(200)], 1050, 0, witness=True)


def test_the_mix_is_the_papers(full):
    shares = [counts(full)[category] / 10.5 for category in Category]
    assert shares == pytest.approx([41.43, 11.43, 12.86, 10, 12.86, 8.57, 2.85], abs=0.01)
    assert not full.notes


@pytest.mark.parametrize("pairs", [1, 2, 7, 33])
def test_any_number_is_drawn_exactly(pairs):
    assert len(draw_from([pooled(20)], pairs, 0, witness=True).pairs) == pairs


def test_pairs_are_spread_over_egos_and_plans(full):
    assert [tally.egos for tally in full.tallies] == [min(t.drawn, 200) for t in full.tallies]
    assert len({(pair.ego, pair.start_s, pair.plan) for pair in full.pairs}) == 1050
    assert len({p.plan for p in full.pairs if p.category is Category.COMPOSITIONAL}) > 20


def test_every_utterance_is_held_out_and_has_the_pairs_label(full):
    labelled = {(plan_of(label), text) for label, text in read_utterances(TEST)}
    asked = {(pair.plan, pair.utterance) for pair in full.pairs}
    trained = {utterance.text for utterance in training_utterances()}
    assert len(asked - labelled) == 0
    assert sum(text in trained for _, text in asked) == 0


def test_the_seed_decides():
    first, again, other = (draw_from([pooled(30)], 40, seed, witness=True) for seed in (1, 1, 2))
    assert first == again != other


def test_a_small_pool_is_repeated_and_says_so():
    drawn = draw_from([pooled(200, NO_OVERTAKE), pooled(2, name="b.xml")], 1050, 0, witness=True)
    assert counts(drawn)[Category.OVERTAKE] == 120
    assert drawn.notes == ["The pool has 4 overtake pairs, repeated to make 120."]
    tally = drawn.tallies[1]
    assert (tally.possible, tally.pool, tally.drawn, tally.egos) == (404, 4, 120, 2)


def test_an_empty_pool_gives_up_its_share_unless_no_witness_is_needed():
    drawn, without = (draw_from([pooled(99, NO_OVERTAKE)], 70, 0, witness=w) for w in (True, False))
    assert (len(drawn.pairs), counts(drawn)[Category.OVERTAKE]) == (70, 0)
    assert "no overtake pair" in drawn.notes[0]
    assert counts(without)[Category.OVERTAKE] == 8


def test_nothing_to_draw_from_is_refused():
    with pytest.raises(InputError, match="no vehicle"):
        draw_from([pooled(0)], 5, 0, witness=True)
    with pytest.raises(InputError, match="no map"):
        draw_from(["no map"], 5, 0, witness=True)


def test_a_pair_from_a_file_pickles_and_lasts_15_s(tmp_path):
    pairs = draw([highway.write(tmp_path / "a.xml", *highway.OPEN_ROAD)], 9)
    assert pickle.loads(pickle.dumps(pairs)) == pairs
    scenario = pairs[0].scenario()
    assert scenario.duration_s == 15
    assert scenario.instructions[0].plan == pairs[0].plan
    assert not replace(pairs[0], utterance="").scenario().instructions


def test_generated_scenes_are_apart_from_trainings_and_other_seeds():
    first, second = (
        {int(source.path.split(":")[1]) for source in find_sources([], 5000, seed).found}
        for seed in (0, 1)
    )
    assert min(first) >= 1_000_000
    assert not first & second


def test_files_with_the_same_traffic_are_one_recording(tmp_path):
    moved = [car._replace(x=car.x + 7) for car in highway.OPEN_ROAD]
    files = {
        "a": highway.write(tmp_path / "a.xml", *highway.OPEN_ROAD),
        "b": highway.write(tmp_path / "b.xml", *highway.OPEN_ROAD, length_m=4.01),
        "c": highway.write(tmp_path / "c.xml", *moved),
    }
    scenes = [(name, marks_of(load_recording(path).tracks)) for name, path in files.items()]
    assert families(scenes) == {"a": "a", "b": "b", "c": "a"}


def test_a_real_recording_in_two_formats_is_one(real_data):
    paths = [
        real_data / "commonroad/USA_US101-22_1_T-1.xml",
        real_data / "nuplan_format/nuplan-v1.1/splits/mini/ngsim_us101_22.db",
        real_data / "commonroad/USA_US101-13_1_T-1.xml",
    ]
    family = families([(str(path), marks_of(load_recording(path).tracks)) for path in paths])
    assert family[str(paths[0])] == family[str(paths[1])] != family[str(paths[2])]
