import re
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

from drive_stack.corpus.utterances import TEST, TRAIN, read_utterances, training_utterances
from drive_stack.errors import InputError
from drive_stack.model.labels import plan_of
from drive_stack.model.prompts import clean
from drive_stack.world.plan import Do

NEAR_DUPLICATE = 0.7


def bare(text):
    return " ".join(re.sub(r"[^\w ]|_", "", clean(text).replace("-", " ")).split())


def nearest_overlap(texts, others):
    """For each text, the largest Jaccard index of letter trigrams, blind to digits and sides."""
    numbers, rows, columns = {}, [], []
    for row, text in enumerate([*texts, *others]):
        blind = re.sub(r"\d+", "0", f" {bare(text)} ".replace("right", "left"))
        for trigram in {blind[at : at + 3] for at in range(len(blind) - 2)}:
            rows.append(row)
            columns.append(numbers.setdefault(trigram, len(numbers)))
    trigrams = csr_array((np.ones(len(rows), np.float32), (rows, columns)))
    ours, theirs = trigrams[: len(texts)], trigrams[len(texts) :]
    shared = (ours @ theirs.T).toarray()
    return (shared / (ours.sum(1)[:, None] + theirs.sum(1) - shared)).max(1)


def test_the_train_split_is_large_distinct_and_covers_every_step():
    utterances = training_utterances()
    repeated = [text for text, n in Counter(bare(text) for _, text in utterances).items() if n > 1]
    steps = Counter(step.do for label, _ in utterances for step in plan_of(label) or ())
    assert len(utterances) >= 8000
    assert repeated == []
    assert min(steps[do] for do in Do) >= 90
    assert sum(label == "none" for label, _ in utterances) >= 0.24 * len(utterances)


def test_overlap_sees_through_numbers_sides_and_punctuation():
    texts = ["Go LEFT in 30 metres!", "What a sunset."]
    same, other = nearest_overlap(texts, ["go right in 5 metres"])
    assert same == 1
    assert other < 0.1


def test_the_test_split_has_no_near_duplicate_of_the_train_split():
    overlap = nearest_overlap(
        [text for _, text in read_utterances(TEST)], [text for _, text in training_utterances()]
    )
    assert len(overlap) >= 1000
    # Line numbers only: whoever adds training data must not see the test's words.
    assert list(np.flatnonzero(overlap >= NEAR_DUPLICATE) + 1) == []


def test_a_voice_can_be_held_out():
    kept, noisy = training_utterances(["noisy"]), read_utterances(TRAIN / "noisy.tsv")
    assert set(kept) == set(training_utterances()) - set(noisy)
    with pytest.raises(InputError, match=r"the voices are .*commonwealth"):
        training_utterances(["nosy"])


def test_a_file_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "my file.tsv"
    path.write_bytes(b'\xef\xbb\xbf"Wait(3 s),Left"\tLeft soon \r\n\t\r\nnone\t"Hi"\tchecked\r\n')
    assert read_utterances(path) == [("wait(3 s), left", "Left soon"), ("none", "Hi")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("left\tok\nleft go left", ":2: write a plan, a tab"),
        ("lefty\tgo", ":1: 'lefty' is not a plan"),
        ("gap(3 s)\tgo", "is not a plan"),
        ("\n", "holds no utterances"),
    ],
)
def test_a_bad_file_names_its_line(tmp_path, content, message):
    path = tmp_path / "bad.tsv"
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        read_utterances(path)
