"""Does one piece of work on each of many scenes, leaving out those that cannot be read."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from drive_stack.datasets.recording import Recording
from drive_stack.errors import InputError
from drive_stack.evaluation.bench.kinship import Marks, families, marks_of
from drive_stack.evaluation.bench.pairs import open_source
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.world.scenario import Scenario

T = TypeVar("T")
Scene = Recording | Scenario


def over_scenes(
    work: Callable[[Scene], T], sources: Sequence[Source], maps: str | None, crew: Crew
) -> list[tuple[str, T]]:
    """Each result, in order, after a name that it shares with all scenes of the same traffic."""
    results = crew.map(partial(_attempt, work=work, maps=maps), sources)
    done, skipped = [], []
    for source, result in zip(
        tqdm(sources, "Scenes", disable=None, leave=False), results, strict=True
    ):
        if isinstance(result, str):
            skipped.append(result)
        else:
            done.append((source.path, *result))
    if not done:
        raise InputError(skipped[0])
    for reason in skipped:
        print(f"Skipped: {reason}.", file=sys.stderr)
    family = families([(path, marks) for path, marks, _ in done])
    return [(family[path], result) for path, _, result in done]


def _attempt(source: Source, work: Callable[[Scene], T], maps: str | None) -> tuple[Marks, T] | str:
    try:
        scene = open_source(source.path, source.token, maps)
        # Generated scenes share the sizes of their cars, and nothing else.
        marks = marks_of(scene.tracks) if isinstance(scene, Recording) else frozenset()
        return marks, work(scene)
    except (InputError, OSError) as error:
        return str(error)
