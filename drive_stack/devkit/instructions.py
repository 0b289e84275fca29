"""Reads the file that says what the passenger asks for in which scenario."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from drive_stack.datasets.synthetic.spec import Request
from drive_stack.errors import InputError
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction
from drive_stack.yamlfile import read_yaml
from schedulingdsl import ScriptError, parse

FORMAT = 1


def _token(typed: str) -> str:
    token = typed.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{16}", token):
        raise ValueError(f"{typed!r} is not 16 hexadecimal digits; see 'drive-stack scenarios LOG'")
    return token


def _readable(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this version reads 'format: {FORMAT}', not {version}")
    return version


@dataclass(frozen=True, kw_only=True)
class _Entry(Request):
    token: Annotated[str, AfterValidator(_token)]


@dataclass(frozen=True, kw_only=True)
class _File:
    format: Annotated[int, AfterValidator(_readable)] = FORMAT
    instructions: tuple[_Entry, ...]


def read_instructions(path: str | Path) -> dict[str, list[Instruction]]:
    """By scenario token, each in order of time."""
    by_token: dict[str, list[Instruction]] = {}
    for number, entry in enumerate(read_yaml(path, _File).instructions, 1):
        try:
            plan = parse_plan(entry.plan) if entry.plan else None
            if entry.script.strip():
                parse(entry.script)
        except (InputError, ScriptError) as error:
            raise InputError(f"{path}, instructions, entry {number}: {error}") from None
        instruction = Instruction(entry.at, entry.say.strip(), plan, entry.script.strip())
        by_token.setdefault(entry.token, []).append(instruction)
    return {token: sorted(given, key=lambda each: each.at_s) for token, given in by_token.items()}
