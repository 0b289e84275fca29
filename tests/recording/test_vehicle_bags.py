"""Bags on wall time, with no scenario, in which ticks are late and the loop starts again."""

import json
from dataclasses import replace

import numpy as np
import pytest

from drive_stack.datasets.catalog import load_scenario
from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Settings
from drive_stack.messages.cycles import Chronicle, Intake, Setup
from drive_stack.messages.dialogue import output_msg
from drive_stack.messages.roadmap import map_msg
from drive_stack.outer.loop import Heard, Output
from drive_stack.recording import playback
from drive_stack.recording.definitions import msg
from drive_stack.recording.recorder import Recorder
from drive_stack.recording.writer import BagWriter
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction
from drive_stack.world.scene import Agents, Observation
from planners.vehicle import PACIFICA

EPOCH_S, PERIOD_S, SPEED_MPS = 1_800_000_000.123456, 0.04, 25.0
SETUP = Setup(Settings(period_s=PERIOD_S), replace(PACIFICA, wheelbase_m=2.7))
SLOWER = parse_plan("slower")


@pytest.fixture(scope="module")
def road():
    return load_scenario("motorway")


@pytest.fixture(scope="module")
def published(road):
    """Each topic and message of two lives of a loop: 2 s of scenes, then silence, then a rewind."""

    def scene(tick):
        ego = road.start._replace(x=road.start.x + SPEED_MPS * PERIOD_S * tick)
        lead = np.array([[ego.x + 60, ego.y, 0, 4.5, 1.8, SPEED_MPS, 0]])
        return Observation(
            EPOCH_S + PERIOD_S * tick, ego, Agents(np.array([2**50]), np.zeros(1, int), lead)
        )

    first = [Intake(scene(tick), [Order(1, SLOWER)] * (tick == 26)) for tick in range(51)]
    first += [Intake(scene(50), now_s=EPOCH_S + 2.2 + late / 7) for late in range(9)]
    second = [Intake(scene(tick), hold="a test") for tick in (3, 3, 4, 5)]
    messages = []
    for intakes in (first, second):
        loop = InnerLoop(road.roadmap, road.route, SETUP.settings, SETUP.vehicle)
        chronicle = Chronicle(msg, SETUP, map_msg(msg, road.roadmap, road.route))
        messages.append(("start", chronicle.start))
        for intake in intakes:
            loop.hold = intake.hold
            messages.append(("cycle", chronicle.cycle(intake, loop.step(*intake[:3]), 1.0)))
    heard = Output([Heard(1, Instruction(EPOCH_S + 1, plan=SLOWER))])
    messages.insert(27, ("output", output_msg(msg, heard, EPOCH_S + 1, {1: "a"})))
    return messages


def by_our_recorder(messages, folder):
    with Recorder(folder) as recorder:
        for topic, message in messages:
            getattr(recorder, f"add_{topic}")(message)


def as_ros2_bag_record_would(messages, folder):
    writer = BagWriter(folder / "bag")
    for arrival_ns, (topic, message) in enumerate(messages):
        writer.write(f"drive_stack/{topic}", arrival_ns, message)
    writer.close()


@pytest.fixture(params=[by_our_recorder, as_ros2_bag_record_would])
def record(request, tmp_path):
    return lambda messages: request.param(messages, tmp_path) or tmp_path


def test_every_life_of_the_loop_replays(published, record, command):
    assert command("replay", record(published))[:2] == (0, "The decisions match at 64 ticks.\n")


def test_a_loop_that_began_before_the_recorder_is_skipped(published, record, command):
    code, out, _ = command("replay", record(published[:1] + published[11:]), "--json")
    assert (code, json.loads(out)["matched"], json.loads(out)["skipped"]) == (0, 4, 50)


def test_a_bag_with_nothing_to_replay_is_refused(published, record, refusal):
    assert "first tick" in refusal("replay", record(published[:1] + published[11:20]))


@pytest.mark.parametrize("start_s", [0.0, 0.39])
def test_its_scenes_become_a_scenario(road, published, record, start_s):
    scenario, skipped_s = load_scenario(record(published), start_s=start_s), round(start_s, 1)
    assert scenario.duration_s == 2 - skipped_s
    assert scenario.start.x == pytest.approx(road.start.x + SPEED_MPS * skipped_s)
    assert scenario.tracks.names == (str(2**50),)
    np.testing.assert_allclose(np.diff(scenario.tracks.states[:, 0, 0]), SPEED_MPS / 10, atol=1e-4)
    (instruction,) = scenario.instructions
    assert (instruction.at_s, instruction.plan) == (pytest.approx(1 - skipped_s), SLOWER)


def test_a_long_one_plays_in_part_and_says_so(published, record, monkeypatch, caplog, refusal):
    monkeypatch.setattr(playback, "LONGEST_S", 0.5)
    bag = record(published)
    assert "give an earlier start" in refusal("run", bag, "--start", 3)
    assert load_scenario(bag).duration_s == 0.5
    assert "For a later part, give start" in caplog.text
