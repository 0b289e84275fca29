"""One scenario in the devkit: both loops, stepped in the order of our own simulator."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from drive_stack.datasets.nuplan.maps import UNPOSTED_MPS, find_map, read_map
from drive_stack.datasets.recording import EPISODE_S
from drive_stack.devkit.booking import Booking
from drive_stack.devkit.perception import Perception
from drive_stack.devkit.trajectory import for_tracker
from drive_stack.errors import InputError
from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.outer.calls import SimulatedLine
from drive_stack.saving import write_whole
from drive_stack.sim.assembly import build_outer
from drive_stack.sim.result import build_result, to_json
from drive_stack.sim.transcript import Event, Transcript
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import Scenario
from planners.boxes import Floats
from planners.vehicle import VehicleState

# The devkit's thread pool runs scenarios side by side, and they share one model and one solver.
_TURN = threading.Lock()
# Scoring is the devkit's job, and it alone knows the expert and the kind of traffic.
_NOT_OURS = ("options", "scores", "extras")


class Ride:
    def __init__(
        self, booking: Booking, map_name: str, route: Sequence[str], tell: Callable[[Event], None]
    ) -> None:
        options = booking.options
        self._booking, self._route = booking, tuple(route)
        self._map_file = find_map(map_name, Path(), options.maps)
        self._roadmap: RoadMap
        self._inner: InnerLoop | None = None
        with _TURN:
            line = SimulatedLine(options.latency)
            self._outer = build_outer(options, line, with_model=booking.needs_model)
        self._perception, self._transcript = Perception(), Transcript(tell)
        self._unsaid = deque(booking.instructions)
        self._orders: Sequence[Order] = ()

    @property
    def finished(self) -> bool:
        return len(self._transcript.statuses) >= self._booking.steps

    def step(self, planner_input: Any) -> Floats:
        """The trajectory to track from now on, which is itself the stop when the car must stop."""
        observation = self._perception.observe(planner_input)
        with _TURN:
            inner = self._inner = self._inner or self._start(observation.ego)
            began = time.perf_counter()
            decision = inner.step(observation, self._orders)
            self._transcript.add_status(decision.status, (time.perf_counter() - began) * 1e3)

            while self._unsaid and self._unsaid[0].at_s <= observation.time_s:
                self._outer.hear(self._unsaid.popleft())
            output = self._outer.step(decision.status)
        self._transcript.add_output(output)
        self._orders = output.orders
        if not len(decision.path):
            raise InputError(f"scenario {self._booking.token} has no valid start; leave it out")
        return for_tracker(decision.path)

    def close(self, folder: Path) -> Path:
        """Writes the chain from words to outcome, with the judge's verdict on what was driven."""
        self._transcript.close()
        booking, drive = self._booking, self._perception.drive()
        start = VehicleState(*drive.ego[0].tolist())
        scenario = Scenario(
            booking.token, self._roadmap, start, drive.tracks, booking.duration_s, route=self._route
        )
        result = build_result(booking.options, scenario, drive, self._transcript)
        kept = {key: value for key, value in result.items() if key not in _NOT_OURS}
        folder.mkdir(parents=True, exist_ok=True)
        text = to_json(kept | {"token": booking.token})
        return write_whole(folder / f"{booking.token}.json", f"{text}\n".encode())

    def _start(self, ego: VehicleState) -> InnerLoop:
        """The devkit names only a city, so the map is read once the car's place is known."""
        overtime_s = max(self._booking.duration_s - EPISODE_S, 0.0)
        reach_m = overtime_s * max(ego.speed, UNPOSTED_MPS)
        corners = np.array([ego.x, ego.y]) + np.array([[-reach_m], [reach_m]])
        self._roadmap = read_map(self._map_file, corners, ego.speed)
        return InnerLoop(self._roadmap, self._route, Settings(Cruise(self._booking.options.cruise)))
