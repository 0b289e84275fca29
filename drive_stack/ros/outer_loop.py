"""The `outer_loop` node: instructions and status in; orders and replies out."""

from __future__ import annotations

import sys
from collections import deque

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.messages.dialogue import output_msg, to_instruction
from drive_stack.messages.driving import to_status
from drive_stack.options import Options
from drive_stack.outer.calls import LiveLine, SimulatedLine
from drive_stack.ros import topics
from drive_stack.ros.node import read_parameters, run_node
from drive_stack.ros.parameters import OUTER_LOOP, Timing
from drive_stack.ros.reception import receive_instructions
from drive_stack.sim.assembly import build_outer


class OuterLoopNode:
    def __init__(self, node: Node) -> None:
        options, timing = read_parameters(node, Options), read_parameters(node, Timing)
        self._orders = topics.ORDER.publisher(node)
        self._replies = topics.REPLY.publisher(node)
        self._output = topics.OUTPUT.publisher(node)
        self._unnumbered: deque[str] = deque()  # The ids of instructions that await a step.
        self._ids: dict[int, str] = {}  # Those of the open tasks.
        self._time_s = 0.0

        # Words may come from `drive-stack say` at any time, so only a typed run does without.
        typed = options.plan is not None or options.script is not None
        line = (LiveLine if timing.realtime else SimulatedLine)(options.latency)
        self._loop = build_outer(
            options, line, with_model=options.scheduler == "model" or not typed
        )

        # Subscribing only now tells the bridge that the model is loaded.
        if timing.realtime:
            topics.STATUS.subscribe(node, self._on_status)
            receive_instructions(node, self._on_instruction, self._replies, lambda: self._time_s)
        else:
            topics.subscribe_with_tick(node, topics.STATUS, self._on_tick)

    def _on_tick(self, status: msg.Status, tick: msg.Tick) -> None:
        for instruction in tick.instructions:
            self._on_instruction(instruction)
        self._on_status(status)

    def _on_instruction(self, message: msg.Instruction) -> None:
        self._loop.hear(to_instruction(message))
        self._unnumbered.append(message.id)

    def _on_status(self, message: msg.Status) -> None:
        status = to_status(message)
        self._time_s, output = status.time_s, self._loop.step(status)
        self._ids |= {heard.task: self._unnumbered.popleft() for heard in output.heard}
        whole = output_msg(msg, output, status.time_s, self._ids)
        for order in whole.orders:
            self._orders.publish(order)
        for reply in whole.replies:
            self._replies.publish(reply)
            if reply.outcome:
                del self._ids[reply.task]
        self._output.publish(whole)


def main() -> int:
    return run_node(OUTER_LOOP, OuterLoopNode)


if __name__ == "__main__":
    sys.exit(main())
