"""Bags from other releases, damaged ones, and files that are none of ours."""

import re
import shutil
from pathlib import Path

import pytest

from drive_stack.recording.reader import Bag
from drive_stack.world.plan import parse_plan
from tests.recording.bags import TEMPLATE, rewrite

# The first second of `drop_off`, as release 0.1.0 wrote it. It must never be written again.
FORMAT_1 = Path(__file__).with_name("stored") / "format_1"


def test_a_stored_bag_still_reads_as_it_was_written():
    first, *_, last = ticks = list(Bag(FORMAT_1).ticks())
    assert (len(first.start.roadmap.lane_list), first.start.setup.settings.headway_s) == (36, 1)
    assert [tick.number for tick in ticks if tick.intake.orders] == [3, 4]
    scene, decision = last.intake.observation, last.decision
    assert (scene.time_s, scene.ego.speed, len(scene.agents)) == (1.0, 8.57402507104603, 12)
    assert (decision.control, decision.status.planner) == ((-0.6735596387876563, 0), "Decelerate")
    assert decision.path[0, 0] == 1.0
    (instruction,) = Bag(FORMAT_1).instructions()
    assert (instruction.at_s, instruction.plan) == (0.2, parse_plan("wait(0.2 s), slower"))


def test_a_stored_bag_still_plays_and_replays(command):
    assert "I will wait 0.2 s, then slow down." in command("run", FORMAT_1, *TEMPLATE)[1]
    code, out, _ = command("replay", FORMAT_1)
    assert code == 0 or "is the first that differs" in out  # The driver may have changed since.


def test_a_bag_from_before_a_field_was_added(recorded, command, tmp_path):
    def older(text):
        return re.sub(r"(?m)^(string hold|float64 tick_ms|bool clipped)\b.*$", "", text)

    bag = rewrite(recorded, tmp_path / "older", redefine=older)
    assert b"string hold" not in (bag / "older.mcap").read_bytes()
    assert command("replay", bag)[0] == 0


def test_a_bag_from_after_a_field_was_added(recorded, command, tmp_path):
    def fill(topic, time_s, message):
        message.jerk = 7.0

    def newer(text):
        return text.replace("float64 accel           #", "float64 jerk\nfloat64 accel #")

    bag = rewrite(recorded, tmp_path / "newer", fill, redefine=newer)
    assert b"float64 jerk" in (bag / "newer.mcap").read_bytes()
    assert command("replay", bag)[0] == 0


@pytest.mark.parametrize("verb", ["replay", "run"])
def test_a_newer_format_is_refused(recorded, refusal, tmp_path, verb):
    def edit(topic, time_s, message):
        if topic == "/setup":
            message.format, message.release = 2, "9.0.0"

    said = refusal(verb, rewrite(recorded, tmp_path / "newer", edit))
    assert "has format 2, and this release reads up to 1; use release 9.0.0" in said


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.99, 0.99999])
def test_a_copy_that_was_cut_short_is_refused(recorded, refusal, tmp_path, storage, share):
    bag = rewrite(recorded, tmp_path / "cut", storage=storage)
    (file,) = bag.glob("cut.*")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    for words in (["replay", bag], ["replay", file], ["run", bag, *TEMPLATE]):
        assert "is damaged" in refusal(*words)


@pytest.mark.parametrize("unfinished", [False, True])
def test_changed_bytes_are_noticed(recorded, refusal, tmp_path, unfinished):
    bag = shutil.copytree(recorded / "bag", tmp_path / "bag")
    content = bytearray((bag / "bag_0.mcap").read_bytes())
    content[len(content) // 2 : len(content) // 2 + 1000] = bytes(range(250)) * 4
    (bag / "bag_0.mcap").write_bytes(content)
    if unfinished:
        (bag / "metadata.yaml").rename(bag / "UNFINISHED")
    assert "is damaged" in refusal("replay", bag)


def test_what_is_not_our_bag_is_refused(recorded, refusal, tmp_path):
    foreign = rewrite(recorded, tmp_path / "foreign", lambda topic, *_: topic == "/control")
    assert "holds no tick" in refusal("replay", foreign)
    assert "holds no tick" in refusal("run", foreign)
    partial = rewrite(recorded, tmp_path / "partial", lambda topic, *_: topic != "/scene")
    assert "it has no scene at 0.00 s" in refusal("replay", partial)
    (tmp_path / "notes.mcap").write_text("Dear diary")
    assert "is damaged" in refusal("replay", tmp_path / "notes.mcap")
    assert "is not a bag" in refusal("replay", recorded / "result.json")
    assert "there is no bag" in refusal("replay", tmp_path / "nothing")
