"""Reads the file that says what the passenger asks for in which scenario."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from drive_stack.datasets.synthetic.spec import MANY, Request
from drive_stack.recording.instructions_file import FORMAT, Format, to_instructions
from drive_stack.world.scenario import Instruction
from drive_stack.yamlfile import read_yaml


def _token(typed: str) -> str:
    token = typed.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{16}", token):
        raise ValueError(f"{typed!r} is not 16 hexadecimal digits; see 'drive-stack scenarios LOG'")
    return token


@dataclass(frozen=True, kw_only=True)
class _Entry(Request):
    token: Annotated[str, AfterValidator(_token)]


@dataclass(frozen=True, kw_only=True)
class _File:
    format: Format = FORMAT
    instructions: Annotated[tuple[_Entry, ...], MANY]


def read_instructions(path: str | Path) -> dict[str, list[Instruction]]:
    """By scenario token, each in order of time."""
    entries = read_yaml(path, _File).instructions
    by_token: dict[str, list[Instruction]] = {}
    for entry, instruction in zip(entries, to_instructions(entries, path), strict=True):
        by_token.setdefault(entry.token, []).append(instruction)
    return {token: sorted(given, key=lambda each: each.at_s) for token, given in by_token.items()}
