"""Long-lived workers that take one job at a time, and are replaced if they die.

A new process imports this module before any other, so it must not import NumPy.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from drive_stack.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
Job = TypeVar("Job")
THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Crash:
    cause: str


def guarded(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | Crash:
    try:
        return work(*args, **kwargs)
    except Exception as error:
        named = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        return Crash(named + one_line(error))


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())


class Crew:
    def __init__(self, hire: Callable[[], Executor], size: int) -> None:
        self._hire, self._size = hire, size
        self._workers: list[Executor] = []

    def run(self, work: Callable[[Job], T], jobs: Iterable[Job]) -> Iterator[tuple[Job, T | Crash]]:
        """Jobs start in order and are yielded as they end.

        A job whose worker dies is tried once more, as the cause may have been the machine.
        """
        waiting = deque((job, False) for job in jobs)
        while len(self._workers) < min(self._size, len(waiting)):
            self._workers.append(self._hire())
        idle = list(range(len(self._workers)))
        busy: dict[Future[Any], tuple[int, Job, bool]] = {}
        while waiting or busy:
            while waiting and idle:
                place, (job, retried) = idle.pop(), waiting.popleft()
                busy[self._start(place, work, job)] = place, job, retried
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                place, job, retried = busy.pop(future)
                idle.append(place)
                if not future.exception():
                    yield job, future.result()
                    continue
                self._replace(place)
                if retried:
                    yield job, Crash("the process that ran it died, twice")
                else:
                    waiting.appendleft((job, True))

    def map(self, work: Callable[[Job], T], jobs: Sequence[Job]) -> Iterator[T]:
        """Results in the order of their distinct, hashable jobs, where none may be lost."""
        ended: dict[Job, T | Crash] = {}
        running = self.run(work, jobs)
        for job in jobs:
            while job not in ended:
                ended.update([next(running)])
            if isinstance(result := ended.pop(job), Crash):
                raise InputError(f"a worker failed: {result.cause}")
            yield result

    def close(self) -> None:
        for worker in self._workers:
            worker.shutdown()

    def _start(self, place: int, work: Callable[[Job], T], job: Job) -> Future[Any]:
        try:
            return self._workers[place].submit(guarded, work, job)
        except BrokenExecutor:  # It died while it had nothing to do.
            self._replace(place)
            return self._workers[place].submit(guarded, work, job)

    def _replace(self, place: int) -> None:
        """If no worker can start at all, that is not the job's failure."""
        self._workers[place].shutdown()
        self._workers[place] = self._hire()
        if error := self._workers[place].submit(os.getpid).exception():
            raise InputError(f"a worker cannot start ({one_line(error)}); mend that and rerun")


def local_process() -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=settle_in)


def settle_in() -> None:
    """One thread of arithmetic, no notice of Ctrl-C, and no life beyond the parent's."""
    os.environ.update(dict.fromkeys(THREAD_COUNTS, "1"))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
