"""Reckless scripts on recorded traffic, to show that safety does not rest on the script."""

from __future__ import annotations

import random
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drive_stack.datasets.catalog import RECORDED, load_recording
from drive_stack.datasets.listing import list_scenarios
from drive_stack.datasets.recording import CENTRED_M, EPISODE_S, Recording
from drive_stack.errors import InputError
from drive_stack.evaluation.scores import Collision, assess
from drive_stack.inner.loop import InnerLoop
from drive_stack.outer.calls import SimulatedLine
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.assembly import Deaf
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from drive_stack.world.roadmap import PARALLEL_RAD
from drive_stack.world.scenario import FRAME_S, Drive, Instruction, Scenario
from drive_stack.world.scene import HEADING, VX, VY, Kind
from planners.vehicle import PACIFICA, Control, VehicleState
from schedulingdsl import format_script, random_script

MOVING_MPS = 2.0
GRID_FRAMES = 5
SLACK_FRAMES = 5
UNCONDITIONAL = ("true.then(LeftLaneChange)", "true.then(RightLaneChange)")


@dataclass(frozen=True)
class Trial:
    """Everything that `drive-stack run` needs to repeat one episode."""

    source: str
    token: str | None
    ego: str
    start_s: float
    traffic: Traffic
    script: str

    def __str__(self) -> str:
        """As that command's arguments, but for the script, which it takes in a file."""
        token = ["--token", self.token] if self.token else []
        start = ["--ego", self.ego, "--start", str(self.start_s)]
        return shlex.join([self.source, *token, *start, "--traffic", self.traffic])


@dataclass(frozen=True)
class Finding:
    trial: Trial
    emergency_brakes: int
    incident: str = ""  # An at-fault collision, a road departure or a controlled stop.
    excuse: str = ""  # Why no driving could have avoided it, where that can be shown.


def stress(
    paths: Sequence[str], episodes: int, seed: int, *, scripted: bool, maps: str | None = None
) -> Iterator[Finding]:
    """Spreads the episodes evenly over the recordings. Unscripted ones have reactive traffic."""
    entries = [entry for entry in list_scenarios(*paths).entries if entry.format in RECORDED]
    if not entries:
        raise InputError(
            f"there are no recordings in {', '.join(paths)}; give .db, .pkl or .xml files"
        )
    for i, entry in enumerate(entries):
        rng = random.Random(f"{seed}/{i}")
        recording = load_recording(entry.source, token=entry.token, maps=maps)
        starts = _starts(recording)
        count = len(range(i, episodes, len(entries)))
        for ego, start_s in rng.choices(starts, k=count) if starts else ():
            script = rng.choice([rng.choice(UNCONDITIONAL), format_script(random_script(rng))])
            traffic = rng.choice(list(Traffic)) if scripted else Traffic.REACTIVE
            trial = Trial(entry.source, entry.token, ego, start_s, traffic, script * scripted)
            yield _try(trial, recording.scenario(ego, start_s))


def _starts(recording: Recording) -> list[tuple[str, float]]:
    """Every half second of every vehicle that is moving along the middle of a lane."""
    tracks = recording.tracks
    frames = round(recording.end_s / FRAME_S) if recording.end_s else tracks.frames
    tick, column = np.nonzero(tracks.present[:frames:GRID_FRAMES] & (tracks.kinds == Kind.VEHICLE))
    states = tracks.states[tick * GRID_FRAMES, column]
    match = recording.roadmap.match(states[:, :HEADING], states[:, HEADING], cars_only=True)
    usable = np.hypot(states[:, VX], states[:, VY]) >= MOVING_MPS
    usable &= np.hypot(match.d, match.overshoot) <= CENTRED_M
    usable &= np.abs(match.heading_error) < PARALLEL_RAD
    times = np.round(tick[usable] * GRID_FRAMES * FRAME_S, 1).tolist()
    return [(tracks.names[i], at_s) for i, at_s in zip(column[usable], times, strict=True)]


def _try(trial: Trial, scenario: Scenario) -> Finding:
    instructions = (Instruction(script=trial.script),) if trial.script else ()
    scenario = replace(scenario, duration_s=EPISODE_S, instructions=instructions)
    simulator, transcript = Simulator(scenario, trial.traffic), Transcript()
    outer = OuterLoop(Deaf(), TemplateScheduler(), SimulatedLine(0.0))
    run_episode(simulator, InnerLoop(scenario.roadmap, scenario.route), outer, transcript)
    drive = simulator.drive()
    assessment = assess(scenario, drive)

    incidents = []
    for hit in (each for each in assessment.collisions if each.at_fault):
        what = f"hit {drive.tracks.names[hit.track]} at {hit.frame * FRAME_S:.1f} s"
        incidents.append((what, _collision_excuse(scenario, trial.traffic, drive, hit)))
    if (off_road := assessment.series.off_road).any():
        frame = int(off_road.argmax())
        excuse = _departure_excuse(scenario, trial.traffic, drive, frame)
        incidents.append((f"left the road at {frame * FRAME_S:.1f} s", excuse))
    if stopped := next((status for status in transcript.statuses if status.fault), None):
        incidents.append((f"stopped at {stopped.time_s:.1f} s: {stopped.fault}", ""))
    worst = min(incidents, key=lambda incident: bool(incident[1]), default=("", ""))
    return Finding(trial, transcript.emergency_brakes, *worst)


def _collision_excuse(scenario: Scenario, traffic: Traffic, drive: Drive, hit: Collision) -> str:
    """Drives again, braking in full from the frame in which the other first appeared."""
    seen = int(drive.tracks.present[:, hit.track].argmax())
    simulator = Simulator(scenario, traffic)
    for state in drive.ego[1 : seen + 1].tolist():
        simulator.move_to(VehicleState(*state))
    while not simulator.finished:
        steer = drive.ego[min(simulator.frame + 1, len(drive.ego) - 1), -1]
        simulator.advance(Control(-PACIFICA.max_brake_mps2, float(steer)))
    again = assess(scenario, simulator.drive()).collisions
    if not any(each.track == hit.track and each.at_fault for each in again):
        return ""
    return f"full braking from its first appearance, at {seen * FRAME_S:.1f} s, hits it too"


def _departure_excuse(scenario: Scenario, traffic: Traffic, drive: Drive, frame: int) -> str:
    """Drives again with full brake and any steering, or exactly on the lanes' centrelines."""

    def departs(steer: float) -> bool:
        simulator = Simulator(scenario, traffic)
        for _ in range(frame + SLACK_FRAMES):
            simulator.advance(Control(-PACIFICA.max_brake_mps2, steer))
        return bool(assess(scenario, simulator.drive()).series.off_road.any())

    if frame < SLACK_FRAMES and all(map(departs, np.linspace(-1, 1, 9) * PACIFICA.max_steer_rad)):
        return "the car starts over the road's edge, or heading over it too fast to steer or stop"
    ego = drive.ego.copy()
    match = scenario.roadmap.match(ego[:, :HEADING], ego[:, HEADING], cars_only=True)
    ego[:, HEADING] -= match.heading_error
    ego[:, :HEADING] -= match.d[:, None] * np.column_stack(
        [-np.sin(ego[:, HEADING]), np.cos(ego[:, HEADING])]
    )
    centred = assess(scenario, replace(drive, ego=ego)).series.off_road
    if not centred[frame]:
        return ""
    return "the map has a hole: its lane's centreline leaves the road there too"
