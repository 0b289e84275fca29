"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something that the user gave cannot be used. The message is one line: cause, then remedy."""


@contextmanager
def train_extra() -> Iterator[None]:
    """Around an import that needs torch, or another library that the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"this needs {error.name}; run pip install '.[train]'") from None
