"""Reads a trajectory to score: any planner's, in the devkit's terms, or a run's `result.json`."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from drive_stack.errors import InputError
from drive_stack.evaluation.scores.motion import Motion, axle_poses
from drive_stack.evaluation.scores.planned import JITTER_S, Planned
from drive_stack.textfile import read_text, unfenced
from drive_stack.world.scenario import FRAME_S
from drive_stack.yamlfile import ANY_CASE
from planners.boxes import Floats

Number = Annotated[float, Field(gt=-1e18, lt=1e18, allow_inf_nan=False)]
Column = Annotated[list[Number], Field(min_length=2)]
PlanRows = Annotated[list[tuple[Number, Number, Number, Number]], Field(min_length=2)]
SAME_PLACE_M = 0.01
REMEDY = "see the file format in 'drive-stack score --help'"


@dataclass(frozen=True)
class Setting:
    """What a file says about the run that it came from."""

    token: str | None = None
    ego: str | None = None
    start: Number = 0.0
    traffic: Annotated[Literal["reactive", "replay"], ANY_CASE] = "replay"


@dataclass(frozen=True, eq=False)
class Trajectory:
    setting: Setting
    motion: Motion | None  # None in a file of plans alone.
    states: Floats | None  # The same, as rows of `VehicleState`.
    plans: tuple[Planned, ...]


@dataclass(frozen=True)
class _Columns:
    time_us: Column
    x: Column
    y: Column
    heading: Column
    vx: Column | None = None
    vy: Column | None = None
    ax: Column | None = None
    ay: Column | None = None
    steering_angle: Column | None = None
    yaw_rate: Column | None = None
    yaw_acceleration: Column | None = None


@dataclass(frozen=True)
class _Document:
    format: Literal[1] = 1
    token: str | None = None
    options: Setting = field(default_factory=Setting)
    ego: _Columns | None = None
    trajectory: list[tuple[Number, Number, Number, Number, Number]] | None = None
    ego_states: list[tuple[Number, Number, Number, Number, Number, Number]] | None = None
    plans: dict[Annotated[int, Field(ge=0)], PlanRows] = field(default_factory=dict)


def read_trajectory(path: str) -> Trajectory:
    try:
        document = TypeAdapter(_Document).validate_json(unfenced(read_text(path)))
        motion, states = _movement(document)
        plans = tuple(_plan(frame, np.array(rows)) for frame, rows in document.plans.items())
        if motion is not None and any(plan.frame >= len(motion) for plan in plans):
            raise ValueError(f"a plan is for a frame after the last, which is {len(motion) - 1}")
    except ValidationError as failure:
        error = failure.errors()[0]
        place = "".join(f"[{p}]" if isinstance(p, int) else f" {p}" for p in error["loc"])
        raise InputError(f"{path}:{place and place + ':'} {error['msg']}; {REMEDY}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}; {REMEDY}") from None
    setting = replace(document.options, token=document.options.token or document.token)
    return Trajectory(setting, motion, states, plans)


def _movement(document: _Document) -> tuple[Motion | None, Floats | None]:
    if document.ego:
        return _from_columns(document.ego)
    if document.trajectory:
        rows = np.array(document.trajectory)
        time_s = _clock(rows[:, 0])
        if document.ego_states:
            states = np.array(document.ego_states)
            if len(states) != len(rows):
                raise ValueError("'ego_states' and 'trajectory' differ in length")
            motion = Motion.of_bicycle(time_s, states)
            if not np.allclose(motion.centre, rows[:, 1:3], rtol=0, atol=SAME_PLACE_M):
                raise ValueError("'trajectory' does not follow 'ego_states', so remove one")
            return motion, states
        if len(rows) < 2:
            raise ValueError("'trajectory' needs at least two rows")
        motion = Motion.of_poses(time_s, axle_poses(rows[:, 1:4]), rows[:, 4])
        return motion, motion.states()
    if not document.plans:
        raise ValueError("it holds no 'ego' columns, 'trajectory' rows or 'plans'")
    return None, None


def _from_columns(ego: _Columns) -> tuple[Motion, Floats]:
    """Columns that are left out follow from the poses."""
    given = {name: np.array(column) for name, column in vars(ego).items() if column}
    if uneven := [name for name, column in given.items() if len(column) != len(ego.time_us)]:
        raise ValueError(f"the columns '{uneven[0]}' and 'time_us' differ in length")
    time_s = _clock((given["time_us"] - given["time_us"][0]) / 1e6)
    poses = np.column_stack([ego.x, ego.y, ego.heading])
    derived, zero = Motion.of_poses(time_s, poses, given.get("vx")), np.zeros(len(poses))
    motion = replace(
        derived,
        velocity=np.column_stack([derived.velocity[:, 0], given.get("vy", zero)]),
        accel=np.column_stack([given.get("ax", derived.accel[:, 0]), given.get("ay", zero)]),
        yaw_rate=given.get("yaw_rate", derived.yaw_rate),
        yaw_accel=given.get("yaw_acceleration", derived.yaw_accel),
    )
    states = motion.states()
    states[:, -1] = given.get("steering_angle", states[:, -1])
    return motion, states


def _clock(time_s: Floats) -> Floats:
    steps_s = np.diff(time_s)
    if len(wrong := np.flatnonzero(np.abs(steps_s - FRAME_S) > JITTER_S)):
        frame = wrong[0]
        raise ValueError(
            f"frames {frame} and {frame + 1} are {steps_s[frame]:g} s apart, not 0.1 s"
        )
    return np.asarray(time_s - time_s[0])


def _plan(frame: int, rows: Floats) -> Planned:
    if (np.diff(rows[:, 0]) <= 0).any():
        raise ValueError(f"the times in the plan for frame {frame} do not increase")
    return Planned(frame, (rows[:, 0] - rows[0, 0]) / 1e6, rows[:, 1:])
