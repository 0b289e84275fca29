"""The class that the devkit's Hydra config names. It converts types and calls a `Ride`."""

from __future__ import annotations

import logging
import os
from pathlib import Path

from hydra.utils import to_absolute_path
from nuplan.common.actor_state.ego_state import EgoState
from nuplan.common.actor_state.state_representation import StateSE2, StateVector2D, TimePoint
from nuplan.planning.scenario_builder.abstract_scenario import AbstractScenario
from nuplan.planning.simulation.observation.observation_type import DetectionsTracks
from nuplan.planning.simulation.planner.abstract_planner import (
    AbstractPlanner,
    PlannerInitialization,
    PlannerInput,
)
from nuplan.planning.simulation.trajectory.interpolated_trajectory import InterpolatedTrajectory

from drive_stack.devkit.booking import book
from drive_stack.devkit.ride import Ride
from drive_stack.options import Options
from drive_stack.sim.transcript import Event
from drive_stack.yamlfile import convert

logger = logging.getLogger(__name__)


class DriveStackPlanner(AbstractPlanner):  # type: ignore[misc]
    requires_scenario = True

    def __init__(
        self,
        scenario: AbstractScenario,
        maps: str,
        out: str,
        instructions: str | None = None,
        scheduler: str = Options.scheduler,
        model: str | None = None,
        latency: float | None = None,
        cruise: str = Options.cruise,
    ) -> None:
        """The scenario holds the log's future, so only its token and its clock are read."""
        given = {"scheduler": scheduler, "latency": latency, "cruise": cruise}
        paths = {"maps": _absolute(maps), "model": model and _absolute(model)}
        self._booking = book(
            scenario.token,
            scenario.get_number_of_iterations(),
            scenario.database_interval,
            convert(given | paths, Options, "planner.drive_stack"),
            Path(_absolute(instructions)) if instructions else None,
        )
        self._out = Path(_absolute(out))
        self._ride: Ride
        if instructions and not self._booking.instructions:
            logger.warning("%s has no instruction for scenario %s", instructions, scenario.token)

    def name(self) -> str:
        return "DriveStack"

    def observation_type(self) -> type:
        return DetectionsTracks  # type: ignore[no-any-return]

    def initialize(self, initialization: PlannerInitialization) -> None:
        map_name, route = initialization.map_api.map_name, initialization.route_roadblock_ids
        self._ride = Ride(self._booking, map_name, route, self._tell)

    def compute_planner_trajectory(self, current_input: PlannerInput) -> InterpolatedTrajectory:
        rows = self._ride.step(current_input).tolist()
        if self._ride.finished:
            logger.info("Wrote %s", self._ride.close(self._out))
            del self._ride  # The devkit pickles each planner, and keeps them all until it exits.
        ego, _ = current_input.history.current_state
        now_us = current_input.iteration.time_us
        states = [
            EgoState.build_from_rear_axle(
                StateSE2(x, y, heading),
                StateVector2D(speed, 0.0),
                StateVector2D(accel, 0.0),
                steer,
                TimePoint(now_us + round(time_s * 1e6)),
                ego.car_footprint.vehicle_parameters,
            )
            for time_s, x, y, heading, speed, accel, steer in rows
        ]
        return InterpolatedTrajectory(states)

    def _tell(self, event: Event) -> None:
        logger.info("%s %s", self._booking.token, event)


def _absolute(path: str) -> str:
    """From where the command was typed, which Hydra has left for the run's folder."""
    return str(to_absolute_path(os.path.expanduser(path)))
