"""Follows the outer loop's work, so that every instruction ends even if that loop dies."""

from __future__ import annotations

from dataclasses import replace

from drive_msgs import msg

from drive_stack.inner.interface import Status
from drive_stack.messages.dialogue import output_msg, to_instruction
from drive_stack.outer.loop import Heard, Output
from drive_stack.outer.replies import Reply
from drive_stack.sim.transcript import SCENARIO_ENDED, last_replies

_DEAF = "I can no longer take instructions"


class Understudy:
    def __init__(self) -> None:
        self._unheard: list[msg.Instruction] = []
        self._open: dict[int, str] = {}  # Each task's instruction id.
        self._tasks = 0
        self._ordered = 0  # The task that the inner loop was last given.
        self._announced = False

    def expect(self, instruction: msg.Instruction) -> None:
        """Notes one that is on its way to the outer loop."""
        self._unheard.append(instruction)

    def follow(self, output: msg.Output) -> None:
        """Takes every output, this object's own included."""
        for heard in output.heard:
            self._tasks, self._open[heard.task] = heard.task, heard.instruction.id
            if self._unheard and self._unheard[0].id == heard.instruction.id:
                del self._unheard[0]
        for order in output.orders:
            self._ordered = order.task
        for reply in output.replies:
            if reply.outcome:
                self._open.pop(reply.task, None)

    def answer(self, status: Status) -> msg.Output:
        """In the dead loop's place. The inner loop may yet finish the task that it was given."""
        notices = (
            [] if self._announced else [Reply(status.time_s, 0, f"{_DEAF}, but will drive on.")]
        )
        self._announced = True
        return self._give_up(status, _DEAF, Output(replies=notices), spared=self._ordered)

    def close(self, status: Status) -> msg.Output:
        """As `Transcript.close`, but in replies that reach whoever asked."""
        return self._give_up(status, SCENARIO_ENDED, Output(), spared=None)

    def _give_up(
        self, status: Status, reason: str, output: Output, spared: int | None
    ) -> msg.Output:
        now_s = status.time_s
        unheard = dict(enumerate(self._unheard, start=self._tasks + 1))
        ids = self._open | {task: message.id for task, message in unheard.items()}
        for task, message in unheard.items():
            output.heard.append(Heard(task, replace(to_instruction(message), at_s=now_s)))
        output.replies.extend(last_replies(ids, status, reason, spared))
        return output_msg(msg, output, now_s, ids)
