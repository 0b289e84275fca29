"""One drive for each output, over DDS on loopback, against `vehicle.py` in another process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from drive_stack.ros.isolation import DEFAULT_DOMAIN, DOMAIN_VARIABLE, isolate
from planners.vehicle import PACIFICA
from tests.autoware.lanelet_files import LEFT_M, RIGHT_M, STOP_LINE_M, town
from tests.autoware.vehicle import GOAL_M, PARKED_M, SURPRISE_M
from tests.ros.launching import COMMAND

PATIENCE_S = 600
ARGUMENTS = {
    "use_sim_time": True,
    "scheduler": "template",
    "model": "none",
    "view": False,
    # A machine that is busy enough to stall a node should not end the drive.
    "resume_after_fault": True,
    "command_timeout_s": 10,
}


class Drive:
    def __init__(self, output, log):
        self.output, self._log = output, log

    def states(self, field, *chapters):
        return np.array([row[field] for row in self._rows("state", chapters)])

    def commands(self, *chapters):
        return self._rows("command", chapters)

    def commands_during(self, trouble, chapter):
        """Those of the ticks at which the inner loop reported an emergency, or a fault."""
        ticks = {round(row["status"], 4) for row in self._rows("status", ()) if row[trouble]}
        return [row for row in self.commands(chapter) if round(row["command"], 4) in ticks]

    def _rows(self, kind, chapters):
        rows = [row for row in self._log if kind in row]
        return [row for row in rows if not chapters or row["chapter"] in chapters]


@pytest.fixture(scope="module", params=["trajectory", "control"])
def drive(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    domain = str(1 + os.getpid() % (DEFAULT_DOMAIN - 1))
    environment = isolate(os.environ | {DOMAIN_VARIABLE: domain})
    arguments = ARGUMENTS | {"map_path": town().save(folder / "my map"), "output": request.param}
    words = [f"{name}:={value}" for name, value in arguments.items()]
    with subprocess.Popen([*COMMAND, "autoware", *words], env=environment, cwd=folder) as stack:
        try:
            log = subprocess.check_output(
                [sys.executable, "-m", "tests.autoware.vehicle"],
                env=environment | {"OPENBLAS_NUM_THREADS": "1"},
                cwd=Path(__file__).parents[2],
                timeout=PATIENCE_S,
            )
        finally:
            stack.terminate()
    (folder / "log.json").write_bytes(log)
    return Drive(request.param, json.loads(log))


def test_nothing_goes_out_unless_engaged(drive):
    assert set(drive.states("mode", "shadow")) == {"shadow"}
    assert set(drive.states("mode", "released")) == {"released"}
    assert not drive.commands("start", "shadow", "released")


def test_only_the_chosen_output_is_published(drive):
    assert {command["kind"] for command in drive.commands()} == {drive.output}


def test_it_changes_lane_when_asked_and_keeps_to_its_lane(drive):
    s, d = drive.states("s"), drive.states("d")
    assert d[0] == pytest.approx(RIGHT_M)
    assert np.abs(d[s > PARKED_M - 5] - LEFT_M).max() < 0.6
    assert drive.states("speed").max() < 10.5


def test_it_waits_at_a_red_light_that_flickers(drive):
    front_m = drive.states("s", "red light").max() + PACIFICA.axle_to_front_m
    assert STOP_LINE_M - 3 < front_m < STOP_LINE_M
    assert not drive.states("speed", "red light")[-10:].any()


def test_noise_and_dropouts_cause_no_emergency(drive):
    for chapter in ("moving off", "red light", "green light", "goal"):
        assert not drive.commands_during("emergency", chapter)


def test_an_emergency_stop_is_what_is_published(drive):
    commands = [
        each for each in drive.commands_during("emergency", "emergency") if each["speed"] > 2
    ]
    assert commands[0]["speed"] > 7
    for command in commands:
        assert command["accel"] == pytest.approx(-8, abs=0.05)
        if drive.output == "trajectory":
            assert command["stop_m"] == pytest.approx(command["speed"] ** 2 / 16, abs=0.05)
    assert drive.states("speed", "driving on")[0] == 0
    assert np.ptp(drive.states("s", "emergency")) < SURPRISE_M


def test_a_stop_on_stale_input_is_what_is_published(drive):
    commands = drive.commands_during("fault", "stale")
    assert commands[0]["speed"] > 7
    assert commands[-1]["speed"] < 1
    if drive.output == "trajectory":
        # A plan to drive on would be 4 s longer than the way to a stop.
        assert all(
            each["stop_m"] < 1.5 * each["speed"] + each["speed"] ** 2 / 5 + 0.5 for each in commands
        )
    assert -3 < np.median([each["accel"] for each in commands]) < -1
    assert drive.states("speed", "goal")[0] == 0
    assert np.ptp(drive.states("s", "stale")) < 45


def test_it_stops_at_the_goal(drive):
    assert drive.states("s")[-1] == pytest.approx(GOAL_M, abs=1.0)
