"""Times the MPC's solves and whole ticks on recordings, cruising and asked to change lane.

Usage: OMP_NUM_THREADS=1 python benchmarks/inner_loop.py RECORDING...
"""

import sys
import time
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from drive_stack.datasets.catalog import load_scenario
from drive_stack.inner.loop import InnerLoop
from drive_stack.outer.calls import SimulatedLine
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.assembly import Deaf
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction
from planners.mpc import Mpc


def time_episode(source: str, plan: str) -> tuple[list[float], list[float]]:
    """Milliseconds for each solve and each tick, the first included."""
    scenario = replace(load_scenario(source), instructions=(Instruction(plan=parse_plan(plan)),))
    solve, solves_ms, transcript = Mpc.solve, [], Transcript()

    def timed(*arguments):
        began = time.perf_counter()
        solution = solve(*arguments)
        solves_ms.append((time.perf_counter() - began) * 1e3)
        return solution

    outer = OuterLoop(Deaf(), TemplateScheduler(), SimulatedLine(0.5))
    with patch.object(Mpc, "solve", timed):
        inner = InnerLoop(scenario.roadmap, scenario.route)
        run_episode(Simulator(scenario), inner, outer, transcript)
    return solves_ms, transcript.tick_ms


if __name__ == "__main__":
    print(f"{'':36}{'solve p50':>10}{'p99':>7}{'tick p50':>10}{'p99':>7}{'worst':>7}")
    for source in sys.argv[1:]:
        for plan in ("none", "change_lane"):
            solves, ticks = time_episode(source, plan)
            figures = *np.percentile(solves, [50, 99]), *np.percentile(ticks, [50, 99, 100])
            name = f"{source.rsplit('/', 1)[-1][:22]} {plan}"
            print("{:36}{:10.2f}{:7.2f}{:10.2f}{:7.2f}{:7.2f}".format(name, *figures))
