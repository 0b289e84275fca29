"""Feeds a recorder from the loops' topics."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from drive_msgs import msg
from rclpy.node import Node
from rclpy.serialization import serialize_message

from drive_stack.errors import InputError
from drive_stack.messages.fields import Message
from drive_stack.recording.definitions import PACKAGE, decoder
from drive_stack.recording.recorder import FLUSH_S, Recorder
from drive_stack.ros import topics
from drive_stack.ros.node import every


class Tap:
    """Takes messages as bytes, which spares rclpy's slow building of them."""

    def __init__(self, node: Node, recorder: Recorder) -> None:
        self.recorder = recorder
        self.ticks = 0
        self._node = node
        self._decode_output = decoder(f"{PACKAGE}Output")
        self._loops: set[int] = set()
        self._early: deque[Message] = deque(maxlen=topics.CYCLE.qos.depth)  # Before their start.
        self.follow(topics.START, self._on_start)
        self.follow(topics.CYCLE, self._on_cycle)
        self.follow(topics.CALL, lambda call: recorder.add("call", call))
        self.follow(topics.REPLY, recorder.add_reply)
        every(node, FLUSH_S, recorder.flush)
        node.context.on_shutdown(partial(_close, recorder))

    def follow(self, topic: topics.Topic, callback: Callable[[Message], None]) -> None:
        decode = decoder(PACKAGE + topic.type.__name__)  # Generates code, so not during a tick.
        self._node.create_subscription(
            topic.type, topic.name, lambda data: callback(decode(data)), topic.qos, raw=True
        )

    def add_output(self, output: msg.Output) -> None:
        self.recorder.add_output(self._decode_output(serialize_message(output)))

    def _on_start(self, start: Message) -> None:
        self._loops.add(start.loop)
        self.recorder.add_start(start)
        for _ in range(len(self._early)):
            self._on_cycle(self._early.popleft())

    def _on_cycle(self, cycle: Message) -> None:
        if cycle.loop in self._loops:
            self.ticks += 1
            self.recorder.add_cycle(cycle)
        else:
            self._early.append(cycle)


def _close(recorder: Recorder) -> None:
    with suppress(InputError):  # The bag stays unfinished, which can still be read.
        recorder.close()
