"""The controlled car: its dimensions, its state and its commands."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Vehicle:
    """Dimensions and actuator limits. The defaults are nuPlan's Chrysler Pacifica."""

    length_m: float = 5.176
    width_m: float = 2.297
    wheelbase_m: float = 3.089
    rear_overhang_m: float = 1.127
    accel_lag_s: float = 0.2
    steer_lag_s: float = 0.05
    max_steer_rad: float = 0.61
    max_brake_mps2: float = 8.0

    @property
    def axle_to_centre_m(self) -> float:
        return self.length_m / 2 - self.rear_overhang_m

    @property
    def axle_to_front_m(self) -> float:
        return self.length_m - self.rear_overhang_m

    def centre(self, state: VehicleState) -> tuple[float, float]:
        """The centre of the car's box."""
        reach = self.axle_to_centre_m
        return state.x + reach * math.cos(state.heading), state.y + reach * math.sin(state.heading)

    def advance(self, state: VehicleState, control: Control, dt: float) -> VehicleState:
        """One step of nuPlan's bicycle and its actuator lags, except that brakes never reverse."""
        wanted = max(control.accel, -self.max_brake_mps2)
        accel = state.accel + (wanted - state.accel) * dt / (dt + self.accel_lag_s)
        accel = max(accel, -max(state.speed, 0.0) / dt)
        steer = state.steer + (control.steer - state.steer) * dt / (dt + self.steer_lag_s)
        travel = state.speed * dt
        turn = travel * math.tan(state.steer) / self.wheelbase_m
        return VehicleState(
            x=state.x + travel * math.cos(state.heading),
            y=state.y + travel * math.sin(state.heading),
            heading=math.remainder(state.heading + turn, math.tau),
            speed=max(state.speed + accel * dt, 0.0),
            accel=accel,
            steer=min(max(steer, -self.max_steer_rad), self.max_steer_rad),
        )


PACIFICA = Vehicle()


class VehicleState(NamedTuple):
    """The rear axle in the map frame. Speed and acceleration are along the heading."""

    x: float
    y: float
    heading: float
    speed: float
    accel: float = 0.0
    steer: float = 0.0


class Control(NamedTuple):
    """What the actuators are asked for: an acceleration and a tyre angle, left positive."""

    accel: float
    steer: float
