"""Compares schedulers on drills in dense generated traffic that no training or choice has seen.

The fixed template is the best of the template's eleven scripts, always the same, chosen by its
reward on practice drills. Every scheduler is charged the same latency.

    python benchmarks/schedulers.py DRILLS [MODEL ...]
"""

import os
import sys
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean

from drive_stack.datasets.recording import EPISODE_S
from drive_stack.evaluation.bench.ablations import Unconditional
from drive_stack.evaluation.bench.summary import Bootstrap
from drive_stack.evaluation.bench.workers import Crew, local_process
from drive_stack.outer.gap_search import MOVES, Approach, approaches
from drive_stack.outer.template import TemplateScheduler, lane_change_script
from drive_stack.sim.assembly import load_model
from drive_stack.training.drills import drive_drill
from drive_stack.training.scheduling import PRACTICE_SEEDS, TEST_SEEDS, Track, diversity

TUNING_SHARE = 0.3


@dataclass(frozen=True)
class Fixed:
    move: tuple

    def schedule(self, brief):
        side = approaches(brief.situation, brief.side)[0].side
        return lane_change_script(brief.step, Approach(side, *self.move))


def drive(job):
    drill, scheduler = job
    scheduler = load_model(scheduler) if isinstance(scheduler, str) else scheduler
    return drive_drill(drill, scheduler), scheduler.schedule(drill.brief)


def drive_all(crew, drills, schedulers):
    """For each scheduler, its results and its first scripts."""
    driven = list(crew.map(drive, [(drill, each) for drill in drills for each in schedulers]))
    return [list(zip(*driven[i :: len(schedulers)], strict=True)) for i in range(len(schedulers))]


def main():
    size, models = int(sys.argv[1]), sys.argv[2:]
    with closing(Crew(local_process, len(os.sched_getaffinity(0)))) as crew:
        practice = Track(crew).drills(PRACTICE_SEEDS, round(TUNING_SHARE * size))
        tuning = drive_all(crew, practice, list(map(Fixed, MOVES)))
        rewards = [fmean(result.reward for result in results) for results, _ in tuning]
        best = MOVES[rewards.index(max(rewards))]
        schedulers = {
            "true.then(X)": Unconditional(),
            f"fixed: {best[0]}, {best[1]} m": Fixed(best),
            "template": TemplateScheduler(),
        } | {model: model for model in models}
        drills = Track(crew).drills(TEST_SEEDS, size)
        table = drive_all(crew, drills, list(schedulers.values()))

    estimate = Bootstrap([str(drill.seed) for drill in drills]).estimate
    print(f"| Scheduler | Realized safely | Seconds, or {EPISODE_S:g} | Effective scripts |")
    for name, (results, scripts) in zip(schedulers, table, strict=True):
        times_s = [result.done_after_s for result in results]
        cells = [
            f"{figure.mean:.2f} ({figure.low:.2f} to {figure.high:.2f})"
            for figure in (
                estimate([time_s is not None for time_s in times_s]),
                estimate([time_s or EPISODE_S for time_s in times_s]),
            )
        ]
        print(f"| {name} | {' | '.join(cells)} | {diversity(scripts):.1f} |")


if __name__ == "__main__":
    main()
