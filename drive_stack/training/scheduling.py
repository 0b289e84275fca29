"""The course that GRPO follows: write a script for a drill, and see it driven."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count, islice
from statistics import fmean
from typing import TYPE_CHECKING, Any

from drive_stack.evaluation.bench.workers import Crew
from drive_stack.model.prompts import script_prompt
from drive_stack.training.drills import Attempt, Drill, Result, drills_in, roll_out
from drive_stack.training.recipe import Practice

if TYPE_CHECKING:
    from drive_stack.training.student import Student

# Generated scenes by seed. Demonstrations come before these, and the benchmark's after them.
PRACTICE_SEEDS, EXAM_SEEDS, TEST_SEEDS = 300_000, 600_000, 900_000


class Track:
    """Drives attempts on a crew's workers. A rollout is deterministic, so none is driven twice."""

    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._results: dict[Attempt, Result] = {}

    def drills(self, first_seed: int, wanted: int) -> list[Drill]:
        seeds, drills = count(first_seed), list[Drill]()
        while len(drills) < wanted:
            for found in self._crew.map(drills_in, list(islice(seeds, wanted - len(drills)))):
                drills += found
        return drills[:wanted]

    def results(self, attempts: Sequence[Attempt]) -> list[Result]:
        new = [attempt for attempt in dict.fromkeys(attempts) if attempt not in self._results]
        self._results |= zip(new, self._crew.map(roll_out, new), strict=True)
        return [self._results[attempt] for attempt in attempts]


class Scheduling:
    most_tokens = 64

    def __init__(self, track: Track, practice: Practice) -> None:
        self._track, self._practice = track, practice
        self._exam = track.drills(EXAM_SEEDS, practice.exam_size)
        self._drills: list[Drill] = []

    def rows(self) -> Sequence[Mapping[str, object]]:
        wanted = self._practice.steps * self._practice.prompts
        self._drills = self._track.drills(PRACTICE_SEEDS, wanted)
        return [{"prompt": script_prompt(d.brief), "drill": i} for i, d in enumerate(self._drills)]

    def rewards(self, completions: list[str], **columns: Any) -> list[float]:
        drills = (self._drills[i] for i in columns["drill"])
        return [
            each.reward for each in self._track.results(list(map(Attempt, drills, completions)))
        ]

    def examine(self, student: Student) -> dict[str, float]:
        prompts = [script_prompt(drill.brief) for drill in self._exam]
        scripts = student.complete(prompts, self.most_tokens)
        results = self._track.results(list(map(Attempt, self._exam, scripts)))
        return {
            "reward": fmean(result.reward for result in results),
            "realization": fmean(result.done_after_s is not None for result in results),
            "length": fmean(map(len, scripts)),
            "diversity": diversity(scripts),
        }


def diversity(scripts: Sequence[str]) -> float:
    """How many equally common scripts would be as varied. Mirror images count as one."""
    counts = Counter(script.lower().replace("right", "left") for script in scripts)
    shares = [times / len(scripts) for times in counts.values()]
    return math.exp(-sum(share * math.log(share) for share in shares))
