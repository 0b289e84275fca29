"""The prompts and completions of the supervised stage, in the order in which they are learnt."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from drive_stack.corpus.utterances import Utterance
from drive_stack.model.prompts import Example, plan_example
from drive_stack.training.augment import augmented

SCRIPTS_AN_UTTERANCE = 0.35


def build_examples(
    utterances: Sequence[Utterance], scripts: Sequence[Example], epochs: int, seed: int
) -> list[Example]:
    """Each epoch has every utterance, varied afresh, mixed with a sample of the scripts."""
    random, examples = Random(seed), []
    for _ in range(epochs):
        epoch = [plan_example(text, label) for label, text in augmented(utterances, random)]
        epoch += random.sample(scripts, min(round(SCRIPTS_AN_UTTERANCE * len(epoch)), len(scripts)))
        random.shuffle(epoch)
        examples += epoch
    return examples
