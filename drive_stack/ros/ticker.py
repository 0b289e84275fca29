"""Steps an inner loop on each scene, and on the steady clock when scenes do not come."""

from __future__ import annotations

import gc
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from drive_msgs import msg
from rclpy.node import Node
from std_msgs.msg import String

from drive_stack.errors import InputError
from drive_stack.inner.interface import Decision, Status
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.senses import STALE_S
from drive_stack.messages.cycles import Intake, Setup
from drive_stack.messages.dialogue import to_order
from drive_stack.messages.driving import to_observation
from drive_stack.messages.roadmap import to_roadmap
from drive_stack.ros import topics
from drive_stack.ros.diagnostics import ERROR, OK, WARN, Health
from drive_stack.ros.dialogue.urgent import SCRIPTS, OrderGate
from drive_stack.ros.node import every, seconds_of
from drive_stack.ros.witness import Witness
from drive_stack.world.plan import parse_plan
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import Observation

LATE_S = 0.15  # Even at the lowest rate, a scene that is later than this has been missed.
RECENT_TICKS = 200


class _Sighting(NamedTuple):
    observation: Observation
    steady_s: float  # When it came,
    clock_s: float  # and the same on the node's clock.


class Ticker:
    def __init__(
        self,
        node: Node,
        setup: Setup,
        act: Callable[[Intake, Decision, float], None],
        read: Callable[[msg.Scene], Observation] = to_observation,
        witness: Witness | None = None,
    ) -> None:
        """`act` is also given the tick's milliseconds. `read` raises ValueError to drop a scene."""
        self._orders = OrderGate()
        self.hold = ""
        self.status: Status | None = None
        self._node, self._setup, self._act, self._read = node, setup, act, read
        self._witness = witness
        self._loop: InnerLoop | None = None
        self._sighting: _Sighting | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=RECENT_TICKS)  # Start and length.
        self._ticks = self._overruns = self._dropped = 0
        self._complaint = ""  # Why the latest scene was dropped.

    @property
    def loaded(self) -> bool:
        return self._loop is not None

    @property
    def late(self) -> bool:
        return self._sighting is None or self._elapsed_s(self._sighting) > LATE_S

    def listen(self) -> None:
        """Takes orders from their topics, and goes on without scenes to a controlled stop."""
        topics.ORDER.subscribe(self._node, self.on_order)
        topics.URGENT.subscribe(self._node, self._on_urgent)
        every(self._node, self._setup.settings.period_s, self.watch)

    def load(self, map_: msg.Map) -> None:
        """If the map cannot be used, the last one stays."""
        self._begin(to_roadmap(map_), map_)
        gc.freeze()  # A full collection would walk the whole map, for longer than a tick.

    def restart(self) -> None:
        """A new loop, which knows of no instruction."""
        self._begin(self._roadmap, self._map)

    def on_order(self, message: msg.Order) -> None:
        try:
            self._orders.add(to_order(message))
        except InputError as error:
            self._node.get_logger().warning(f"dropped an order: {error}", throttle_duration_sec=1)

    def on_scene(self, message: msg.Scene) -> None:
        try:
            observation, self._complaint = self._read(message), ""
        except ValueError as error:
            self._complaint = f"dropped a scene: {error}"
            self._dropped += 1
            self._node.get_logger().warning(self._complaint, throttle_duration_sec=5)
        else:
            self._sighting = _Sighting(observation, time.monotonic(), seconds_of(self._node))
            self._tick(observation, None)

    def watch(self) -> None:
        if self.late:
            self.step()

    def step(self) -> None:
        """On the latest scene. If that is old, the loop is told how old."""
        if sighting := self._sighting:
            now_s = sighting.observation.time_s + self._elapsed_s(sighting)
            self._tick(sighting.observation, now_s if self.late else None)

    def health(self) -> Health:
        if self.status is None:
            missing = "a scene" if self._loop else "the map"
            return Health(WARN, self._complaint or f"waiting for {missing}", {})
        starts, lengths = np.array(self._recent).T
        median, p99, longest = np.percentile(lengths * 1e3, [50, 99, 100]).round(2)
        values = {
            "rate_hz": round(len(starts) / (time.monotonic() - starts[0]), 1),
            "tick_ms_p50": median,
            "tick_ms_p99": p99,
            "tick_ms_max": longest,
            "ticks": self._ticks,
            "ticks_over_a_period": self._overruns,
            "dropped_scenes": self._dropped,
            "planner": self.status.planner,
        }
        if self.status.fault:
            causes = filter(None, [self.status.fault, self._complaint])
            return Health(ERROR, f"stopping: {'; '.join(causes)}", values)
        if self.status.emergency:
            return Health(WARN, f"braking hard for {self.status.emergency}", values)
        if p99 > self._setup.settings.period_s * 1e3:
            return Health(WARN, "ticks take longer than a period", values)
        return Health(OK, "running", values)

    def _begin(self, roadmap: RoadMap, map_: msg.Map) -> None:
        setup = self._setup
        self._loop = InnerLoop(roadmap, tuple(map_.route), setup.settings, setup.vehicle)
        self._roadmap, self._map = roadmap, map_
        self._orders.forget()
        if self._witness:
            self._witness.begin(setup, map_)

    def _tick(self, observation: Observation, now_s: float | None) -> None:
        if self._loop is None:
            return
        began, orders = time.monotonic(), self._orders.take(now_s or observation.time_s)
        self._loop.hold = self.hold
        decision = self._loop.step(observation, orders, now_s)
        tick_s, self.status = time.monotonic() - began, decision.status
        intake = Intake(observation, orders, now_s, self.hold)
        self._act(intake, decision, tick_s * 1e3)
        if self._witness:
            self._witness.tell(intake, decision, tick_s * 1e3)
        self._recent.append((began, tick_s))
        self._ticks += 1
        self._overruns += tick_s > self._setup.settings.period_s

    def _elapsed_s(self, sighting: _Sighting) -> float:
        """A simulated clock may run slowly, but not for longer than input stays fresh."""
        steady_s = time.monotonic() - sighting.steady_s
        if steady_s > STALE_S:
            return steady_s
        return min(steady_s, seconds_of(self._node) - sighting.clock_s)

    def _on_urgent(self, message: String) -> None:
        try:
            if (plan := parse_plan(message.data)) not in SCRIPTS:
                raise InputError("only stop, pull_over and cancel are urgent")
        except InputError as error:
            self._node.get_logger().warning(f"dropped a plan: {error}", throttle_duration_sec=1)
        else:
            self._orders.add_urgent(plan)
