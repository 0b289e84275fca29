"""What is wrong with a script, and where."""

import difflib
import re
from collections.abc import Collection

_LONGEST_QUOTE = 40


class ScriptError(ValueError):
    """`line` and `column` count from 1, in the text as it was given."""

    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(line, column, cause)
        self.line = line
        self.column = column
        self.cause = cause

    @classmethod
    def at(cls, text: str, offset: int, cause: str) -> "ScriptError":
        before = split_lines(text[:offset])
        return cls(len(before), len(before[-1]) + 1, cause)

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.cause}"


def split_lines(text: str) -> list[str]:
    """As an editor shows them. `str.splitlines` also breaks at form feeds and the like."""
    return re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))


def quote(word: str) -> str:
    """A user's word, short and with control characters escaped."""
    return repr(word[:_LONGEST_QUOTE] + ("..." if len(word) > _LONGEST_QUOTE else ""))


def unknown(kind: str, word: str, known: Collection[str]) -> str:
    """The cause for a name that does not exist, with the nearest that does or else all of them."""
    spellings = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), spellings, n=1)
    remedy = f"did you mean {spellings[nearest[0]]}?" if nearest else f"use {one_of(known)}"
    return f"unknown {kind} {quote(word)}; {remedy}"


def one_of(choices: Collection[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last
