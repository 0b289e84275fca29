"""Runs a command as a user would, and measures it from outside."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

import psutil

from drive_stack.errors import InputError
from drive_stack.perf.figures import Figure

SAMPLE_S = 0.2


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # The most that it and its descendants were seen to hold at once.

    def figures(self, what: str) -> Iterator[Figure]:
        yield Figure(what, self.seconds, "s")
        yield Figure("  memory", self.megabytes, "MB")


def drive_stack(*arguments: object) -> Cost:
    return python("-m", "drive_stack", *arguments)


def python(*arguments: object) -> Cost:
    command, began, most = [sys.executable, *map(str, arguments)], time.perf_counter(), 0
    with (
        psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        ended = thread.submit(lambda: (process.communicate()[1], time.perf_counter()))
        while wait([ended], SAMPLE_S).not_done:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(each.memory_info().rss for each in family))
    errors, ended_s = ended.result()
    if process.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[-1]
        raise InputError(f"cannot time '{' '.join(command[1:])}': {cause}")
    return Cost(ended_s - began, most / 1e6)
