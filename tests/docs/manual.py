"""Takes the manual's pages apart into examples, commands and prose."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
SHELLS = ("", "sh", "console")

_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"(?:^|[ |])(drive-stack .*|launch drive_stack .*)")


class Example(NamedTuple):
    language: str
    text: str


class Command(NamedTuple):
    words: list[str]  # The arguments of `drive-stack`.
    stdin: str = ""
    output: str | None = None  # If the page shows it.


def read(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return [Example(*found) for found in _FENCE.findall(read(page))]


def prose(page):
    return _FENCE.sub("", read(page))


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def commands(example):
    """In a `console` example, each command follows a `$` and is followed by its output."""
    text = example.text.replace("\\\n", " ")
    if example.language == "console":
        lines = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE)
    else:
        lines = [(line, None) for line in text.splitlines() if example.language in SHELLS]
    for line, output in lines:
        if found := _COMMAND.search(line.partition(" # ")[0]):
            before = shlex.split(line[: found.start()])
            stdin = before[1] + "\n" if before[:1] == ["echo"] else ""
            yield Command(_arguments(found[1]), stdin, output)


def _arguments(command):
    """`ros2 launch` becomes the command that takes the same arguments."""
    program, *words = shlex.split(command)
    if program == "drive-stack":
        return words
    launches = {
        "sim.launch.py": ["launch"],
        "vehicle.launch.py": ["launch", "vehicle"],
        "autoware.launch.py": ["autoware"],
    }
    return launches[words[1]] + words[2:]
