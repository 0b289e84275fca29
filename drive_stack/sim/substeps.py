"""The simulator at a vehicle's rate, and with its dimensions."""

from __future__ import annotations

from dataclasses import replace

from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.world.scenario import FRAME_S, Instruction, Scenario
from drive_stack.world.scene import HEADING, VX, Observation
from planners.vehicle import PACIFICA, Control, Vehicle


class SubstepSimulator(Simulator):
    """The ego moves several times a frame. Between frames the others keep their velocity."""

    def __init__(
        self, scenario: Scenario, traffic: Traffic, substeps: int, vehicle: Vehicle = PACIFICA
    ) -> None:
        super().__init__(scenario, traffic)
        self.period_s = FRAME_S / substeps
        self.ego = scenario.start
        self._vehicle, self._substeps, self._substep = vehicle, substeps, 0

    def observe(self) -> Observation:
        frame, since_s = super().observe(), self._substep * self.period_s
        states = frame.agents.states.copy()
        states[:, :HEADING] += since_s * states[:, VX:]
        agents = replace(frame.agents, states=states)
        return Observation(round(frame.time_s + since_s, 6), self.ego, agents, frame.lights)

    def instructions(self) -> list[Instruction]:
        return [] if self._substep else super().instructions()

    def advance(self, control: Control) -> None:
        self.ego = self._vehicle.advance(self.ego, control, self.period_s)
        self._substep = (self._substep + 1) % self._substeps
        if not self._substep:
            self.move_to(self.ego)
