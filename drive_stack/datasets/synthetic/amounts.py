"""The values in a scenario file: the units that each may be typed in, and its range in SI."""

from typing import Annotated

from pydantic import Field

from drive_stack.world.plan import _UNIT_SPELLINGS, DISTANCE_UNITS, SPEED_UNITS, TIME_UNITS
from drive_stack.yamlfile import in_units

MAX_DURATION_S = 600.0
MAX_ROAD_M = 20_000.0
MAX_SPEED_MPS = 70.0
MAX_LANES = 8


def _spelt_anyhow(units: dict[str, float]) -> dict[str, float]:
    return units | {other: units[unit] for other, unit in _UNIT_SPELLINGS.items() if unit in units}


_METRES = in_units(DISTANCE_UNITS)
_SECONDS = in_units(_spelt_anyhow(TIME_UNITS))
_SPEED = in_units(_spelt_anyhow(SPEED_UNITS))

Position = Annotated[float, Field(ge=0, le=MAX_ROAD_M), _METRES]
Length = Annotated[float, Field(ge=1, le=MAX_ROAD_M), _METRES]
Ahead = Annotated[float, Field(ge=-MAX_ROAD_M, le=MAX_ROAD_M), _METRES]
Offset = Annotated[float, Field(ge=-30, le=30), _METRES]
Size = Annotated[float, Field(gt=0, le=30), _METRES]
LaneWidth = Annotated[float, Field(ge=2.5, le=6), _METRES]
Coordinate = Annotated[float, Field(ge=-1e8, le=1e8), _METRES]
Time = Annotated[float, Field(ge=0, le=MAX_DURATION_S), _SECONDS]
Duration = Annotated[float, Field(ge=0.1, le=MAX_DURATION_S), _SECONDS]
Speed = Annotated[float, Field(ge=0, le=MAX_SPEED_MPS), _SPEED]
MovingSpeed = Annotated[float, Field(ge=0.1, le=MAX_SPEED_MPS), _SPEED]
Rate = Annotated[float, Field(gt=0, le=15), in_units({"m/s2": 1.0, "m/s²": 1.0, "m/s^2": 1.0})]
Degrees = Annotated[float, Field(ge=-360, le=360), in_units({"deg": 1.0, "degrees": 1.0, "°": 1.0})]
Share = Annotated[float, Field(ge=0, le=1), in_units({"%": 0.01})]
LaneNumber = Annotated[int, Field(ge=0, le=MAX_LANES)]
LaneCount = Annotated[int, Field(ge=1, le=MAX_LANES)]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
