"""Planners' figures as text."""

from __future__ import annotations

from collections.abc import Sequence

from drive_stack.imitation.scoring import Standing
from drive_stack.probes.table import aligned, with_interval


def format_standings(titles: Sequence[str], standings: Sequence[Standing]) -> str:
    rows = [
        (name, str(scenes), *(with_interval(each.figures.get(name)) for each in standings))
        for name, scenes in standings[0].scenes.items()
    ]
    return aligned([("", "scenes", *titles), *rows])
