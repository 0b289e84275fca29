"""The table of input limits agrees with the code."""

import re
from pkgutil import resolve_name

import pytest

from tests.docs.manual import ROOT, read

TABLE = read(ROOT / "docs/safety.md").partition("## Input limits")[2]
ROWS = dict(re.findall(r"^\| (.*?) \| (.*?) \|", TABLE, re.MULTILINE))
LIMITS = {
    "Utterance": "drive_stack.model.language MAX_UTTERANCE_BYTES",
    "Any text that is said or sent to the car": "drive_stack.outer.loop MAX_CHARACTERS",
    "Typed plan": "drive_stack.world.plan MAX_STEPS MAX_CHARACTERS MAX_AMOUNT",
    "Script": "schedulingdsl checker.MAX_LINES parser.MAX_CHARACTERS checker.MAX_DEPTH "
    "checker.MAX_NUMBER",
    "Launch argument": "drive_stack.ros.description MAX_CHARACTERS",
    "Instructions in real time": "drive_stack.ros.dialogue.ledger MAX_OPEN",
    "Utterances waiting for the model": "drive_stack.outer.loop MAX_WAITING",
    "Age of a scene": "drive_stack.inner.senses STALE_S",
    "Road users in range": "drive_stack.inner.memory MAX_AGENTS RANGE_M RANGE_S",
    "YAML file": "drive_stack.yamlfile MAX_CHARACTERS",
    "Written scenario": "drive_stack.datasets.synthetic amounts.MAX_DURATION_S amounts.MAX_LANES "
    "amounts.MAX_SPEED_MPS builder.MAX_VEHICLE_SECONDS",
    "Recording": "drive_stack.datasets.tracks MOST_STEPS MOST_STATES",
    "A vehicle's bag as a scenario": "drive_stack.recording.playback LONGEST_S",
    "GIF": "drive_stack.evaluation.report.gif LONGEST_S",
    "Benchmark": "drive_stack evaluation.bench.options.MOST_PAIRS cli.crew.MOST_WORKERS",
}


@pytest.mark.parametrize("row", LIMITS)
def test_a_row_holds_its_constants(row):
    package, *names = LIMITS[row].split()
    stated = {float(number) for number in re.findall(r"\d[\d.]*", ROWS[row].replace(",", ""))}
    assert {resolve_name(f"{package}.{name}") for name in names} <= stated
