"""Probes an agent beside a running scenario, in a process that the run never waits for."""

from __future__ import annotations

import atexit
import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.workers import settle_in
from drive_stack.probes.agents.catalog import load_agent
from drive_stack.probes.logbook import TRACES_FILE, Logbook
from drive_stack.probes.moment import HISTORY_S, SPAN, Moment, motion_at
from drive_stack.probes.prober import Prober
from drive_stack.probes.sample import Sample, sample_of
from drive_stack.probes.settings import Examination
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S, Scenario
from drive_stack.world.scene import Observation
from planners.vehicle import VehicleState

FOLDER = "probe"
EVERY = round(1.0 / FRAME_S)  # Frames.
NICENESS = 10


class LiveProbe:
    """Offers the agent a moment each second. One that comes while it is busy is skipped."""

    def __init__(self, examination: Examination, scenario: Scenario) -> None:
        """Returns once the agent has loaded, and raises InputError if it cannot."""
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        known = examination, scenario.name, scenario.roadmap, scenario.route
        self._process = context.Process(target=_serve, args=(far_end, *known))
        self._process.start()
        far_end.close()
        atexit.register(self._process.kill)
        self._states: deque[VehicleState] = deque(maxlen=SPAN + 1)
        self._busy = self._failed = False
        self._read = self._offered = self._probed = 0
        if error := self._receive():
            raise InputError(error)

    def begin(self, run_folder: Path, keep: Callable[[str], None]) -> None:
        """`keep` is given each trace too, in JSON."""
        self._keep = keep
        self._traces = run_folder / FOLDER / TRACES_FILE
        self._traces.parent.mkdir()
        self._traces.touch()
        self._send(self._traces.parent)

    def observe(self, scene: Observation) -> None:
        """Takes every frame, and returns at once."""
        if self._busy and self._pipe.poll():
            self._collect()
        self._states.append(scene.ego)
        if len(self._states) > SPAN and round(scene.time_s / FRAME_S) % EVERY == 0:
            self._offered += 1
            if not (self._busy or self._failed):
                self._busy = True
                self._send((scene, motion_at(HISTORY_S, np.array(self._states), SPAN)))

    def finish(self) -> None:
        """Waits for the last trace, and for the report."""
        if self._busy:
            self._collect()
        self._send(None)
        self._process.join()
        place = self._traces.parent
        print(f"Probed {self._probed} of {self._offered} moments, into {place}", file=sys.stderr)

    def _collect(self) -> None:
        """Traces come through their file, since a long message could hold up its reader."""
        self._busy = False
        if error := self._receive():
            self._failed = True
            print(f"Probing has stopped, and the run goes on: {error}", file=sys.stderr)
            return
        with self._traces.open("rb") as file:
            file.seek(self._read)
            line = file.readline()
        self._read, self._probed = self._read + len(line), self._probed + 1
        self._keep(line.decode().rstrip())

    def _send(self, message: object) -> None:
        with suppress(ConnectionError):  # The next answer tells of it.
            self._pipe.send(message)

    def _receive(self) -> str:
        """What went wrong, if anything."""
        try:
            return str(self._pipe.recv())
        except (EOFError, ConnectionError):
            return "the agent's process has died"


def _serve(
    pipe: Connection, examination: Examination, name: str, roadmap: RoadMap, route: tuple[str, ...]
) -> None:
    os.nice(NICENESS)
    settle_in()
    try:
        prober = Prober(load_agent(examination.agent), examination)
    except InputError as error:
        return pipe.send(str(error))
    pipe.send("")
    logbook = Logbook(pipe.recv())
    samples: list[Sample] = []
    for scene, history in iter(pipe.recv, None):
        sample = sample_of(name, Moment(roadmap, route, scene, history))
        try:
            logbook.add(*prober.traces([sample], samples))
        except (InputError, OSError) as error:
            pipe.send(str(error))
        else:
            samples.append(sample)
            pipe.send("")
    if samples:
        logbook.close(samples, examination)
    return None
