"""Does one piece of work on each of many scenes, leaving out those that cannot be read."""

from __future__ import annotations

import sys
from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.workers import Crew

T = TypeVar("T")


def over_readable(
    work: Callable[[Source], T],
    sources: Sequence[Source],
    crew: Crew | None = None,
    required: Container[Source] = (),
) -> list[tuple[Source, T]]:
    """In order. Raises InputError if none can be read, or if a required one cannot."""
    attempt = partial(_attempt, work)
    results = crew.map(attempt, sources) if crew else map(attempt, sources)
    done: list[tuple[Source, T]] = []
    skipped: list[InputError] = []
    progress = tqdm(sources, "Scenes", disable=None, leave=False)
    for source, result in zip(progress, results, strict=True):
        if not isinstance(result, InputError):
            done.append((source, result))
        elif source in required:
            raise result
        else:
            skipped.append(result)
    if not done:
        raise skipped[0]
    for reason in skipped:
        print(f"Skipped: {reason}.", file=sys.stderr)
    return done


def _attempt(work: Callable[[Source], T], source: Source) -> T | InputError:
    try:
        return work(source)
    except (InputError, OSError) as error:
        return InputError(str(error))  # Without its traceback, which holds on to the scene.
