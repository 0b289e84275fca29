"""A pair of an instruction and a scene, and the classes that pairs fall into."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import PlainSerializer

from drive_stack.datasets.catalog import RECORDED, SUFFIXES, load_recording, load_scenario
from drive_stack.datasets.recording import EPISODE_S, Recording
from drive_stack.world.plan import Plan
from drive_stack.world.scenario import Instruction, Scenario

StoredPlan = Annotated[Plan, PlainSerializer(lambda plan: [step.to_json() for step in plan])]


class Category(StrEnum):
    LANE_CHANGE = "lane_change"
    OVERTAKE = "overtake"
    PULL_OVER = "pull_over"
    ACCELERATE = "accelerate"
    DECELERATE = "decelerate"
    COMPOSITIONAL = "compositional"
    CRUISE = "cruise"


PAPER_MIX = {  # Table 4 of the paper, as counts of its 1,050 pairs.
    Category.LANE_CHANGE: 435,
    Category.OVERTAKE: 120,
    Category.PULL_OVER: 135,
    Category.ACCELERATE: 105,
    Category.DECELERATE: 135,
    Category.COMPOSITIONAL: 90,
    Category.CRUISE: 30,
}


@dataclass(frozen=True)
class Pair:
    """With no `ego`, the scene's own car drives. With no `utterance`, nothing is asked of it."""

    source: str
    token: str | None = None
    ego: str | None = None
    start_s: float = 0.0
    category: Category = Category.CRUISE
    plan: StoredPlan = ()
    utterance: str = ""
    recording: str = ""  # Pairs that share traffic share this, whichever file they come from.

    def scenario(self, maps: str | None = None) -> Scenario:
        """The words come at time 0 with their label. An uninstructed scene keeps its own length."""
        scene = open_source(self.source, self.token, maps)
        if isinstance(scene, Recording):
            scene = scene.scenario(self.ego, self.start_s)
        if not self.utterance:
            return replace(scene, instructions=())
        said = Instruction(text=self.utterance, plan=self.plan)
        return replace(scene, duration_s=EPISODE_S, instructions=(said,))


@lru_cache(maxsize=1)
def open_source(source: str, token: str | None, maps: str | None) -> Recording | Scenario:
    """Pairs come in order of source, so keeping the last one reuses every load."""
    if SUFFIXES.get(Path(source).suffix.lower()) in RECORDED:
        return load_recording(source, token=token, maps=maps)
    return load_scenario(source)
