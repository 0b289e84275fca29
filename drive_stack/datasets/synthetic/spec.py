"""A scenario as its file describes it. Field names are the file's keys; see docs/scenarios.md.

`position` is metres along the road, `at` is a time, and lanes count from 1 at their own kerb.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field

from drive_stack.datasets.synthetic.amounts import (
    Ahead,
    Coordinate,
    Degrees,
    Density,
    Duration,
    LaneCount,
    LaneNumber,
    LaneWidth,
    Length,
    MovingSpeed,
    Offset,
    Position,
    Rate,
    Share,
    Size,
    Speed,
    Text,
    Time,
)
from drive_stack.errors import InputError
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction
from drive_stack.world.side import Side, Turn
from drive_stack.yamlfile import ANY_CASE, OR_NONE
from schedulingdsl import parse

FORMAT = 1
FEW, MANY = Field(max_length=50), Field(max_length=500)


class Kerbside(StrEnum):
    BIKE_LANE = "bike_lane"
    SHOULDER = "shoulder"


class Control(StrEnum):
    """What the ego's road meets at a junction."""

    LIGHTS = "lights"
    PRIORITY = "priority"
    GIVE_WAY = "give_way"
    STOP = "stop"
    ALL_WAY_STOP = "all_way_stop"


class Colour(StrEnum):
    GREEN = "green"
    AMBER = "amber"
    RED = "red"
    UNKNOWN = "unknown"


class Body(StrEnum):
    CAR = "car"
    TRUCK = "truck"
    BICYCLE = "bicycle"
    PEDESTRIAN = "pedestrian"
    CONE = "cone"
    BARRIER = "barrier"


class Approach(StrEnum):
    """Where a car comes from, as the ego sees it."""

    LEFT = "left"
    RIGHT = "right"
    ONCOMING = "oncoming"


@dataclass(frozen=True)
class Piece:
    length: Length | None = None
    radius: Length | None = None
    angle: Degrees = 0.0  # Left positive.

    def __post_init__(self) -> None:
        if (self.length is None) == (self.radius is None) or (self.radius and not self.angle):
            raise ValueError("give either a length, or a radius and an angle")

    @property
    def length_m(self) -> float:
        return self.length or (self.radius or 0.0) * math.radians(abs(self.angle))

    @property
    def curvature(self) -> float:
        return math.radians(self.angle) / self.length_m


@dataclass(frozen=True)
class SolidLine:
    between: tuple[LaneNumber, LaneNumber]
    start: Position = 0.0
    end: Position | None = None


@dataclass(frozen=True)
class LaneEnd:
    lane: LaneCount
    position: Length


@dataclass(frozen=True)
class Phase:
    colour: Annotated[Colour, ANY_CASE]
    at: Time = 0.0


@dataclass(frozen=True)
class Junction:
    position: Position  # Of the ego's stop line.
    control: Annotated[Control, ANY_CASE] | None = None
    lights: Annotated[tuple[Phase, ...], MANY] = ()
    cross_lanes: LaneCount = 1  # Each way.

    def __post_init__(self) -> None:
        if self.lights and self.rule is not Control.LIGHTS:
            raise ValueError(f"a junction with lights cannot be '{self.control}'; remove one")

    @property
    def rule(self) -> Control:
        return self.control or (Control.LIGHTS if self.lights else Control.PRIORITY)


@dataclass(frozen=True)
class Road:
    lanes: LaneCount = 2
    oncoming: LaneNumber = 0
    lane_width: LaneWidth = 3.6
    speed_limit: Annotated[MovingSpeed | None, OR_NONE] = None
    drive_on: Annotated[Side, ANY_CASE] = Side.RIGHT
    kerbside: Annotated[Kerbside | None, ANY_CASE, OR_NONE] = None
    pieces: Annotated[tuple[Piece, ...], FEW] = (Piece(1000.0),)
    solid_lines: Annotated[tuple[SolidLine, ...], FEW] = ()
    lane_end: LaneEnd | None = None
    crosswalks: Annotated[tuple[Position, ...], FEW] = ()
    junctions: Annotated[tuple[Junction, ...], FEW] = ()
    origin: tuple[Coordinate, Coordinate] = (0.0, 0.0)
    heading: Degrees = 0.0

    @property
    def length_m(self) -> float:
        return sum(piece.length_m for piece in self.pieces)


@dataclass(frozen=True)
class Ego:
    lane: LaneNumber = 1
    position: Position = 100.0
    speed: Speed | None = None
    offset: Offset = 0.0
    route: Annotated[tuple[Annotated[Turn, ANY_CASE], ...], FEW] = ()


@dataclass(frozen=True)
class Action:
    at: Time = 0.0
    speed: Speed | None = None
    rate: Rate = 2.0
    lane: LaneNumber | None = None
    over: Duration = 4.0

    def __post_init__(self) -> None:
        if self.speed is None and self.lane is None:
            raise ValueError("give a speed to reach or a lane to change to")


@dataclass(frozen=True)
class Actor:
    ahead: Ahead
    kind: Annotated[Body, ANY_CASE] = Body.CAR
    lane: LaneNumber | None = None
    oncoming: bool = False
    offset: Offset = 0.0
    speed: Speed = 0.0
    length: Size | None = None
    width: Size | None = None
    actions: Annotated[tuple[Action, ...], FEW] = ()
    name: Text = ""

    def __post_init__(self) -> None:
        if self.kind in (Body.CONE, Body.BARRIER) and (self.speed or self.actions):
            raise ValueError(f"a {self.kind} cannot move; remove its speed and actions")


@dataclass(frozen=True)
class Pedestrian:
    ahead: Ahead
    at: Time = 0.0
    comes_from: Annotated[Side, ANY_CASE] | None = None
    speed: MovingSpeed = 1.4
    name: Text = ""


@dataclass(frozen=True)
class JunctionCar:
    comes_from: Annotated[Approach, ANY_CASE]
    at: Time
    turn: Annotated[Turn, ANY_CASE] = Turn.STRAIGHT
    speed: MovingSpeed = 8.0
    junction: Annotated[int, Field(ge=1)] = 1
    name: Text = ""


@dataclass(frozen=True)
class Traffic:
    density: Density = 15.0  # Vehicles a kilometre in each lane.
    speed: MovingSpeed | None = None
    lane_step: Speed = 0.0
    waves: Share = 0.0
    trucks: Share = 0.05
    seed: Annotated[int, Field(ge=0)] = 0


@dataclass(frozen=True)
class Request:
    at: Time = 0.0
    say: Text = ""
    plan: Text | None = None
    script: Text = ""

    def __post_init__(self) -> None:
        if bool(self.script.strip()) == bool(self.say.strip() or self.plan):
            raise ValueError("give 'say' (with or without 'plan'), or 'plan', or 'script'")
        try:
            self.instruction()
        except InputError as error:
            raise ValueError(str(error)) from None  # So that the message names the entry.

    def instruction(self) -> Instruction:
        if self.script.strip():
            parse(self.script)
            return Instruction(self.at, script=self.script)
        return Instruction(self.at, self.say.strip(), parse_plan(self.plan) if self.plan else None)


def _readable(version: int) -> int:
    if version != FORMAT:
        # Not a ValueError, so that it comes before any complaint about that format's keys.
        raise InputError(
            f"the scenario has format {version}; this version reads 'format: {FORMAT}'"
        )
    return version


@dataclass(frozen=True)
class Spec:
    format: Annotated[int, AfterValidator(_readable)]
    description: Text = ""
    duration: Duration = 20.0
    road: Road = Road()
    ego: Ego = Ego()
    actors: Annotated[tuple[Actor, ...], MANY] = ()
    pedestrians: Annotated[tuple[Pedestrian, ...], FEW] = ()
    junction_cars: Annotated[tuple[JunctionCar, ...], FEW] = ()
    traffic: Traffic | None = None
    instructions: Annotated[tuple[Request, ...], MANY] = ()
