"""The open instructions, and the answers to those that the outer loop leaves unanswered."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from drive_stack.inner.interface import URGENT, Progress, Status
from drive_stack.outer.replies import Reply, ending, promise
from drive_stack.world.plan import Outcome, Plan

MAX_OPEN = 64
ECHO_S = 0.5  # By then, an outer loop that is alive has made an urgent plan its own.
PATIENCE_S = 4.0
UNANSWERED = "a loop is not answering"


@dataclass
class _Entry:
    task: int | None = None  # Its number in the inner loop.
    unpromised: Plan = ()  # An urgent plan that nobody has said back yet.
    silent_s: float = 0.0  # Since the outer loop last showed that it has the instruction.


class Ledger:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._closed: deque[str] = deque(maxlen=4 * MAX_OPEN)  # A reply can overtake its cause.

    def __len__(self) -> int:
        return len(self._entries)

    def open(self, id_: str, urgent: Plan = ()) -> bool:
        """False if there is no room. An urgent plan makes room, by forgetting the oldest."""
        if len(self) >= MAX_OPEN and not urgent:
            return False
        if len(self) >= 2 * MAX_OPEN:
            del self._entries[next(iter(self._entries))]
        if id_ and id_ not in self._closed:
            self._entries[id_] = _Entry(unpromised=urgent)
            if urgent:
                self.number(id_, URGENT)
        return True

    def number(self, id_: str, task: int) -> None:
        """A number names only its latest holder, since a restarted outer loop counts anew."""
        for each, entry in self._entries.items():
            if each == id_:
                entry.task = task
            elif entry.task == task:
                entry.task = None

    def vouch(self, ids: Iterable[str]) -> None:
        for entry in filter(None, map(self._entries.get, ids)):
            entry.silent_s, entry.unpromised = 0.0, ()

    def close(self, id_: str) -> None:
        self._entries.pop(id_, None)
        self._closed.append(id_)

    def runs(self, id_: str, status: Status) -> bool:
        """Whether the progress in the status is that of the instruction."""
        entry, progress = self._entries.get(id_), status.progress
        if entry is None or entry.task != progress.task:
            return False
        # Urgent plans share their number, with each other and with having no task at all.
        return entry.task != URGENT or (entry.silent_s >= ECHO_S and progress != Progress())

    def audit(
        self, elapsed_s: float, status: Status, *, fresh: bool
    ) -> Iterator[tuple[str, Reply]]:
        """What to say in the outer loop's place. Without a fresh status, the inner loop is gone."""
        now_s = status.time_s
        for id_, entry in list(self._entries.items()):
            entry.silent_s += elapsed_s
            if entry.silent_s < (ECHO_S if entry.task == URGENT else PATIENCE_S):
                continue
            taken = fresh and self.runs(id_, status)
            progress = status.progress if taken else Progress()
            if taken and entry.unpromised:
                yield id_, Reply(now_s, progress.task, promise(entry.unpromised))
                entry.unpromised = ()
            if progress.outcome or (not taken and entry.silent_s > PATIENCE_S):
                outcome = progress.outcome or Outcome.GAVE_UP
                text = ending(outcome, progress.reason if taken else UNANSWERED)
                self.close(id_)
                yield id_, Reply(now_s, progress.task, text, outcome)
