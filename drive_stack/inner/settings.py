"""What an operator may change about the driver."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from drive_stack.errors import InputError


class Cruise(StrEnum):
    LIMIT = "limit"  # The posted limit; with none, the greater of the starting and default speeds.
    HOLD = "hold"  # The starting speed.


@dataclass(frozen=True)
class Settings:
    cruise: Cruise = Cruise.LIMIT
    default_speed_mps: float = 13.4
    unposted_limit_mps: float = 29.0
    headway_s: float = 1.0
    script_horizon_s: float = 5.0
    give_up_s: float = 30.0
    period_s: float = 0.1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "cruise" and not 0 < value < 1e6:
                raise InputError(f"{name} must be a positive number, not {value}")
