"""Samples on disk, as an image folder that `datasets.load_dataset` and trl take as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pydantic

from drive_stack.errors import InputError
from drive_stack.probes import stored
from drive_stack.probes.answer import format_answer
from drive_stack.probes.cameras import JPEG_QUALITY, read_image
from drive_stack.probes.query import Priors, Query, State, View
from drive_stack.probes.reasoning import reason
from drive_stack.probes.sample import Sample
from drive_stack.probes.settings import Part
from drive_stack.saving import write_whole

SPLIT, INDEX = "train", "metadata.jsonl"
DECIMALS = 1  # Every digit is a token.


@dataclass(frozen=True)
class Row:
    """`prompt` and `completion` put together what the other columns hold apart."""

    format: Literal[1]
    file_name: str
    name: str
    type: str
    caption: str
    priors: Priors
    reasoning: str
    plan: list[State]
    prompt: list[dict[str, str]]
    completion: list[dict[str, str]]

    @property
    def source(self) -> str:
        return self.name.rpartition("@")[0]


@pydantic.dataclasses.dataclass(frozen=True)
class Lesson:
    """A row with some parts withheld. A run knows it by its JSON, which is the same anywhere."""

    folder: Annotated[Path, pydantic.Field(exclude=True)]
    row: Row
    without: tuple[Part, ...]

    @property
    def query(self) -> Query:
        view = View(self.row.caption, partial(read_image, self.folder / self.row.file_name))
        return Query(view, self.row.priors).without(self.without)

    @property
    def answer(self) -> str:
        reasoning = "" if Part.REASONING in self.without else self.row.reasoning
        return format_answer(np.array(self.row.plan), reasoning, DECIMALS)


def export(samples: Iterable[Sample], folder: Path) -> Counter[str]:
    """Returns the count of each type. The index is written last, so a part is never loaded."""
    rows = []
    for number, sample in enumerate(samples):
        moment, plan, query = sample.moment, sample.future, sample.query
        if not (moment and plan is not None and query.view):
            raise ValueError(f"{sample.name} has no ground truth to export")
        file_name, reasoning = f"{number:06}.jpg", reason(moment, plan)
        (folder / SPLIT).mkdir(exist_ok=True)
        query.view.image.save(folder / SPLIT / file_name, quality=JPEG_QUALITY)
        rows.append(
            Row(
                stored.FORMAT,
                file_name,
                sample.name,
                sample.type,
                query.view.caption,
                query.priors,
                reasoning,
                list(map(tuple, plan.tolist())),
                [{"role": "user", "content": query.prompt}],
                [{"role": "assistant", "content": format_answer(plan, reasoning, DECIMALS)}],
            )
        )
    write_whole(folder / SPLIT / INDEX, b"".join(map(stored.encode, rows)))
    return Counter(row.type for row in rows)


def read_lessons(folder: Path, without: tuple[Part, ...] = ()) -> list[Lesson]:
    index = folder.expanduser().resolve() / SPLIT / INDEX
    if not index.is_file() or not (rows := stored.read_lines(index, Row)):
        raise InputError(f"{folder} holds no data set; make one with: drive-stack probe export")
    return [Lesson(index.parent, row, without) for row in rows]
