"""Puts the stack, or one of the drivers that it is compared with, through a scenario."""

from __future__ import annotations

from typing import NamedTuple

from drive_stack.evaluation.bench.ablations import (
    EverySecondLoop,
    OneShotLoop,
    PlannerChoice,
    Unconditional,
)
from drive_stack.evaluation.bench.baselines import Idm, LogReplay, run_baseline
from drive_stack.evaluation.bench.options import BenchOptions, Driver
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.outer.calls import SimulatedLine, Work
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.scheduler import Scheduler, Understanding
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.assembly import load_model
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from drive_stack.world.scenario import FRAME_S, Drive, Scenario

LOOPS: dict[Driver, type[OuterLoop]] = {
    Driver.ONE_SHOT: OneShotLoop,
    Driver.CHOICE: EverySecondLoop,
}


class Hearing(NamedTuple):
    """An `Interpreter` whose one answer is already known, and what that answer cost."""

    understanding: Understanding
    latency_s: float

    def understand(self, text: str) -> Understanding:
        return self.understanding


class HearingLine(SimulatedLine):
    """Charges the first call, which understands the words, what it cost when it was made."""

    def __init__(self, hearing_s: float, later_s: float | None) -> None:
        super().__init__(hearing_s)
        self._later_s = later_s

    def call(self, work: Work, now_s: float) -> None:
        super().call(work, now_s)
        self._latency_s = self._later_s


def drive_with(
    options: BenchOptions, scenario: Scenario, hearing: Hearing
) -> tuple[Drive, Transcript]:
    driver, cruise = options.driver, Cruise(options.of_run().cruise)
    simulator, transcript = Simulator(scenario, Traffic(options.traffic)), Transcript()
    if driver is Driver.REPLAY:
        run_baseline(simulator, LogReplay(scenario), transcript)
    elif driver is Driver.IDM:
        run_baseline(simulator, Idm(scenario, hold=cruise is Cruise.HOLD), transcript)
    elif options.planner:
        from drive_stack.imitation.driver import Imitator, open_planner

        run_baseline(simulator, Imitator(scenario, open_planner(options.planner)), transcript)
    else:
        choosing = driver is Driver.CHOICE
        settings = Settings(cruise, script_horizon_s=FRAME_S) if choosing else Settings(cruise)
        supervised = driver is not Driver.UNSUPERVISED
        inner = InnerLoop(scenario.roadmap, scenario.route, settings, supervised=supervised)
        line = HearingLine(hearing.latency_s, options.latency)
        outer = LOOPS.get(driver, OuterLoop)(hearing, _scheduler(options), line)
        run_episode(simulator, inner, outer, transcript)
    return simulator.drive(), transcript


def _scheduler(options: BenchOptions) -> Scheduler:
    if options.driver is Driver.UNCONDITIONAL:
        return Unconditional()
    by_model = options.listens and options.scheduler == "model"
    scheduler = load_model(options.model) if by_model else TemplateScheduler()
    return PlannerChoice(scheduler) if options.driver is Driver.CHOICE else scheduler
