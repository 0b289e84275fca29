"""Times recording and replaying, by CPU time.

Usage: OMP_NUM_THREADS=1 python benchmarks/bags.py [SCENARIO...]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.inner.loop import InnerLoop
from drive_stack.messages.cycles import Setup
from drive_stack.options import Options
from drive_stack.outer.calls import SimulatedLine
from drive_stack.recording.episode import EpisodeRecorder
from drive_stack.recording.reader import Bag
from drive_stack.recording.recorder import Recorder
from drive_stack.recording.replay import replay
from drive_stack.sim.assembly import build_outer
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript

TEN_MINUTES = {
    "format": 1,
    "duration": 600,
    "road": {"lanes": 3, "speed_limit": 10, "pieces": [{"length": 4000}, {"length": 2500}]},
    "ego": {"lane": 2, "position": 50, "speed": 10},
    "traffic": {"density": 4, "speed": 9},
    "instructions": [{"at": 20 * n, "plan": ("left", "right")[n % 2]} for n in range(30)],
}


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def drive(scenario, recorder=None):
    outer = build_outer(Options(scheduler="template"), SimulatedLine(0.3), with_model=False)
    inner = InnerLoop(scenario.roadmap, scenario.route)
    run_episode(Simulator(scenario), inner, outer, Transcript(), recorder)


def measure(scenario, folder):
    def record():
        with Recorder(folder) as bag:
            drive(scenario, EpisodeRecorder(bag, scenario, Setup()))

    _, plain_s = timed(lambda: drive(scenario))
    _, recorded_s = timed(record)
    result, replay_s = timed(lambda: replay(Bag(folder).ticks(), tolerance=1e-9))
    megabytes = sum(path.stat().st_size for path in folder.glob("bag/*")) / 1e6
    agents = scenario.tracks.present.sum(axis=1).mean()
    print(
        f"{scenario.name}: {agents:.0f} agents, {result.matched} ticks, match {result.matches}; "
        f"run {plain_s:.2f} s, recorded {recorded_s:.2f} s, replay {replay_s:.2f} s; "
        f"{megabytes:.1f} MB"
    )


if __name__ == "__main__":
    scenarios = [load_scenario(name) for name in sys.argv[1:] or ["slow_truck"]]
    scenarios += [] if sys.argv[1:] else [from_mapping(TEN_MINUTES, "ten minutes")]
    drive(scenarios[0])  # The first run in a process also builds the solvers.
    for each in scenarios:
        with TemporaryDirectory() as scratch:
            measure(each, Path(scratch))
