"""Records an episode that runs in this process."""

from __future__ import annotations

from collections.abc import Sequence

from drive_stack.inner.interface import Decision, Order
from drive_stack.messages.cycles import Chronicle, Intake, Setup
from drive_stack.messages.dialogue import output_msg
from drive_stack.messages.roadmap import map_msg
from drive_stack.outer.loop import Output
from drive_stack.recording.calls import Call, call_msg
from drive_stack.recording.definitions import msg
from drive_stack.recording.recorder import Recorder
from drive_stack.world.scenario import Scenario
from drive_stack.world.scene import Observation


class EpisodeRecorder:
    """Gives a recorder the messages that the nodes would have published."""

    def __init__(self, recorder: Recorder, scenario: Scenario, setup: Setup) -> None:
        self._recorder = recorder
        self._chronicle = Chronicle(msg, setup, map_msg(msg, scenario.roadmap, scenario.route))
        self._ids: dict[int, str] = {}
        recorder.add_scenario(scenario)
        recorder.add_start(self._chronicle.start)

    def add_tick(
        self, observation: Observation, orders: Sequence[Order], decision: Decision, tick_ms: float
    ) -> None:
        intake = Intake(observation, orders)
        self._recorder.add_cycle(self._chronicle.cycle(intake, decision, tick_ms))

    def add_output(self, output: Output, time_s: float) -> None:
        self._ids |= {task: f"scenario-{task}" for task, _ in output.heard}
        self._recorder.add_output(output_msg(msg, output, time_s, self._ids))

    def add_call(self, call: Call) -> None:
        self._recorder.add("call", call_msg(msg, call))
