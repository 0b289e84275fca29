"""What was asked of one scenario, checked before the devkit starts any."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from drive_stack.devkit.instructions import read_instructions
from drive_stack.errors import InputError
from drive_stack.model.store import resolve
from drive_stack.options import Options
from drive_stack.textfile import read_text
from drive_stack.world.scenario import FRAME_S, Instruction


@dataclass(frozen=True)
class Booking:
    """Plain data, since the devkit sends planners to its workers and saves them in its logs."""

    token: str
    steps: int  # How often the planner is called.
    options: Options
    instructions: tuple[Instruction, ...] = ()

    @property
    def duration_s(self) -> float:
        return round((self.steps - 1) * FRAME_S, 6)

    @property
    def needs_model(self) -> bool:
        scheduled = self.options.scheduler == "model"
        return any(each.text or (scheduled and each.plan) for each in self.instructions)


def book(
    token: str, iterations: int, interval_s: float, options: Options, file: Path | None
) -> Booking:
    if abs(interval_s - FRAME_S) > 1e-6:
        raise InputError(
            f"scenario {token} runs at {1 / interval_s:g} Hz, not 10 Hz; "
            "give it a subsample ratio of 0.5 in scenario_builder.scenario_mapping"
        )
    by_token = _read_once(file, read_text(file)) if file else {}
    # The devkit never simulates the last iteration.
    booking = Booking(token, iterations - 1, options, tuple(by_token.get(token, ())))
    if late := [each for each in booking.instructions if each.at_s > booking.duration_s]:
        raise InputError(
            f"{file}: the instruction at {late[0].at_s:g} s comes after scenario {token} ends, "
            f"at {booking.duration_s:g} s; give it sooner"
        )
    if booking.needs_model:
        resolve(options.model)  # Refuses a wrong path now, and builds the model for all workers.
    return booking


@lru_cache(maxsize=1)
def _read_once(file: Path, _content: str) -> dict[str, list[Instruction]]:
    """The devkit builds a planner for each of perhaps thousands of scenarios, from one file."""
    return read_instructions(file)
