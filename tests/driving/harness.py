"""Drives a scene written in the scenario format, and measures what happened."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.evaluation.judge import judge
from drive_stack.evaluation.scores import assess
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.outer.calls import SimulatedLine
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.assembly import Deaf
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from planners.boxes import corners
from planners.vehicle import PACIFICA


class Run:
    def __init__(self, scenario, traffic=Traffic.REPLAY, cruise=Cruise.HOLD, latency=0.0):
        self.scenario, self.transcript = scenario, Transcript()
        simulator = Simulator(scenario, traffic)
        inner = InnerLoop(scenario.roadmap, scenario.route, Settings(cruise))
        outer = OuterLoop(Deaf(), TemplateScheduler(), SimulatedLine(latency))
        run_episode(simulator, inner, outer, self.transcript)
        self.drive = simulator.drive()
        self.assessment = assess(scenario, self.drive)
        self.x, self.y, self.heading, self.speed, self.accel, _ = self.drive.ego.T

    @property
    def outcomes(self):
        return [exchange.outcome for exchange in self.transcript.exchanges.values()]

    @property
    def said(self):
        return " ".join(event.text for event in self.transcript.events if event.kind == "reply")

    @property
    def switches(self):
        return [event.text for event in self.transcript.events if event.kind == "planner"]

    @property
    def verdict(self):
        main = self.transcript.main
        return judge(self.scenario, self.drive, main.plan, main.instruction.at_s, self.assessment)

    @property
    def moved_left(self):
        """Metres across a straight road along the x axis."""
        return self.y[-1] - self.y[0]

    @property
    def turned(self):
        return np.degrees(np.unwrap(self.heading)[-1] - self.heading[0])

    @property
    def front(self):
        """The front bumper's position along a straight road."""
        return self.x + PACIFICA.axle_to_front_m

    @cached_property
    def clearance(self):
        """The distance to the nearest other road user, by frame."""
        reach, size = PACIFICA.axle_to_centre_m, (PACIFICA.length_m, PACIFICA.width_m)
        x, y = self.x + reach * np.cos(self.heading), self.y + reach * np.sin(self.heading)
        own = np.column_stack([x, y, self.heading, np.tile(size, (len(x), 1))])
        tracks = self.drive.tracks
        others = shapely.polygons(corners(tracks.states[..., :5]))
        distance = shapely.distance(shapely.polygons(corners(own))[:, None], others)
        return np.where(tracks.present, distance, np.inf).min(axis=1, initial=np.inf)


@dataclass
class Manoeuvre:
    """Every row must be free of contact and stay on the road. Nobody in it gives way to us."""

    title: str
    scene: dict
    holds: Callable[[Run], bool] = lambda run: True
    outcomes: list[str] = field(default_factory=lambda: ["done"])
    says: str = ""
    gentle: bool = True  # No emergency brake, and within nuPlan's comfort bounds.
    edit: Callable = lambda scenario: scenario
    options: dict = field(default_factory=dict)

    def check(self):
        scenario = self.edit(from_mapping({"format": 1, **self.scene}, self.title))
        run = Run(scenario, **self.options)
        chain = "\n".join(map(str, run.transcript.events))
        assert not any(status.fault for status in run.transcript.statuses), chain
        assert not run.assessment.collisions, chain
        assert run.assessment.scores.drivable == 1, chain
        assert run.assessment.extras.red_lights_run == 0, chain
        assert run.outcomes == (self.outcomes if scenario.instructions else []), chain
        assert self.says in run.said, chain
        if run.outcomes[-1:] == ["done"] and run.transcript.main.plan:
            assert run.verdict.realized, f"{run.verdict.sentence}\n{chain}"
        if self.gentle:
            assert run.transcript.emergency_brakes == 0, chain
            assert run.assessment.scores.comfort == 1, chain
        assert self.holds(run), chain


def scene(*plans, speed=20, lane=1, road=None, duration=15, ego=None, **rest):
    """A plan is its text, or a mapping as in a scenario's `instructions`."""
    return {
        "duration": duration,
        "road": {"lanes": 2, "speed_limit": 30, "pieces": [{"length": 1500}], **(road or {})},
        "ego": {"lane": lane, "speed": speed, **(ego or {})},
        "instructions": [{"plan": plan} if isinstance(plan, str) else plan for plan in plans],
        **rest,
    }


def town(*plans, junction=None, road=None, speed=10, **rest):
    """The stop line is at 170 m, and the ego's centre starts 70 m before it."""
    street = {"lanes": 1, "oncoming": 1, "speed_limit": 13.4, "pieces": [{"length": 500}]}
    street["junctions"] = [{"position": 170, **(junction or {})}]
    return scene(*plans, speed=speed, road={**street, **(road or {})}, **{"duration": 22, **rest})


def car(ahead, speed=0, **rest):
    return {"ahead": ahead, "speed": speed, **rest}
