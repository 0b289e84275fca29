"""What goes into the inner loop besides the scene, and what comes out of it."""

from __future__ import annotations

from dataclasses import dataclass, field

from drive_stack.inner.situation import Situation
from drive_stack.world.plan import Outcome, Plan
from drive_stack.world.side import Side
from planners.boxes import Floats
from planners.vehicle import Control
from schedulingdsl import Planner

URGENT = 0  # The task of an order that has bypassed the outer loop. It replaces even another such.


@dataclass(frozen=True)
class Order:
    """A plan, and perhaps the script for one of its steps. A new `task` replaces the last."""

    task: int  # The instruction's number, from 1.
    plan: Plan = ()  # Empty for a script that runs by itself.
    step: int = 0
    script: str = ""
    heard_s: float = 0.0  # When the passenger spoke, which is what "faster" is measured from.


@dataclass(frozen=True)
class Progress:
    """How far the latest task has come. It stays as it ended until the next one."""

    task: int = 0
    step: int = 0
    outcome: Outcome | None = None
    needs_script: bool = False  # The step has none, or its script has failed or run out.
    side: Side | None = None  # Where the step needs the car to go next, if that is settled.
    script: str = ""
    line: int = 0  # The active one, from 0; past the last once the script has ended.
    reason: str = ""  # Why the step waits, ended without being done, or aims lower than asked.


@dataclass(frozen=True)
class Status:
    time_s: float
    progress: Progress = field(default_factory=Progress)
    situation: Situation = field(default_factory=Situation)
    requested: Planner = Planner.CRUISE
    planner: Planner = Planner.CRUISE  # What the supervisor let drive.
    binding: str = ""  # What holds the car back, such as "a red light"; empty on a free road.
    emergency: str = ""  # Why the emergency brake is on.
    fault: str = ""  # Why the car is making a controlled stop.


@dataclass(frozen=True, eq=False)
class Decision:
    """Following `path` does what `control` does, in an emergency and a controlled stop too."""

    control: Control
    status: Status
    # The rear axle's plan from now on, in the columns of `planners.lqr`: time, x, y, heading,
    # speed, accel, steer. It is empty only until a valid position has been seen.
    path: Floats
