"""Notices when the inner loop no longer has the task that the outer loop gave it."""

from __future__ import annotations

import time
from dataclasses import replace

from drive_stack.inner.interface import Progress, Status
from drive_stack.world.plan import Outcome

PATIENCE_S = 1.0
LONGEST_TICK_S = 0.1  # A longer wait for a status is not time in which an order could be taken.
REASON = "the car was stopped, engaged or restarted meanwhile"


class Tether:
    def __init__(self) -> None:
        self._task: int | None = None
        self._unseen_s = self._checked_at = 0.0

    def tie(self, task: int) -> None:
        if task != self._task:
            self._task, self._unseen_s = task, 0.0

    def check(self, status: Status) -> Status:
        """The status, with a lost task shown as cancelled, so that its instruction ends."""
        before, self._checked_at = self._checked_at, time.monotonic()
        # A loop that cannot see the road takes no orders, but keeps them.
        if self._task is None or status.progress.task == self._task or status.fault:
            self._unseen_s = 0.0
            return status
        self._unseen_s += min(self._checked_at - before, LONGEST_TICK_S)
        if self._unseen_s < PATIENCE_S:
            return status
        task, self._task = self._task, None
        return replace(status, progress=Progress(task, outcome=Outcome.CANCELLED, reason=REASON))
