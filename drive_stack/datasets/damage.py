"""Turns whatever a damaged or foreign file makes a reader trip over into one line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drive_stack.errors import InputError

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError)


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
