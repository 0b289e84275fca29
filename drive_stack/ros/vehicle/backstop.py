"""The `backstop` node: a second inner loop, which stops the car if the first goes while engaged."""

from __future__ import annotations

import sys
import time

from drive_msgs import msg
from rclpy.node import Node

from drive_stack.inner.interface import Decision
from drive_stack.messages.cycles import Intake
from drive_stack.ros import topics
from drive_stack.ros.diagnostics import ERROR, OK, WARN, Health, report
from drive_stack.ros.node import announce, every, run_node
from drive_stack.ros.parameters import BACKSTOP
from drive_stack.ros.ticker import Ticker
from drive_stack.ros.vehicle.commands import Commands
from drive_stack.ros.vehicle.inputs import MapDock, read_scene, read_setup, watch_override

CAUSE = "the inner loop has stopped commanding it"


class BackstopNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        setup, chassis, operation = read_setup(node)
        self._period_s, self._timeout_s = setup.settings.period_s, operation.command_timeout_s
        self._armed = False  # The car was engaged, and nobody has taken it back since.
        self._active = False
        self._silent_s = 0.0  # Counted in ticks, so that a stall of this node does not add to it.
        self._heard_at = 0.0  # On the steady clock, by which the inner loop knows that it stalled.
        self._mode = msg.Engagement.MODE_SHADOW

        self._commands = Commands(node, chassis.max_accel_mps2)
        self._replies = topics.REPLY.publisher(node)
        # To stop on an old scene is better than not to stop.
        self._ticker = Ticker(node, setup, self._on_tick, read_scene)
        self._ticker.hold = CAUSE
        # Above the inner loop, which could otherwise keep it from a core by spinning.
        priority = operation.priority and operation.priority + 1
        self._maps = MapDock(node, self._ticker, chassis.max_speed_mps, priority)
        self._scene = topics.Latest(node, topics.SCENE)
        watch_override(node, self._on_override)
        topics.ENGAGEMENT.subscribe(node, self._on_engagement)
        every(node, self._period_s, self._on_timer)
        report(node, self._health)

    def _on_engagement(self, message: msg.Engagement) -> None:
        self._mode, self._heard_at = message.mode, time.monotonic()
        if message.engaged:
            self._armed, self._active, self._silent_s = True, False, 0.0
        elif message.mode == message.MODE_RELEASED:
            self._armed = self._active = False

    def _on_override(self, overridden: bool) -> None:
        if overridden and self._active:
            announce(self._node, self._replies, "Disengaged: the driver has taken over.")
        if overridden:
            self._armed = self._active = False

    def _on_timer(self) -> None:
        ticker = self._ticker
        if self._active or self._mode != msg.Engagement.MODE_DRIVING or not ticker.loaded:
            self._maps.load(commanding=self._active)
        self._silent_s += self._period_s
        silent_s = min(self._silent_s, time.monotonic() - self._heard_at)
        gone = silent_s > self._timeout_s or self._mode == msg.Engagement.MODE_SHADOW
        if self._armed and gone and not self._active and ticker.loaded:
            self._active = True
            ticker.restart()
            announce(self._node, self._replies, f"Holding the car: {CAUSE}.")
        if self._active:
            if scene := self._scene.take():
                ticker.on_scene(scene)
            ticker.watch()

    def _on_tick(self, _: Intake, decision: Decision, __: float) -> None:
        self._commands.publish(decision, engaged=self._active)

    def _health(self) -> Health:
        if self._active:
            return Health(ERROR, f"holding the car: {CAUSE}", {})
        if not self._ticker.loaded:
            return Health(WARN, "waiting for the map", {})
        return Health(OK, "armed" if self._armed else "standing by", {})


def main() -> int:
    return run_node(BACKSTOP, BackstopNode)


if __name__ == "__main__":
    sys.exit(main())
