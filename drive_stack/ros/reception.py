"""Takes in instructions, which anyone may have published."""

from __future__ import annotations

from collections.abc import Callable

from drive_msgs import msg
from rclpy.node import Node
from rclpy.publisher import Publisher

from drive_stack.errors import InputError
from drive_stack.outer.replies import Reply, ending
from drive_stack.ros import topics
from drive_stack.ros.messages.dialogue import reply_msg, to_instruction
from drive_stack.world.plan import Outcome


def receive_instructions(
    node: Node,
    callback: Callable[[msg.Instruction], None],
    replies: Publisher,
    now_s: Callable[[], float],
) -> None:
    """Passes on those that can be read, and refuses the others."""

    def check(message: msg.Instruction) -> None:
        try:
            to_instruction(message)
        except InputError as error:
            refusal = Reply(now_s(), 0, ending(Outcome.REFUSED, str(error)), Outcome.REFUSED)
            replies.publish(reply_msg(refusal, message.id))
        else:
            callback(message)

    topics.INSTRUCTION.subscribe(node, check)
