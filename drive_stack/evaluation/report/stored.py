"""Reads a run back from its folder."""

from __future__ import annotations

import json
from collections.abc import Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from drive_stack.errors import InputError
from drive_stack.evaluation.report import footage
from drive_stack.evaluation.report.footage import Footage
from drive_stack.evaluation.scores import Extras, Scores
from drive_stack.sim import result
from drive_stack.sim.phases import Phase
from drive_stack.sim.transcript import Event
from drive_stack.textfile import read_text
from drive_stack.world.plan import plan_from_json

SCENE_FILE = "scene.json"
REMEDY = "run the scenario again with --out"
T = TypeVar("T")


@dataclass(frozen=True)
class _Planned:
    plan: list[dict[str, Any]]

    @property
    def steps(self) -> list[str]:
        return [str(step) for step in plan_from_json(self.plan)]


@dataclass(frozen=True)
class Asked(_Planned):
    task: int


@dataclass(frozen=True)
class Judged(_Planned):
    cause: str
    sentence: str
    done_at_s: list[float | None]


@dataclass(frozen=True)
class Result:
    """The keys of `result.json` that are shown."""

    scenario: str
    options: dict[str, str | float | None]
    outcome: str | None
    realized: bool | None
    verdict: Judged | None
    scores: Scores
    extras: Extras
    emergency_brakes: int
    armed_after_s: float | None
    tick_ms: dict[str, float]
    instructions: list[Asked]
    events: list[Event]
    phases: Annotated[list[Phase], Field(min_length=1)]
    trajectory: Annotated[list[tuple[float, float, float, float, float]], Field(min_length=1)]

    @property
    def time_s(self) -> list[float]:
        return [row[0] for row in self.trajectory]

    @property
    def speed_mps(self) -> list[float]:
        return [row[-1] for row in self.trajectory]

    @property
    def plans(self) -> dict[int, list[str]]:
        """The typed form of each task's steps."""
        return {asked.task: asked.steps for asked in self.instructions}


@dataclass(frozen=True)
class Run:
    result: Result
    footage: Footage


def read_run(folder: Path) -> Run:
    run = Run(
        read_stored(folder / result.RESULT_FILE, Result, result.FORMAT, REMEDY),
        read_stored(folder / SCENE_FILE, Footage, footage.FORMAT, REMEDY),
    )
    scene, driven = run.footage, run.result.trajectory
    by_frame: list[Sized] = [scene.ego, scene.camera_rad, scene.ttc_s]
    by_frame += [actor.poses for actor in scene.actors]
    by_frame += [signal.colours for signal in scene.signals]
    if any(len(column) != len(driven) for column in by_frame):
        raise InputError(f"the files in {folder} are not from the same run; {REMEDY}")
    return run


def read_stored(path: Path, kind: type[T], version: int, remedy: str) -> T:
    if not path.exists():
        raise InputError(f"{path.parent} has no {path.name}; {remedy}")
    try:
        document = json.loads(read_text(path))
        if isinstance(document, dict) and (found := document.get("format")) != version:
            raise InputError(
                f"{path} has format {found!r}, and this release reads {version}; "
                "use the release that wrote it"
            )
        return TypeAdapter(kind).validate_python(document)
    except json.JSONDecodeError as failure:
        raise InputError(f"{path} is not valid JSON ({failure}); {remedy}") from None
    except ValidationError as failure:
        error = failure.errors()[0]
        place = ".".join(map(str, error["loc"]))
        raise InputError(f"{path} is damaged ({place}: {error['msg']}); {remedy}") from None
