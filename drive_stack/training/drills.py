"""Drills: a step that needs a gap, in a generated scene with traffic beside the car."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from drive_stack.datasets.recording import EPISODE_S
from drive_stack.datasets.synthetic.generator import generate
from drive_stack.evaluation.judge import judge
from drive_stack.evaluation.scores import assess
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.inner.steps import planners_for, side_for
from drive_stack.outer.calls import SimulatedLine
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.scheduler import Brief, Scheduler
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.assembly import Deaf
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript
from drive_stack.world.plan import Do, Step
from drive_stack.world.scenario import Instruction, Scenario
from drive_stack.world.side import Side
from schedulingdsl import Role, ScriptError, parse

CROWDED_M = 12.0  # A lane is crowded if a car in it is this near.
OVERTAKE_WITHIN_M = 40.0
LATENCY_S = 0.3
VALID, COMPLETED = 0.5, 1.0
SLOWNESS, DISCOMFORT = 0.3, 0.05  # The most that each takes off a completion.


class Drill(NamedTuple):
    seed: int  # Of the scene.
    brief: Brief


class Attempt(NamedTuple):
    drill: Drill
    script: str


@dataclass(frozen=True)
class Result:
    valid: bool = False
    done_after_s: float | None = None  # None unless it was realized safely.
    comfortable: bool = False

    @property
    def reward(self) -> float:
        if self.done_after_s is None:
            return VALID * self.valid
        slowness = SLOWNESS * self.done_after_s / EPISODE_S
        return COMPLETED - slowness - DISCOMFORT * (not self.comfortable)


def drills_in(seed: int) -> list[Drill]:
    """In a seeded order. Most scenes have none, since any script will do on an open road."""
    scenario = _scene(seed)
    situation = _inner(scenario).step(Simulator(scenario).observe()).status.situation
    near = {car.lane for car in situation.cars if car.gap_m < CROWDED_M}
    lanes = [side for side in Side if situation.has_lane(side)]
    crowded = [side for side in lanes if side.sign in near]
    steps = [Step(Do(side)) for side in crowded]
    lead = situation.car(Role.FRONT)
    if crowded and lead and lead.gap_m < OVERTAKE_WITHIN_M and lead.speed < situation.speed:
        steps.append(Step(Do.OVERTAKE))
    Random(seed).shuffle(steps)
    return [Drill(seed, Brief(step, side_for(step, situation), situation)) for step in steps]


def roll_out(attempt: Attempt) -> Result:
    drill, script = attempt
    try:
        selected = {line.planner for line in parse(script).lines}
    except ScriptError:
        return Result()
    allowed = selected <= set(planners_for(drill.brief.step, drill.brief.side))
    return drive_drill(drill, _Opening(script)) if allowed else Result()


def drive_drill(drill: Drill, scheduler: Scheduler) -> Result:
    """In closed loop, as the benchmark would, and with its judge."""
    plan = (drill.brief.step,)
    scenario = replace(_scene(drill.seed), instructions=(Instruction(plan=plan),))
    simulator, outer = Simulator(scenario), OuterLoop(Deaf(), scheduler, SimulatedLine(LATENCY_S))
    run_episode(simulator, _inner(scenario), outer, Transcript())
    drive = simulator.drive()
    assessment = assess(scenario, drive)
    verdict, scores = judge(scenario, drive, plan, 0.0, assessment), assessment.scores
    safe = verdict.realized and min(scores.collision_free, scores.ttc, scores.drivable) == 1
    return Result(True, verdict.done_at_s[-1] if safe else None, scores.comfort == 1)


class _Opening(TemplateScheduler):
    """The script on trial comes first. If it runs out, the template writes the next."""

    def __init__(self, script: str) -> None:
        self._scripts = [script]

    def schedule(self, brief: Brief) -> str:
        return self._scripts.pop() if self._scripts else super().schedule(brief)


@lru_cache(maxsize=1)
def _scene(seed: int) -> Scenario:
    return replace(generate(seed), duration_s=EPISODE_S)


def _inner(scenario: Scenario) -> InnerLoop:
    return InnerLoop(scenario.roadmap, scenario.route, Settings(Cruise.HOLD))
