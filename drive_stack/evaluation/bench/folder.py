"""A benchmark's folder, which is added to as pairs end and from which a run resumes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.draw import Draw
from drive_stack.evaluation.bench.options import BenchOptions
from drive_stack.evaluation.bench.rows import FORMAT, Row
from drive_stack.evaluation.bench.summary import Summary
from drive_stack.evaluation.report.bench import SUMMARY_FILE, write_bench_page
from drive_stack.saving import write_whole

T = TypeVar("T")
PAIRS_FILE, ROWS_FILE = "pairs.json", "rows.jsonl"
LOCK_FILE = ".lock"
REMEDY = "give a new folder for --out"


@dataclass(frozen=True)
class _Drawn:
    format: int
    options: BenchOptions
    draw: Draw


_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind) for kind in (_Drawn, Row, Summary)
}


class Folder:
    def __init__(self, path: Path, options: BenchOptions) -> None:
        self.path, self._options = path, options

    def read_draw(self) -> Draw | None:
        """The pairs of the run that began here, if one did."""
        path = self.path / PAIRS_FILE
        if not path.exists():
            return None
        drawn = _decode(path.read_bytes(), _Drawn, str(path))
        before, now = asdict(drawn.options), asdict(self._options)
        for name in (name for name in now if before[name] != now[name]):
            raise InputError(
                f"{self.path} holds a run with {name} {before[name]}, not {now[name]}; "
                f"repeat its options to resume it, or {REMEDY}"
            )
        return drawn.draw

    def write_draw(self, draw: Draw) -> None:
        write_whole(self.path / PAIRS_FILE, encode(_Drawn(FORMAT, self._options, draw)))

    def read_rows(self) -> list[Row]:
        """A last line that an interruption cut short is dropped, and its pair driven again."""
        path, rows = self.path / ROWS_FILE, []
        with path.open("a+b") as file:
            file.seek(0)
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    file.truncate(file.tell() - len(line))
                elif line.strip():
                    rows.append(_decode(line, Row, f"{path}:{number}"))
        return rows

    def add(self, row: Row, files: dict[str, bytes]) -> None:
        """The row goes last, so that one which is there has its files."""
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path / name, content)
        with (self.path / ROWS_FILE).open("ab") as file:
            file.write(encode(row))

    def write_summary(self, summary: Summary) -> None:
        write_whole(self.path / SUMMARY_FILE, encode(summary))
        write_bench_page(self.path, summary)


@contextmanager
def open_folder(out: str, options: BenchOptions) -> Iterator[Folder]:
    """A new or empty folder, or a benchmark's own. One run uses it at a time."""
    path = Path(out).expanduser()
    if path.exists() and not (path / PAIRS_FILE).is_file():
        unbegun = {LOCK_FILE, f"{PAIRS_FILE}.partial"}
        if not path.is_dir() or any(each.name not in unbegun for each in path.iterdir()):
            raise InputError(f"{path} is neither empty nor a benchmark's folder; {REMEDY}")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is using {path}; let it end, or {REMEDY}") from None
    with lock:
        yield Folder(path, options)


def encode(document: object) -> bytes:
    """One line of JSON."""
    return _ADAPTERS[type(document)].dump_json(document) + b"\n"


def _decode(text: bytes, kind: type[T], place: str) -> T:
    try:
        document = json.loads(text)
        if (found := document["format"]) != FORMAT:
            raise InputError(
                f"{place} has format {found}, and this release reads {FORMAT}; {REMEDY}"
            )
        decoded: T = _ADAPTERS[kind].validate_python(document)
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{place} is damaged; {REMEDY}") from None
    return decoded
