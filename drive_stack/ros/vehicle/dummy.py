"""A simulated vehicle on the vehicle launch's topics, for tests and benchmarks."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from drive_msgs import msg
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from drive_stack.messages.driving import scene_msg, to_control
from drive_stack.messages.roadmap import map_msg
from drive_stack.ros import topics
from drive_stack.ros.node import every
from drive_stack.sim.substeps import SubstepSimulator
from planners.vehicle import Control


class DummyVehicle:
    """It has no safeguard of its own: it acts on the last control for as long as none follows."""

    def __init__(
        self, node: Node, simulator: SubstepSimulator, *, use_sim_time: bool = False
    ) -> None:
        self.simulator = simulator
        self.control = Control(0.0, 0.0)
        self.clock_offset_s = 0.0
        self.send: Callable[[msg.Scene], None] = self._send
        self.maps, self.scenes = topics.MAP.publisher(node), topics.SCENE.publisher(node)
        self._clock = topics.CLOCK.publisher(node) if use_sim_time else None
        self.maps.publish(map_msg(msg, simulator.scenario.roadmap, simulator.scenario.route))
        topics.VEHICLE_CONTROL.subscribe(node, self._on_control)
        every(node, simulator.period_s, self._step)

    def _on_control(self, message: msg.Control) -> None:
        self.control = to_control(message)

    def _step(self) -> None:
        if self.simulator.finished:
            return
        self.simulator.advance(self.control)
        observation = self.simulator.observe()
        time_s = observation.time_s + self.clock_offset_s if self._clock else time.time()
        self.send(scene_msg(msg, replace(observation, time_s=time_s)))

    def _send(self, scene: msg.Scene) -> None:
        if self._clock:
            self._clock.publish(Clock(clock=scene.header.stamp))
        self.scenes.publish(scene)
