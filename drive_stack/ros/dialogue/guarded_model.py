"""A language model that may be absent, loading, broken or hung, and what stands in for it then."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from enum import StrEnum
from typing import Any, Protocol, TypeVar

from drive_stack.outer.scheduler import Brief, Interpreter, Scheduler, Understanding
from drive_stack.outer.template import TemplateScheduler

T = TypeVar("T")


class Model(Interpreter, Scheduler, Protocol): ...


class ModelState(StrEnum):
    ABSENT = "absent"
    LOADING = "loading"
    FAILED = "failed"
    READY = "ready"
    BUSY = "busy"
    HUNG = "hung"


_EXCUSES = {
    ModelState.ABSENT: "No language model is loaded.",
    ModelState.LOADING: "The language model is still loading.",
    ModelState.FAILED: "The language model could not be loaded.",
}


class GuardedModel:
    """Without the model, words get a question back and the template writes the scripts."""

    def __init__(self, load: Callable[[], Model | None], timeout_s: float) -> None:
        self.calls, self.latency_s = 0, 0.0
        self._timeout_s = timeout_s
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")
        self.loaded = self._worker.submit(load)
        self._call: Future[Any] = self.loaded
        self._called_at = time.monotonic()

    @property
    def state(self) -> ModelState:
        if not self.loaded.done():
            return ModelState.LOADING
        if self.loaded.exception():
            return ModelState.FAILED
        if self._call.done():
            return ModelState.READY if self.loaded.result() else ModelState.ABSENT
        overdue = time.monotonic() - self._called_at >= self._timeout_s
        return ModelState.HUNG if overdue else ModelState.BUSY

    def understand(self, text: str) -> Understanding:
        if understanding := self._ask(lambda model: model.understand(text)):
            return understanding
        excuse = _EXCUSES.get(self.state, "The language model is not answering.")
        return Understanding(question=f"{excuse} Could you type a plan?")

    def schedule(self, brief: Brief) -> str:
        return self._ask(lambda model: model.schedule(brief)) or TemplateScheduler().schedule(brief)

    def _ask(self, work: Callable[[Model], T]) -> T | None:
        if self.state is not ModelState.READY or not (model := self.loaded.result()):
            return None
        self._called_at = time.monotonic()
        call: Future[T] = self._worker.submit(work, model)
        self._call, log = call, logging.getLogger(__name__)
        try:
            return call.result(self._timeout_s)
        except TimeoutError:
            log.warning("the model has not answered in %g s", self._timeout_s)
        except Exception as error:
            # Whatever has gone wrong in the model, typed plans must still work.
            log.warning("the model failed: %r", error)
        finally:
            self.calls, self.latency_s = self.calls + 1, time.monotonic() - self._called_at
        return None
