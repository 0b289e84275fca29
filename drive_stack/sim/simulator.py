"""The world around the loops: one scenario, stepped a frame at a time."""

from __future__ import annotations

import math
from enum import StrEnum

import numpy as np

from drive_stack.sim.traffic import ReactiveTraffic
from drive_stack.world.scenario import FRAME_S, Drive, Instruction, Scenario, Tracks
from drive_stack.world.scene import Observation
from planners.boxes import Floats
from planners.vehicle import PACIFICA, Control, VehicleState

EDGE_MARGIN_M = 1.0


class Traffic(StrEnum):
    REACTIVE = "reactive"
    REPLAY = "replay"


class Simulator:
    def __init__(self, scenario: Scenario, traffic: Traffic = Traffic.REACTIVE) -> None:
        self.scenario = scenario
        self._frames = round(scenario.duration_s / FRAME_S) + 1
        self._ego = [scenario.start]
        self._reactive: ReactiveTraffic | None = None
        tracks = self._tracks = scenario.tracks
        if traffic is Traffic.REPLAY:
            self._frames = min(self._frames, tracks.frames)
        elif tracks.names:
            self._reactive = ReactiveTraffic(scenario, self._frames)
        if traffic is Traffic.REACTIVE:
            states = np.repeat(tracks.states[:1], self._frames, axis=0)
            present = np.repeat(tracks.present[:1], self._frames, axis=0)
            self._tracks = Tracks(tracks.names, tracks.kinds, states, present)

    @property
    def frame(self) -> int:
        return len(self._ego) - 1

    @property
    def finished(self) -> bool:
        """The scenario's time is up, or the car has reached the edge of the map."""
        return len(self._ego) >= self._frames or self._at_edge()

    def observe(self) -> Observation:
        frame = self.frame
        agents, lights = self._tracks.at(frame), self.scenario.lights_at(frame)
        return Observation(round(frame * FRAME_S, 6), self._ego[-1], agents, lights)

    def instructions(self) -> list[Instruction]:
        """Those that the scenario gives at this frame."""
        timed = self.scenario.instructions
        return [each for each in timed if math.ceil(each.at_s / FRAME_S - 1e-6) == self.frame]

    def advance(self, control: Control) -> None:
        self.move_to(PACIFICA.advance(self._ego[-1], control, FRAME_S))

    def move_to(self, state: VehicleState) -> None:
        """Steps the world, with the ego's next state given."""
        if self._reactive:
            ego = self._ego[-1]
            velocity = ego.speed * math.cos(ego.heading), ego.speed * math.sin(ego.heading)
            size = PACIFICA.length_m, PACIFICA.width_m
            self._reactive.advance(np.array([*PACIFICA.centre(ego), ego.heading, *size, *velocity]))
            self._tracks.states[self.frame + 1] = self._reactive.states
            self._tracks.present[self.frame + 1] = self._reactive.present
        self._ego.append(state)

    def drive(self) -> Drive:
        """What has happened so far."""
        frames, tracks = len(self._ego), self._tracks
        seen = Tracks(tracks.names, tracks.kinds, tracks.states[:frames], tracks.present[:frames])
        return Drive(np.round(np.arange(frames) * FRAME_S, 6), np.array(self._ego), seen)

    def _at_edge(self) -> bool:
        roadmap, ego = self.scenario.roadmap, self._ego[-1]
        reach = PACIFICA.axle_to_front_m + ego.speed * FRAME_S + EDGE_MARGIN_M
        reaches = np.array([PACIFICA.axle_to_centre_m, reach])
        points = np.array([ego.x, ego.y]) + reaches[:, None] * (
            math.cos(ego.heading),
            math.sin(ego.heading),
        )
        match = roadmap.match(points, np.full(2, ego.heading), cars_only=True)
        # Ahead of a clipped lane's end there may be another lane, so ask under the car too.
        beyond = match.s + reach - reaches
        beyond[0] *= abs(match.d[0]) < 1.0 and abs(match.heading_error[0]) < 0.1
        lanes = [roadmap.lane_list[i] for i in match.lane]
        return any(
            s >= lane.path.length and roadmap.leaves_map(lane)
            for s, lane in zip(beyond, lanes, strict=True)
        )


def redrive(scenario: Scenario, ego_states: Floats, traffic: str) -> Drive:
    """The drive in which the ego went through these states, with the traffic that it met."""
    simulator = Simulator(scenario, Traffic(traffic))
    for state in ego_states[1:].tolist():
        simulator.move_to(VehicleState(*state))
    return simulator.drive()
