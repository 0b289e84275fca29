"""Model calls take time. A line carries one at a time, and says when its reply has arrived."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Protocol

from drive_stack.outer.scheduler import Understanding
from drive_stack.world.scenario import FRAME_S

Work = Callable[[], Understanding | str]


class Answer(NamedTuple):
    value: Understanding | str
    started_s: float  # Scene time.
    latency_s: float


class Line(Protocol):
    def call(self, work: Work, now_s: float) -> None: ...

    def answer(self, now_s: float) -> Answer | None:
        """The reply to the last call, once it can be applied at the coming tick."""


class SimulatedLine:
    """Works at once, and withholds the reply for its measured latency, or for a fixed one."""

    def __init__(self, latency_s: float | None = None) -> None:
        self._latency_s = latency_s
        self._answer: Answer | None = None
        self._free_s = 0.0

    def call(self, work: Work, now_s: float) -> None:
        # A call that follows another within one tick starts when that one ends.
        follows = now_s <= self._free_s < now_s + FRAME_S
        self._answer = _timed(work, self._free_s if follows else now_s)
        if self._latency_s is not None:
            self._answer = self._answer._replace(latency_s=self._latency_s)
        self._free_s = self._answer.started_s + self._answer.latency_s

    def answer(self, now_s: float) -> Answer | None:
        return self._answer if self._free_s < now_s + FRAME_S - 1e-6 else None


class LiveLine:
    """Works on its own thread, for a world that does not wait. A fixed latency is a minimum."""

    def __init__(self, latency_s: float | None = None) -> None:
        self._latency_s = latency_s or 0.0
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")
        self._future: Future[Answer] = Future()

    def call(self, work: Work, now_s: float) -> None:
        self._future = self._worker.submit(_timed, work, now_s, self._latency_s)

    def answer(self, now_s: float) -> Answer | None:
        return self._future.result() if self._future.done() else None


def _timed(work: Work, started_s: float, at_least_s: float = 0.0) -> Answer:
    began = time.perf_counter()
    value = work()
    if (early := began + at_least_s - time.perf_counter()) > 0:
        time.sleep(early)
    return Answer(value, started_s, time.perf_counter() - began)
