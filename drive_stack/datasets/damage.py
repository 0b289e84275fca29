"""Turns whatever a damaged or foreign file makes a reader trip over into one line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drive_stack.errors import InputError

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


@contextmanager
def reading(path: Path, what: str, *errors: type[Exception]) -> Iterator[None]:
    """`what` names the format, as in "a nuPlan log". `errors` are those of its parser."""
    symptoms: tuple[type[Exception], ...] = (*MALFORMED, *errors)
    try:
        yield
    except symptoms as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise InputError(
            f"{path} is damaged or is not {what} ({cause[:120]}); check it, or fetch it again"
        ) from error


def check_last_page(database: Path) -> None:
    """SQLite notices a missing page, but reads the rest of a cut one as zeros."""
    with database.open("rb") as file:
        header = file.read(18)
    if header.startswith(b"SQLite format 3"):
        page_bytes = int.from_bytes(header[16:])  # 1 stands for the largest.
        if database.stat().st_size % (page_bytes if page_bytes > 1 else 2**16):
            raise ValueError("it is cut short")
