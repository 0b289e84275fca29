"""The prompts and completions of a whole run, in the order in which they are learnt."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from random import Random

from drive_stack.corpus.utterances import training_utterances
from drive_stack.errors import InputError
from drive_stack.model.prompts import Example, plan_example, script_example
from drive_stack.outer.scheduler import Brief
from drive_stack.textfile import read_text
from drive_stack.training.augment import augmented

SCRIPT_SHARE = 0.2  # Scripts for each utterance: they are longer and far less varied.
FORMAT = 1


def build_examples(
    demonstrations: Iterable[tuple[Brief, str]], epochs: int, held_out: Collection[str], seed: int
) -> list[Example]:
    random = Random(seed)
    utterances = augmented(training_utterances(held_out), epochs, random)
    examples = [plan_example(text, label) for label, text in utterances]
    scripts = list(dict.fromkeys(script_example(*pair) for pair in demonstrations))
    if scripts:
        examples += scripts * max(1, round(SCRIPT_SHARE * len(examples) / len(scripts)))
    random.shuffle(examples)
    return examples


def write_examples(examples: Sequence[Example], path: Path) -> None:
    records = [{"format": FORMAT}, *(example._asdict() for example in examples)]
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    partial.replace(path)


def read_examples(path: Path) -> list[Example]:
    try:
        header, *records = map(json.loads, read_text(path).strip().split("\n"))
        examples = [Example(**record) for record in records]
        texts = [text for example in examples for text in example]
        if header == {"format": FORMAT} and texts and all(isinstance(t, str) and t for t in texts):
            return examples
    except (ValueError, TypeError):
        pass
    raise InputError(f"{path} is not a whole file of examples; write it with 'train --dump'")
