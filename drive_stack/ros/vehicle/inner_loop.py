"""The `inner_loop` node of a vehicle, which commands it only while it is engaged."""

from __future__ import annotations

import math
import sys
import time
from functools import partial

from drive_msgs import msg
from rclpy.node import Node
from std_srvs.srv import SetBool

from drive_stack.inner.interface import Decision
from drive_stack.inner.senses import STALE_S
from drive_stack.messages.cycles import Intake
from drive_stack.messages.driving import status_msg
from drive_stack.messages.fields import stamped
from drive_stack.ros import topics
from drive_stack.ros.diagnostics import Health, report
from drive_stack.ros.node import POLL_S, announce, every, run_node, seconds_of
from drive_stack.ros.parameters import INNER_LOOP
from drive_stack.ros.ticker import Ticker
from drive_stack.ros.vehicle.commands import Commands
from drive_stack.ros.vehicle.inputs import MapDock, read_fresh_scene, read_setup, watch_override
from drive_stack.ros.witness import Witness

SHADOW, DRIVING = msg.Engagement.MODE_SHADOW, msg.Engagement.MODE_DRIVING
HOLDING, RELEASED = msg.Engagement.MODE_HOLDING, msg.Engagement.MODE_RELEASED

_ANNOUNCEMENTS = {
    SHADOW: "In shadow mode: {}.",
    DRIVING: "Engaged.",
    HOLDING: "Holding the car: {}.",
    RELEASED: "Disengaged: {}.",
}


class VehicleLoopNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        setup, chassis, self._operation = read_setup(node)
        self._mode, self._reason = SHADOW, ""
        self._overridden = False
        self._scene_s = -math.inf
        self._ticked_at = 0.0  # On the steady clock.

        self._commands = Commands(node, chassis.max_accel_mps2)
        self._status = topics.STATUS.publisher(node)
        self._engagement = topics.ENGAGEMENT.publisher(node)
        self._replies = topics.REPLY.publisher(node)
        witness = Witness(node) if self._operation.out else None
        self._ticker = Ticker(node, setup, self._on_tick, partial(read_fresh_scene, node), witness)
        self._maps = MapDock(node, self._ticker, chassis.max_speed_mps, self._operation.priority)
        watch_override(node, self._on_override)
        topics.SCENE.best_effort().subscribe(node, self._ticker.on_scene)
        self._ticker.listen()
        node.create_service(SetBool, topics.ENGAGE, self._on_engage)
        every(node, POLL_S, self._tend_map)
        report(node, self._health)
        self._enter(SHADOW, "the inner loop has started")

    @property
    def _engaged(self) -> bool:
        return self._mode in (DRIVING, HOLDING)

    def _on_tick(self, intake: Intake, decision: Decision, tick_ms: float) -> None:
        now, scene_s = time.monotonic(), intake.observation.time_s
        if self._engaged and now - self._ticked_at > self._operation.command_timeout_s:
            # The backstop has the car by now, or a driver whose override this node slept through.
            self._enter(SHADOW, f"the inner loop stalled for {now - self._ticked_at:.1f} s")
        self._commands.publish(decision, engaged=self._engaged)
        self._status.publish(status_msg(msg, decision.status, tick_ms))
        self._publish_engagement()

        rewound = "the clock was set back" if scene_s < self._scene_s - STALE_S else ""
        self._ticked_at, self._scene_s = now, scene_s
        fault = rewound or decision.status.fault
        if fault and self._mode == DRIVING and not self._operation.resume_after_fault:
            self._enter(HOLDING, fault)

    def _on_override(self, overridden: bool) -> None:
        self._overridden = overridden
        if overridden and self._engaged:
            self._enter(RELEASED, "the driver has taken over")

    def _on_engage(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if not request.data:
            self._enter(RELEASED, "that was asked for")
        elif obstacle := self._obstacle():
            response.message = f"cannot engage: {obstacle}"
            return response
        elif self._mode != DRIVING:
            self._ticker.restart()
            self._ticker.hold = ""
            self._ticker.step()  # A loop's first tick is its slowest, so it comes first.
            self._enter(DRIVING)
        response.success, response.message = True, self._mode
        return response

    def _obstacle(self) -> str:
        ticker = self._ticker
        if self._overridden:
            return "the driver is overriding"
        if ticker.status is None:
            return ticker.health().message
        if self._maps.waiting:
            return "the car must stop for the new map"
        if ticker.status.fault not in ("", ticker.hold):
            return ticker.status.fault
        return "the scene is late" if ticker.late else ""

    def _tend_map(self) -> None:
        if self._maps.waiting and self._mode == DRIVING:
            self._enter(HOLDING, "the map or the route has changed")
        elif self._maps.load(commanding=self._engaged):
            self._ticker.step()

    def _enter(self, mode: str, reason: str = "") -> None:
        self._mode, self._reason = mode, reason
        self._ticker.hold = "I must be engaged again" if mode == HOLDING else ""
        self._publish_engagement()
        announce(self._node, self._replies, _ANNOUNCEMENTS[mode].format(reason))

    def _publish_engagement(self) -> None:
        engagement = msg.Engagement(engaged=self._engaged, mode=self._mode, reason=self._reason)
        self._engagement.publish(stamped(engagement, seconds_of(self._node)))

    def _health(self) -> Health:
        health = self._ticker.health()
        return health._replace(values={"mode": self._mode, "reason": self._reason, **health.values})


def main() -> int:
    return run_node(INNER_LOOP, VehicleLoopNode)


if __name__ == "__main__":
    sys.exit(main())
