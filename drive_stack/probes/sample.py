"""A query about one moment or photograph, with what the recorded driver went on to do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from drive_stack.probes import cameras
from drive_stack.probes.decision import decision_of
from drive_stack.probes.moment import HISTORY_S, Moment, seen_from
from drive_stack.probes.query import Point, Priors, Query, View
from drive_stack.probes.render import render
from planners.boxes import Floats

NAVIGATION_M = 50.0  # A fixed distance, so that the place tells nothing of the speed.
FRONT_CAPTION = "The image is from the front camera."
UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Sample:
    source: str
    time_s: float
    query: Query
    moment: Moment | None = None

    @property
    def name(self) -> str:
        return f"{self.source}@{self.time_s:.1f}"

    @property
    def future(self) -> Floats | None:
        return self.moment.future if self.moment else None

    @cached_property
    def type(self) -> str:
        return type_of(self.moment) if self.moment else UNKNOWN


def type_of(moment: Moment) -> str:
    """What the recorded driver does, such as "slow down, left". Draws are stratified by it."""
    return UNKNOWN if moment.future is None else str(decision_of(moment.future))


def sample_of(source: str, moment: Moment, images: Mapping[str, Path] | None = None) -> Sample:
    """`images` are the cameras' files. Without them, the cameras are rendered."""
    make_image = partial(cameras.read_cameras, images) if images else partial(render, moment)
    history = tuple(map(tuple, moment.history.tolist()))
    priors = Priors((moment.scene.ego.speed, 0.0), history, _navigation(moment))
    query = Query(View(cameras.CAPTION, make_image, moment), priors)
    return Sample(source, moment.scene.time_s, query, moment)


def photograph(path: Path, speed: float) -> Sample:
    """A front camera's frame, from a car that is taken to be going straight at a steady speed."""
    history = tuple((speed * time_s, 0.0, speed, 0.0) for time_s in HISTORY_S.tolist())
    view = View(FRONT_CAPTION, partial(cameras.read_image, path))
    return Sample(str(path), 0.0, Query(view, Priors((speed, 0.0), history, (NAVIGATION_M, 0.0))))


def _navigation(moment: Moment) -> Point | None:
    if not moment.corridor:
        return None
    ego, path = moment.scene.ego, moment.corridor.path
    s, *_ = path.locate(*ego[:3])
    x, y = seen_from(ego, np.concatenate(path.place(np.array([s + NAVIGATION_M])))).tolist()
    return x, y
