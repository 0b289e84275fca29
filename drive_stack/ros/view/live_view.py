"""The `live_view` node: markers and a transform for RViz, and a page for any browser."""

from __future__ import annotations

import math
import sys
import time
from collections import deque
from contextlib import suppress

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from drive_msgs import msg
from rclpy.node import Node

from drive_stack.inner.interface import Status
from drive_stack.messages.driving import to_observation, to_status
from drive_stack.messages.fields import to_rows
from drive_stack.messages.roadmap import to_roadmap
from drive_stack.ros import topics
from drive_stack.ros.node import every, read_parameters, run_node
from drive_stack.ros.parameters import LIVE_VIEW, Viewing
from drive_stack.ros.vehicle.inputs import BAD_MAP, check_map
from drive_stack.ros.vehicle.parameters import Chassis
from drive_stack.ros.view.markers import ego_transform, lane_markers, scene_markers
from drive_stack.ros.view.page import Page
from drive_stack.ros.view.picture import Picture, Surroundings
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import Observation
from planners import lqr

PERIOD_S = 0.1
SILENT_S = 3.0
LINES_SAID, LONGEST_LINE = 8, 300


class LiveViewNode:
    def __init__(self, node: Node) -> None:
        self._namespace, self._vehicle = node.get_namespace(), read_parameters(node, Chassis)
        self._page = Page(read_parameters(node, Viewing).page_port)
        self._roadmap: RoadMap | None = None
        self._surroundings: Surroundings | None = None
        self._scene: Observation | None = None
        self._scene_at = 0.0  # On the steady clock.
        self._said: deque[tuple[str, str]] = deque(maxlen=LINES_SAID)  # A style and a text.
        self._health: dict[str, tuple[float, int, str]] = {}  # By node: when, how bad and what.

        self._lanes = topics.LANE_MARKERS.publisher(node)
        self._markers = topics.MARKERS.publisher(node)
        self._tf = topics.TF.publisher(node)
        self._scenes = topics.Latest(node, topics.SCENE)
        self._statuses = topics.Latest(node, topics.STATUS)
        self._paths = topics.Latest(node, topics.PATH)
        self._engagements = topics.Latest(node, topics.ENGAGEMENT)
        topics.MAP.subscribe(node, self._on_map)
        topics.INSTRUCTION.best_effort().subscribe(node, self._on_instruction)
        topics.REPLY.subscribe(node, lambda reply: self._hear("", reply.text))
        topics.DIAGNOSTICS.subscribe(node, self._on_diagnostics)
        every(node, PERIOD_S, self._draw)

    def _on_map(self, message: msg.Map) -> None:
        with suppress(*BAD_MAP):  # The inner loop says what is wrong with its input.
            check_map(message)
            self._roadmap = to_roadmap(message)

    def _on_instruction(self, message: msg.Instruction) -> None:
        if message.text:
            self._hear("note", f"“{message.text}”")

    def _hear(self, style: str, text: str) -> None:
        self._said.append((style, text[:LONGEST_LINE]))

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for status in array.status:
            if status.hardware_id == self._namespace:
                name = status.name.rpartition(" ")[2]
                self._health[name] = time.monotonic(), ord(status.level), status.message

    def _draw(self) -> None:
        """Costs little while nobody looks."""
        if message := self._scenes.take():
            with suppress(ValueError):
                self._see(to_observation(message))
        in_rviz = self._markers.get_subscription_count() or self._lanes.get_subscription_count()
        if not (in_rviz or self._page.watched):
            return
        status = to_status(latest) if (latest := self._statuses.peek()) else Status(0.0)
        picture, now = self._picture(status), time.monotonic()
        if picture and in_rviz:
            self._markers.publish(scene_markers(picture))
        self._page.documents["/now"] = {
            "picture": picture,
            "fresh": now - self._scene_at < SILENT_S,
            "script": status.progress.script,
            "said": list(self._said),
            "health": [
                (level, f"{name}: {text}") if now - at < SILENT_S else (2, f"{name}: silent")
                for name, (at, level, text) in sorted(self._health.items())
            ],
        }

    def _see(self, scene: Observation) -> None:
        if not math.isfinite(sum(scene.ego)):
            return
        if self._scene is None:
            print(f"Watch {self._namespace} at {self._page.url}", file=sys.stderr)
        self._scene, self._scene_at = scene, time.monotonic()
        self._tf.publish(ego_transform(scene))

    def _picture(self, status: Status) -> Picture | None:
        if self._roadmap is None or self._scene is None:
            return None
        ego, near = self._scene.ego, self._surroundings
        if near is None or not near.cover(self._roadmap, ego.x, ego.y):
            near = self._surroundings = Surroundings(self._roadmap, ego.x, ego.y, ego.heading)
            self._page.documents["/scenery"] = {"origin": near.origin, "scenery": near.scenery}
            self._lanes.publish(lane_markers(near))
        path, engagement = self._paths.peek(), self._engagements.peek()
        rows = to_rows(path.points if path else np.zeros(0), lqr.STEER + 1)
        mode = engagement.mode if engagement else ""
        return near.picture(self._scene, self._vehicle, rows, status, mode)


def main() -> int:
    return run_node(LIVE_VIEW, LiveViewNode)


if __name__ == "__main__":
    sys.exit(main())
