"""Finds the scenes that pairs are drawn from, and works out the pool of each."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from drive_stack.datasets.listing import list_scenarios
from drive_stack.errors import InputError
from drive_stack.evaluation.bench.kinship import Marks, marks_of
from drive_stack.evaluation.bench.pairs import Pair, open_source
from drive_stack.evaluation.bench.pool import Start, pool

FIRST_SEED = 1_000_000  # Training keeps to the scenes below.
SEEDS_APART = 1_000_000
GENERATED_A_PAIR = 5  # About one generated scene in forty has room for an overtake.
FEWEST_SCENES = 50


class Source(NamedTuple):
    path: str
    token: str | None = None


class Sources(NamedTuple):
    found: list[Source]
    notes: list[str]  # What was left out, and why.

    def announced(self) -> list[Source]:
        """Those found, once the notes are on standard error."""
        for note in self.notes:
            print(note, file=sys.stderr)
        return self.found


@dataclass(frozen=True)
class Pooled:
    source: Source
    starts: list[Start]
    marks: Marks


def find_sources(
    paths: Sequence[str | Path],
    most: int,
    seed: int,
    types: Sequence[str] = (),
    filter_file: str | None = None,
) -> Sources:
    """Those in the paths, or a seeded sample if there are too many; with no paths, generated."""
    if not paths:
        if types or filter_file:
            raise InputError(
                "--type and --filter select from nuPlan logs; give a log or its folder"
            )
        first = FIRST_SEED + SEEDS_APART * seed
        return Sources([Source(f"generated:{first + i}") for i in range(most)], [])
    listing = list_scenarios(*paths, types=types, filter_file=filter_file)
    found = [Source(entry.source, entry.token) for entry in listing.entries]
    notes = [f"Skipped: {reason}." for reason in listing.skipped]
    if len(found) > most:
        notes.append(f"A seeded sample of {most} of the {len(found)} scenarios was used.")
        found = [found[i] for i in sorted(Random(seed).sample(range(len(found)), most))]
    return Sources(found, notes)


def scenes_to_pool(pairs: int, *, generated: bool) -> int:
    """A data set may hold a million scenarios, and one for each pair is plenty."""
    return max(pairs * (GENERATED_A_PAIR if generated else 1), FEWEST_SCENES)


def pool_source(source: Source, maps: str | None = None, instructed: bool = True) -> Pooled | str:
    """A scene's pool, or why it cannot be read. Driving it with no instruction needs no starts."""
    try:
        scene = open_source(source.path, source.token, maps)
        if not instructed:
            Pair(*source).scenario(maps)  # A recording with no vehicle has no car of its own.
    except (InputError, OSError) as error:
        return str(error)
    return Pooled(source, pool(scene) if instructed else [], marks_of(scene.tracks))
