"""The parameters that only a vehicle has. config/vehicle.yaml describes them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from drive_stack.errors import InputError
from planners.vehicle import Vehicle

PUBLIC_NAMES = (
    *("map", "scene", "override", "engage", "control", "planned_path", "engagement"),
    *("speech", "plan", "urgent", "reply"),
)
_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)

_RANGES = {
    "length_m": (2.0, 8.0),
    "width_m": (1.0, 2.6),
    "wheelbase_m": (1.2, 5.0),
    "rear_overhang_m": (0.0, 3.0),
    "accel_lag_s": (0.0, 0.6),
    "steer_lag_s": (0.0, 0.4),
    "max_steer_rad": (0.3, 1.0),
    "max_brake_mps2": (6.0, 12.0),  # The emergency brake waits until it needs 5.5.
    "max_accel_mps2": (1.0, 5.0),
    "max_speed_mps": (3.0, 40.0),
    "rate_hz": (10.0, 50.0),
    "command_timeout_s": (0.3, 10.0),
    "priority": (0, 98),
}


@dataclass(frozen=True)
class Chassis(Vehicle):
    steer_lag_s: float = 0.4  # Too short a lag makes a car weave; too long does not.
    max_accel_mps2: float = 3.0
    max_speed_mps: float = 40.0

    def __post_init__(self) -> None:
        _check_ranges(self)
        if self.wheelbase_m > self.axle_to_front_m:
            raise InputError("wheelbase_m and rear_overhang_m add up to more than length_m")


@dataclass(frozen=True)
class Operation:
    rate_hz: float = 20.0
    command_timeout_s: float = 0.3
    resume_after_fault: bool = False
    priority: int = 40
    out: str | None = None

    def __post_init__(self) -> None:
        _check_ranges(self)


@dataclass(frozen=True)
class Wiring:
    """What the launch turns into ROS's own arguments."""

    namespace: str = "/drive_stack"
    remap: str | None = None
    use_sim_time: bool = False

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.namespace):
            raise InputError(f"namespace is a ROS name such as /car, not {self.namespace!r}")
        for rule in self.rules:
            old, _, new = rule.partition(":=")
            if old not in PUBLIC_NAMES or not _NAME.fullmatch(new):
                names = ", ".join(PUBLIC_NAMES)
                raise InputError(f"cannot remap {rule!r}; write NAME:=/new/name for any of {names}")

    @property
    def rules(self) -> list[str]:
        return (self.remap or "").replace(",", " ").split()


def _check_ranges(group: Chassis | Operation) -> None:
    for name, value in vars(group).items():
        if name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
            raise InputError(
                "{} is from {:g} to {:g}, not {:g}".format(name, *_RANGES[name], value)
            )
