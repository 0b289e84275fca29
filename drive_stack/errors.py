"""The one error that users are meant to see."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from drive_stack.terminal import printable

BAD_INPUT, INTERRUPTED = 2, 130  # Exit codes.


class InputError(Exception):
    """Something that the user gave cannot be used. The message is one line: cause, then remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))  # It may quote a file or a passenger.


def suggestion(word: str, known: Collection[str], plural: str) -> str:
    """The remedy for a name that does not exist: the nearest that does, or else all of them."""
    close = difflib.get_close_matches(word, known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"the {plural} are {', '.join(known)}"


@contextmanager
def train_extra() -> Iterator[None]:
    """Around an import that needs torch, or another library that the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        # Not by this project's name, which in an index would be someone else's package.
        remedy = "pip install matplotlib peft torch transformers trl"
        raise InputError(f"this needs {error.name}; run {remedy}") from None
