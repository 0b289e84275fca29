"""The `instruct` action: a goal is an instruction, and its replies are the feedback and result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from drive_msgs import msg
from drive_msgs.action import Instruct
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from drive_stack.ros import topics
from drive_stack.world.plan import Outcome

KEEP_RESULT_S = 30


@dataclass
class _Goal:
    handle: ServerGoalHandle
    last_reply: Future = field(default_factory=Future)
    progress: msg.Progress = field(default_factory=msg.Progress)


class Goals:
    def __init__(
        self,
        node: Node,
        new_id: Callable[[], str],
        ask: Callable[[Instruct.Goal, str], None],
        cancel: Callable[[], None],
    ) -> None:
        self.open: dict[str, _Goal] = {}
        self._new_id, self._ask, self._cancel = new_id, ask, cancel
        self._server = ActionServer(
            node,
            Instruct,
            topics.INSTRUCT,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=self._on_cancel,
            result_timeout=KEEP_RESULT_S,
        )

    def on_reply(self, reply: msg.Reply) -> None:
        if (goal := self.open.get(reply.instruction_id)) is None:
            return
        if reply.outcome:
            self.open.pop(reply.instruction_id).last_reply.set_result(reply)
        else:
            goal.handle.publish_feedback(Instruct.Feedback(text=reply.text, progress=goal.progress))

    def on_progress(self, id_: str, progress: msg.Progress) -> None:
        goal = self.open[id_]
        if progress != goal.progress:
            goal.progress = progress
            goal.handle.publish_feedback(Instruct.Feedback(progress=progress))

    async def _execute(self, handle: ServerGoalHandle) -> Instruct.Result:
        if handle.is_cancel_requested:
            handle.canceled()
            return Instruct.Result(outcome=Outcome.CANCELLED)
        id_ = self._new_id()
        goal = self.open[id_] = _Goal(handle)
        self._ask(handle.request, id_)
        reply = await goal.last_reply
        if reply.outcome in (Outcome.DONE, Outcome.NO_ACTION):
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return Instruct.Result(outcome=reply.outcome, text=reply.text)

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if any(goal.handle is handle for goal in self.open.values()):
            self._cancel()
        return CancelResponse.ACCEPT
