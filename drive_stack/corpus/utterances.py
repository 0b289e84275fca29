"""Reads labelled utterances: the corpus's own, or a user's in the same format."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from drive_stack.errors import InputError
from drive_stack.model.labels import LABEL
from drive_stack.textfile import read_text, unfenced

TRAIN = Path(__file__).parent / "train"
VALIDATION = Path(__file__).parent / "validation/calibration.tsv"
TEST = Path(__file__).parent / "test/held_out.tsv"


class Utterance(NamedTuple):
    label: str
    text: str


def read_utterances(path: str | Path) -> list[Utterance]:
    """One `LABEL<TAB>UTTERANCE` a line. Blank lines and further columns are skipped."""
    utterances = []
    for number, line in enumerate(unfenced(read_text(path)).split("\n"), 1):
        if not line.strip():
            continue
        written, text, *_ = map(_unquoted, f"{line.strip()}\t".split("\t"))
        label = re.sub(r"\s*,\s*", ", ", " ".join(written.lower().split()))
        if not text:
            raise InputError(f"{path}:{number}: write a plan, a tab, and then the utterance")
        if not re.fullmatch(LABEL, label):
            raise InputError(
                f"{path}:{number}: {written[:60]!r} is not a plan; "
                "write none, unclear, or steps such as 'wait(3 s), left'"
            )
        utterances.append(Utterance(label, text))
    if not utterances:
        raise InputError(f"{path} holds no utterances; write a plan, a tab and one on each line")
    return utterances


def training_utterances(held_out: Collection[str] = ()) -> list[Utterance]:
    """The train split, without the voices that are held out. A voice is a file's stem."""
    voices = sorted(path.stem for path in TRAIN.glob("*.tsv"))
    if unknown := set(held_out) - set(voices):
        raise InputError(f"there is no voice {min(unknown)!r}; the voices are {', '.join(voices)}")
    return [
        utterance
        for voice in voices
        if voice not in held_out
        for utterance in read_utterances(TRAIN / f"{voice}.tsv")
    ]


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes round a cell, and double those inside it."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell.strip()
