import json
import sqlite3
from contextlib import closing

import pytest

from tests.recording.bags import rewrite

MATCH = (0, "The decisions match at 91 ticks.\n", "")


@pytest.mark.parametrize("part", ["", "bag", "bag/bag_0.mcap"])
def test_a_run_replays(recorded, command, part):
    assert command("replay", recorded / part) == MATCH


def test_a_db3_replays_with_or_without_definitions(recorded, command, tmp_path):
    bag = rewrite(recorded, tmp_path / "copy", storage="SQLITE3")
    assert command("replay", bag) == command("replay", bag / "copy.db3") == MATCH
    with closing(sqlite3.connect(bag / "copy.db3")) as database, database:
        database.execute("DELETE FROM message_definitions")
    assert command("replay", bag) == MATCH


@pytest.mark.parametrize(
    ("topic", "field", "value", "changed"),
    [
        ("/control", "accel", 2.5, "control.accel"),
        ("/status", "binding", "a goose", "status.binding"),
        ("/intake", "hold", "a goose", "status.fault"),
    ],
)
def test_the_first_difference_is_shown(recorded, command, tmp_path, topic, field, value, changed):
    def edit(name, time_s, message):
        if name == topic and time_s >= 4:
            setattr(message, field, value)

    bag = rewrite(recorded, tmp_path / "edited", edit)
    code, out, _ = command("replay", bag)
    assert code == 1
    assert out.startswith("Tick 40, at 4.00 s, is the first that differs")
    code, out, _ = command("replay", bag, "--json")
    found = json.loads(out)
    assert (code, found["matches"], found["matched"]) == (1, False, 40)
    changes = {change.pop("field"): change for change in found["difference"]["changes"]}
    assert value in changes[changed].values()


def test_an_order_that_comes_one_tick_late_is_a_difference(recorded, command, tmp_path):
    held = []

    def delay(topic, time_s, message):
        nonlocal held
        if topic == "/intake":
            held, message.orders = message.orders, held

    assert command("replay", rewrite(recorded, tmp_path / "late", delay))[1].startswith("Tick 6,")


def test_the_recorded_settings_are_used(recorded, command, tmp_path):
    def edit(topic, time_s, message):
        if topic == "/setup":
            message.settings = '{"cruise": "hold", "no_longer_a_setting": 1}'

    assert command("replay", rewrite(recorded, tmp_path / "held", edit))[1].startswith("Tick 0,")


@pytest.mark.parametrize(("tolerance", "code"), [(0.0009, 1), (0.0011, 0)])
def test_the_tolerance(recorded, command, tmp_path, tolerance, code):
    def nudge(topic, time_s, message):
        if topic == "/control":
            message.steer += 0.001

    bag = rewrite(recorded, tmp_path / "nudged", nudge)
    assert command("replay", bag, "--tolerance", tolerance)[0] == code


def test_ticks_after_a_gap_are_not_called_matching(recorded, command, tmp_path):
    bag = rewrite(recorded, tmp_path / "gap", lambda topic, time_s, message: time_s != 2.0)
    code, out, _ = command("replay", bag)
    assert (code, out.split(" cannot")[0]) == (1, "The decisions match at 20 ticks. 70 more")
