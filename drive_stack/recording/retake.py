"""Records an episode after the event, so that only those worth keeping pay for a bag."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from drive_stack.inner.interface import Status
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.messages.cycles import Setup
from drive_stack.options import Options
from drive_stack.outer.loop import Output
from drive_stack.recording.episode import EpisodeRecorder
from drive_stack.recording.recorder import Recorder
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from drive_stack.world.scenario import Instruction, Scenario


def record_again(folder: Path, scenario: Scenario, options: Options, first: Transcript) -> None:
    """The same orders at the same ticks give the same drive, with no model."""
    settings = Settings(Cruise(options.cruise))
    simulator = Simulator(scenario, Traffic(options.traffic))
    inner = InnerLoop(scenario.roadmap, scenario.route, settings)
    with Recorder(folder) as bag:
        recorder = EpisodeRecorder(bag, scenario, Setup(settings))
        run_episode(simulator, inner, _Echo(first.outputs), Transcript(), recorder)


class _Echo:
    """An outer loop that repeats another's outputs, which include what that one heard."""

    def __init__(self, outputs: Iterable[Output]) -> None:
        self._outputs = iter(outputs)

    def hear(self, instruction: Instruction) -> None:
        pass

    def step(self, status: Status) -> Output:
        return next(self._outputs)
