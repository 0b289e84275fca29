"""Opens the SQLite files that hold nuPlan's logs and maps."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shapely.errors import ShapelyError

from drive_stack.datasets.damage import check_last_page, reading


@contextmanager
def connect(path: Path, what: str) -> Iterator[sqlite3.Connection]:
    """Immutable, so that no lock or journal is written beside the data."""
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    with (
        reading(path, what, sqlite3.Error, ShapelyError),
        closing(sqlite3.connect(uri, uri=True)) as connection,
    ):
        check_last_page(path)
        yield connection
