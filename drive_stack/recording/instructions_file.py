"""A YAML file of timed instructions, which add to a scenario's own or change them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from drive_stack.datasets.synthetic.spec import MANY, Request
from drive_stack.errors import InputError
from drive_stack.world.scenario import FRAME_S, Instruction, Scenario
from drive_stack.yamlfile import read_yaml

FORMAT = 1


def _readable(version: int) -> int:
    if version != FORMAT:
        raise InputError(f"the instructions have format {version}; this release reads {FORMAT}")
    return version


Format = Annotated[int, AfterValidator(_readable)]


@dataclass(frozen=True)
class _File:
    instructions: Annotated[tuple[Request, ...], MANY]
    keep: bool = True  # The scenario's own.
    format: Format = FORMAT


def amended(scenario: Scenario, path: str) -> Scenario:
    """An entry takes the place of what the scenario gives at the same time."""
    file = read_yaml(path, _File)
    added = to_instructions(file.instructions, path, scenario.duration_s)
    kept = [
        own
        for own in scenario.instructions
        if file.keep and all(abs(own.at_s - new.at_s) >= FRAME_S / 2 for new in added)
    ]
    return replace(scenario, instructions=tuple(sorted(kept + added, key=lambda each: each.at_s)))


def to_instructions(
    requests: Iterable[Request], path: str | Path, duration_s: float = math.inf
) -> list[Instruction]:
    instructions = []
    for number, request in enumerate(requests, 1):
        if request.at >= duration_s:
            raise InputError(
                f"{path}, instructions, entry {number}: "
                f"the scenario ends at {duration_s:g} s; give an earlier 'at'"
            )
        instructions.append(request.instruction())
    return instructions
