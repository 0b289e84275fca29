"""A bag as a scenario, and the file that changes its instructions."""

from dataclasses import fields

import numpy as np
import pytest

from drive_stack.datasets.catalog import load_scenario
from drive_stack.options import Options
from drive_stack.sim.assembly import build_scenario
from drive_stack.world.plan import format_plan
from drive_stack.world.scenario import Tracks
from tests.recording.bags import TEMPLATE, drive_of, result_of, rewrite


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_the_same_options_give_the_same_run(recorded, command, tmp_path, storage):
    bag = rewrite(recorded, tmp_path / "copy", storage=storage)
    assert command("run", bag, *TEMPLATE, "--out", tmp_path / "again")[0] == 0
    assert drive_of(tmp_path / "again") == drive_of(recorded)


def assert_scenario_survives(source, command, out):
    assert command("run", source, "--say", "", "--out", out)[0] == 0
    first, again = load_scenario(source), load_scenario(out)
    for field in fields(Tracks):
        np.testing.assert_equal(
            getattr(again.tracks, field.name), getattr(first.tracks, field.name)
        )
    for name in ("name", "start", "duration_s", "route", "expert"):
        np.testing.assert_equal(getattr(again, name), getattr(first, name))
    assert all(again.lights_at(frame) == first.lights_at(frame) for frame in range(1000))
    assert command("replay", out)[0] == 0


def test_lights_and_pedestrians_survive(command, tmp_path):
    assert_scenario_survives("city_junction", command, tmp_path)


def test_recorded_traffic_survives(command, tmp_path, real_data):
    assert_scenario_survives(min(real_data.rglob("*.db")), command, tmp_path)


def test_the_loop_is_closed(recorded, command, tmp_path):
    """Told to stop, the car stops, and the car behind brakes for it as it did not before."""
    (tmp_path / "stop.yaml").write_text("keep: no\ninstructions: [{plan: stop}]")
    words = ["--instructions", tmp_path / "stop.yaml", "--out", tmp_path / "out"]
    assert command("run", recorded, *TEMPLATE, *words)[0] == 0
    result = result_of(tmp_path / "out")
    assert result["trajectory"][-1][-1] < 5 < result_of(recorded)["trajectory"][-1][-1]
    assert result["scores"]["collision_free"] == 1


@pytest.mark.parametrize(
    ("text", "timed"),
    [
        ("instructions: []", {0.5: "left", 8.5: "wait(60 s)"}),
        ("instructions: [{at: 3 s, plan: faster}]", {0.5: "left", 3: "faster", 8.5: "wait(60 s)"}),
        ("instructions: [{at: 0.5, say: Slow down}]", {0.5: "Slow down", 8.5: "wait(60 s)"}),
        ("\ufeffKeep: False\r\nInstructions:\r\n- {at: 1, plan: stop}\r\n", {1: "stop"}),
    ],
)
def test_a_file_adds_and_changes_instructions(recorded, tmp_path, text, timed):
    (tmp_path / "a b.yaml").write_bytes(text.encode())
    scenario = build_scenario(Options(bag=str(recorded), instructions=str(tmp_path / "a b.yaml")))
    given = [(each.at_s, each.text or format_plan(each.plan)) for each in scenario.instructions]
    assert given == list(timed.items())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("instructions: [{at: 9, plan: left}]", "entry 1: the scenario ends at 9 s"),
        ("instructions: [{plan: left}, {plan: lefft}]", "entry 2: "),
        ("instructions: [{script: 'true.then(Fly)'}]", "Fly"),
        ("instructions: [{at: 1}]", "give 'say'"),
        ("instruction: []", "did you mean 'instructions'"),
        ("format: 2\nlines: []", "have format 2"),
    ],
)
def test_a_bad_file_is_refused(recorded, refusal, tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    words = ["--instructions", tmp_path / "bad.yaml", "--out", tmp_path / "out"]
    assert cause in refusal("run", recorded, *words)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("option", ["--start", "--ego", "--token"])
def test_options_that_a_bag_cannot_honour_are_refused(recorded, refusal, option):
    assert "leave out" in refusal("run", recorded, option, 1)


def test_a_run_folder_does_not_hide_a_built_in_scenario(recorded, tmp_path, monkeypatch):
    (tmp_path / "motorway").symlink_to(recorded)
    monkeypatch.chdir(tmp_path)
    assert (load_scenario("motorway").name, load_scenario("./motorway").name) == (
        "motorway",
        "pass",
    )
