"""Does one piece of work on each of many scenes, and tells which of them share traffic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from drive_stack.datasets.recording import Recording
from drive_stack.evaluation.bench.kinship import Marks, families, marks_of
from drive_stack.evaluation.bench.pairs import open_source
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.evaluation.skipping import over_readable
from drive_stack.world.scenario import Scenario

T = TypeVar("T")
Scene = Recording | Scenario


def over_scenes(
    work: Callable[[Scene], T], sources: Sequence[Source], maps: str | None, crew: Crew
) -> list[tuple[str, T]]:
    """Each result, in order, after a name that it shares with all scenes of the same traffic."""
    done = over_readable(partial(_marked, work=work, maps=maps), sources, crew)
    family = families([(source.path, marks) for source, (marks, _) in done])
    return [(family[source.path], result) for source, (_, result) in done]


def _marked(source: Source, work: Callable[[Scene], T], maps: str | None) -> tuple[Marks, T]:
    scene = open_source(source.path, source.token, maps)
    # Generated scenes share the sizes of their cars, and nothing else.
    marks = marks_of(scene.tracks) if isinstance(scene, Recording) else frozenset()
    return marks, work(scene)
