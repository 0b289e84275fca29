"""Versioned JSON documents, and a folder from which work with the same settings resumes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Final, TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter
from pydantic_core import to_json

from drive_stack.errors import InputError
from drive_stack.saving import write_whole
from drive_stack.sim.result import claim_folder

T = TypeVar("T")
FORMAT: Final = 1
SETTINGS_FILE, LOCK_FILE = "settings.json", ".lock"

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def encode(document: object) -> bytes:
    """One line of JSON."""
    return to_json(document) + b"\n"


def as_json(document: object) -> str:
    return to_json(document).decode()


def decode(text: bytes, kind: type[T], place: str) -> T:
    try:
        document = json.loads(text)
        if (found := document["format"]) != FORMAT:
            raise InputError(f"{place} has format {found}, and this release reads {FORMAT}")
        decoded: T = _adapter(kind).validate_python(document)
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{place} is damaged; mend it, or start again in a new folder") from None
    return decoded


def read_lines(path: Path, kind: type[T]) -> list[T]:
    lines = enumerate(path.read_bytes().splitlines(), 1)
    return [decode(line, kind, f"{path}:{number}") for number, line in lines if line.strip()]


@contextmanager
def resumable(out: str, settings: Mapping[str, object]) -> Iterator[Path]:
    """A new or empty folder, or one begun with these settings. One run uses it at a time."""
    record, now = Path(out).expanduser() / SETTINGS_FILE, encode({"format": FORMAT, **settings})
    if not record.is_file():
        write_whole(claim_folder(out) / SETTINGS_FILE, now)
    before = decode(record.read_bytes(), dict, str(record))
    for name, value in json.loads(now).items():
        if before.get(name) != value:
            raise InputError(
                f"{out} holds a run with {name} {before.get(name)}, not {value}; "
                "repeat its options to resume it, or give a new folder for --out"
            )
    try:
        lock = FileLock(record.with_name(LOCK_FILE)).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is using {out}; let it end first") from None
    with lock:
        yield record.parent
