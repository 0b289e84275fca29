"""Runs both loops against the simulator in one process, in the order that the nodes keep."""

from __future__ import annotations

import time
from collections.abc import Sequence

from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.outer.loop import OuterLoop
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript


def run_episode(
    simulator: Simulator, inner: InnerLoop, outer: OuterLoop, transcript: Transcript
) -> None:
    """Orders that answer one tick's status take effect at the next tick."""
    orders: Sequence[Order] = ()
    while True:
        observation = simulator.observe()
        began = time.perf_counter()
        decision = inner.step(observation, orders)
        transcript.add_status(decision.status, (time.perf_counter() - began) * 1e3)

        for instruction in simulator.instructions():
            outer.hear(instruction)
        output = outer.step(decision.status)
        transcript.add_output(output)
        orders = output.orders

        if simulator.finished:
            return transcript.close()
        simulator.advance(decision.control)
