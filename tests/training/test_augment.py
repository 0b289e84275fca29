import re
from random import Random

import pytest

from drive_stack.corpus.utterances import Utterance, training_utterances
from drive_stack.model.labels import LABEL
from drive_stack.training.amounts import SPELLINGS, in_words, swap_amounts
from drive_stack.training.augment import augmented, mirror
from drive_stack.training.compose import Composer


@pytest.mark.parametrize(
    ("number", "words"),
    [
        ("13", "thirteen"),
        ("40", "forty"),
        ("125.5", "one hundred twenty-five point five"),
        ("1050", "one thousand fifty"),
    ],
)
def test_numbers_in_words(number, words):
    assert in_words(number) == words


def test_a_swapped_amount_agrees_with_its_label():
    original = Utterance("left, gap(-25 m)", "go left, then twenty five metres closer")
    variants = {swap_amounts(original, Random(seed)) for seed in range(300)}
    in_digits = 0
    for label, text in variants:
        number, unit = re.fullmatch(r"left, gap\(-(\S+) (m|ft|yd)\)", label).groups()
        said = re.fullmatch(r"go left, then (.+?) ?([a-z]+) closer", text)
        assert number == "1" or any(said[2].endswith(spelling) for spelling in SPELLINGS[unit])
        if said[1][0].isdigit():
            in_digits += 1
            assert said[1] == number
        elif number.isdigit() and 1 < int(number) < 100:
            assert said[1].replace(" ", "-") == in_words(number)
    assert 100 < in_digits < len(variants) - 50


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("speed(28 m/s)", "climb from 20 to 28 m/s"),
        ("gap(-8 m), gap(+8 m)", "close by 8 m, reopen by 8 m"),
        ("wait(0.5 mi), left", "in half a mile go left"),
        ("gap(5 m)", "stay twenty-five metres back"),
    ],
)
def test_amounts_that_cannot_be_swapped_safely_stay(label, text):
    assert swap_amounts(Utterance(label, text), Random(0)) == (label, text)


def test_mirroring_swaps_sides_in_words_and_label():
    original = Utterance(
        "turn_left, overtake(right)", "turn leftwards, pass on the right-hand side"
    )
    assert mirror(original) == (
        "turn_right, overtake(left)",
        "turn rightwards, pass on the left-hand side",
    )


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("left", "move left right now"),
        ("right", "not left, the rite one"),
        ("left", "one lane to port"),
        ("none", "my brother left"),
    ],
)
def test_mirroring_leaves_other_senses_alone(label, text):
    assert mirror(Utterance(label, text)) == (label, text)


def test_composed_labels_follow_the_driving_order():
    wishes = [("left", "move left"), ("faster", "speed up"), ("overtake", "pass him")]
    composer = Composer([Utterance(*each) for each in [*wishes, ("none", "nice day")]], Random(0))
    labels = {text: label for label, text in (composer.compose() for _ in range(10000))}
    assert labels["before you speed up, move left"] == "left, faster"
    assert labels["speed up, then move left"] == "faster, left"
    assert labels["move left and pass him"] == "overtake(left)"
    assert labels["speed up, no wait, move left"] == "left"
    assert labels["nice day. pass him"] == "overtake"
    assert labels["don't speed up"] == "none"


def test_augmentation_is_seeded_and_keeps_labels_valid():
    corpus = training_utterances()[::5]
    first, again, other = (augmented(corpus, Random(seed)) for seed in (0, 0, 1))
    assert first == again != other
    assert all(re.fullmatch(LABEL, label) and text for label, text in first)
