"""The values in a scenario file: the units that each may be typed in, and its range in SI."""

from typing import Annotated

from pydantic import Field

from drive_stack.world.plan import DISTANCE_UNITS, SPEED_UNITS, TIME_UNITS
from drive_stack.yamlfile import amount

MAX_DURATION_S = 600.0
MAX_ROAD_M = 20_000.0
MAX_SPEED_MPS = 70.0
MAX_LANES = 8
MAX_DENSITY = 200.0

Position = Annotated[float, amount(DISTANCE_UNITS, 0, MAX_ROAD_M)]
Length = Annotated[float, amount(DISTANCE_UNITS, 1, MAX_ROAD_M)]
Ahead = Annotated[float, amount(DISTANCE_UNITS, -MAX_ROAD_M, MAX_ROAD_M)]
Offset = Annotated[float, amount(DISTANCE_UNITS, -30, 30)]
Size = Annotated[float, amount(DISTANCE_UNITS, 0.05, 30)]
LaneWidth = Annotated[float, amount(DISTANCE_UNITS, 2.5, 6)]
Coordinate = Annotated[float, amount(DISTANCE_UNITS, -1e8, 1e8)]
Time = Annotated[float, amount(TIME_UNITS, 0, MAX_DURATION_S)]
Duration = Annotated[float, amount(TIME_UNITS, 0.1, MAX_DURATION_S)]
Speed = Annotated[float, amount(SPEED_UNITS, 0, MAX_SPEED_MPS)]
MovingSpeed = Annotated[float, amount(SPEED_UNITS, 0.1, MAX_SPEED_MPS)]
Rate = Annotated[float, amount({"m/s2": 1.0, "m/s²": 1.0, "m/s^2": 1.0}, 0.01, 15)]
Degrees = Annotated[float, amount({"deg": 1.0, "degrees": 1.0, "°": 1.0}, -360, 360)]
Share = Annotated[float, amount({"%": 0.01}, 0, 1)]
Density = Annotated[float, amount({"/km": 1.0}, 0, MAX_DENSITY)]
LaneNumber = Annotated[int, Field(ge=0, le=MAX_LANES)]
LaneCount = Annotated[int, Field(ge=1, le=MAX_LANES)]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
