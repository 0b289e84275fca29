"""An image with its true description, noteworthy objects, and answers to traffic questions."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from drive_stack.errors import InputError
from drive_stack.probes.cameras import front_of, read_image
from drive_stack.probes.query import View
from drive_stack.probes.render import FIELD_RAD
from drive_stack.probes.sample import FRONT_CAPTION, Sample
from drive_stack.probes.shapes import shapes_around
from drive_stack.textfile import read_text
from planners.boxes import Floats
from planners.vehicle import PACIFICA

SIGHT_M = 40.0
ASKED_ABOUT = ("vehicle", "pedestrian", "traffic light")


class Label(BaseModel):
    """A line of a user's file."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format: Literal[1] = 1
    image: str = ""
    description: str = Field(min_length=1)
    objects: list[str] = []
    questions: dict[str, str] = {}  # With their answers.


@dataclass(frozen=True)
class Case:
    view: View
    truth: Label


def read_cases(path: Path) -> list[Case]:
    """JSON Lines. An image's path is from the file's folder."""
    cases = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            label = Label.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
            raise InputError(f"{path}:{number}: {cause}") from None
        if not (image := path.parent / label.image).is_file():
            raise InputError(f"{path}:{number}: there is no image {image}; check its path")
        cases.append(Case(View(FRONT_CAPTION, partial(read_image, image)), label))
    if not cases:
        raise InputError(f"{path} is empty; write a line for each image")
    return cases


def case_of(sample: Sample) -> Case:
    """The front camera, with what the map and tracks put in its view. Nothing counts as hidden."""
    if not (sample.moment and (view := sample.query.view)):
        raise ValueError(f"{sample.name} has no ground truth")
    shapes = shapes_around(sample.moment)
    bodies = {body.kind.name.lower() for body in shapes.bodies if _in_view(body.corners)}
    lights = {lamp.light.name.lower() for lamp in shapes.lamps if _in_view(lamp.line)}
    objects = sorted(bodies) + ["traffic light"] * bool(lights)
    seen = sorted(bodies) + [f"{colour} traffic light" for colour in sorted(lights)]
    questions = {
        f"Is there a {each} ahead?": "yes" if each in objects else "no" for each in ASKED_ABOUT
    }
    description = " and a ".join(["A road", *seen]) + "."
    label = Label(description=description, objects=objects, questions=questions)
    return Case(View(FRONT_CAPTION, lambda: front_of(view.make_image())), label)


def _in_view(points: Floats) -> bool:
    ahead_m, left_m = points.mean(axis=0) - (PACIFICA.axle_to_centre_m, 0.0)
    return bool(
        np.hypot(ahead_m, left_m) < SIGHT_M and abs(math.atan2(left_m, ahead_m)) < FIELD_RAD / 2
    )
