"""Takes in instructions, which anyone may have published."""

from __future__ import annotations

from collections.abc import Callable

from drive_msgs import msg
from rclpy.node import Node
from rclpy.publisher import Publisher

from drive_stack.errors import InputError
from drive_stack.messages.dialogue import reply_msg, to_instruction
from drive_stack.outer.loop import MAX_CHARACTERS, TOO_LONG
from drive_stack.outer.replies import Reply, ending
from drive_stack.ros import topics
from drive_stack.world.plan import Outcome
from schedulingdsl import ScriptError, parse


def receive_instructions(
    node: Node,
    callback: Callable[[msg.Instruction], None],
    replies: Publisher,
    now_s: Callable[[], float],
) -> None:
    """Passes on those that can be read, and refuses the others."""

    def check(message: msg.Instruction) -> None:
        if fault := _fault(message):
            replies.publish(refusal(message.id, fault, now_s()))
        else:
            callback(message)

    topics.INSTRUCTION.subscribe(node, check)


def refusal(id_: str, reason: str, time_s: float) -> msg.Reply:
    return reply_msg(msg, Reply(time_s, 0, ending(Outcome.REFUSED, reason), Outcome.REFUSED), id_)


def _fault(message: msg.Instruction) -> str:
    if len(message.text) > MAX_CHARACTERS:
        return TOO_LONG
    try:
        if script := to_instruction(message).script:
            parse(script)
    except InputError as error:
        return str(error)
    except ScriptError as error:
        return f"the script is invalid at {error}"
    return ""
