"""Reads a text file that a user wrote."""

import re
import sys
from pathlib import Path

from drive_stack.errors import InputError

_FENCE = re.compile(r"^`{3,}[\w -]*$", re.MULTILINE)


def read_text(path: str | Path) -> str:
    """UTF-8 with or without a byte order mark, and any line ending. `-` is standard input."""
    try:
        source = sys.stdin.fileno() if path == "-" else Path(path).expanduser()
        with open(source, encoding="utf-8-sig", closefd=path != "-") as file:
            return file.read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None


def unfenced(text: str) -> str:
    """Without the code fence that it was pasted with. Every line keeps its number."""
    return _FENCE.sub("", text)
