"""Traffic over time: what was recorded, what is to be driven, and what was driven."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from drive_stack.world.plan import Plan
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import Agents, Light
from planners.boxes import Bools, Floats, Ints
from planners.vehicle import VehicleState

FRAME_S = 0.1


@dataclass(frozen=True, eq=False)
class Tracks:
    """Agents at 10 Hz. A track's column is its id in `Agents`, and `names` holds the file's ids."""

    names: tuple[str, ...]
    kinds: Ints  # (tracks,)
    states: Floats  # (frames, tracks, COLUMNS); finite everywhere, and zero where absent
    present: Bools  # (frames, tracks)

    @property
    def frames(self) -> int:
        return len(self.present)

    def at(self, frame: int) -> Agents:
        ids = np.flatnonzero(self.present[frame])
        return Agents(ids, self.kinds[ids], self.states[frame, ids])

    def take(self, columns: Ints, first_frame: int = 0) -> Tracks:
        return Tracks(
            tuple(self.names[i] for i in columns.tolist()),
            self.kinds[columns],
            self.states[first_frame:].take(columns, axis=1),
            self.present[first_frame:].take(columns, axis=1),
        )


@dataclass(frozen=True)
class Instruction:
    """Words, a typed plan or a script, given at a time. A plan beside words is their label."""

    at_s: float = 0.0
    text: str = ""
    plan: Plan | None = None
    script: str = ""


@dataclass(frozen=True, eq=False)
class Scenario:
    """One car's starting point, and everything around it from then on. Frame 0 is time 0."""

    name: str
    roadmap: RoadMap
    start: VehicleState
    tracks: Tracks  # Everyone but the ego.
    duration_s: float  # Replayed traffic ends with its tracks, if that is sooner.
    lights: tuple[Mapping[str, Light], ...] = ({},)  # By frame; the last one holds from then on.
    route: tuple[str, ...] = ()  # Lane groups, in order. May be empty or wrong.
    expert: Floats | None = None  # The recorded driver's box centre by frame: x, y, heading.
    instructions: tuple[Instruction, ...] = ()

    def lights_at(self, frame: int) -> Mapping[str, Light]:
        return self.lights[min(frame, len(self.lights) - 1)]


@dataclass(frozen=True, eq=False)
class Drive:
    """What happened in one run of a scenario, frame by frame."""

    time_s: Floats
    ego: Floats  # (frames, 6): the fields of `VehicleState`
    tracks: Tracks  # As they moved in this run, in the scenario's columns.
