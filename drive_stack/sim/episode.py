"""Runs both loops against the simulator in one process, in the order that the nodes keep."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from drive_stack.inner.interface import Order, Status
from drive_stack.inner.loop import InnerLoop
from drive_stack.outer.loop import Output
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript
from drive_stack.world.scenario import Instruction

if TYPE_CHECKING:
    from drive_stack.recording.episode import EpisodeRecorder


class Outer(Protocol):
    def hear(self, instruction: Instruction) -> None: ...

    def step(self, status: Status) -> Output: ...


def run_episode(
    simulator: Simulator,
    inner: InnerLoop,
    outer: Outer,
    transcript: Transcript,
    recorder: EpisodeRecorder | None = None,
) -> None:
    """Orders that answer one tick's status take effect at the next tick."""
    orders: Sequence[Order] = ()
    while True:
        observation = simulator.observe()
        began = time.perf_counter()
        decision = inner.step(observation, orders)
        tick_ms = (time.perf_counter() - began) * 1e3
        transcript.add_status(decision.status, tick_ms)
        if recorder:
            recorder.add_tick(observation, orders, decision, tick_ms)

        for instruction in simulator.instructions():
            outer.hear(instruction)
        output = outer.step(decision.status)
        transcript.add_output(output)
        if recorder:
            recorder.add_output(output, observation.time_s)
        orders = output.orders

        if simulator.finished:
            break
        simulator.advance(decision.control)
    closing = transcript.close()
    if recorder:
        recorder.add_output(closing, observation.time_s)
