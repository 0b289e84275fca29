import time

import pytest

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.errors import InputError
from drive_stack.inner.loop import InnerLoop
from drive_stack.outer.calls import LiveLine, SimulatedLine
from drive_stack.outer.loop import MAX_CHARACTERS, MAX_WAITING, OuterLoop
from drive_stack.outer.scheduler import Understanding
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.episode import run_episode
from drive_stack.sim.simulator import Simulator
from drive_stack.sim.transcript import Transcript
from drive_stack.world.plan import parse_plan
from tests.driving.harness import scene


class Literal:
    """Takes words for a typed plan, and a question for something unclear."""

    def understand(self, text):
        if text == "too long":
            raise InputError("that is too long")
        return (
            Understanding(question="Which way?") if "?" in text else Understanding(parse_plan(text))
        )


class Hesitant:
    def schedule(self, brief):
        return "is_stopped.then(LeftLaneChange)"


class Babbling:
    def schedule(self, brief):
        raise InputError("the model did not finish")


def talk(*timed, latency=0.0, scheduler=None, duration=12):
    said = [each if isinstance(each, dict) else {"at": each[0], "say": each[1]} for each in timed]
    scenario = from_mapping(
        {"format": 1, **scene(*said, road={"lanes": 3}, duration=duration)}, "test"
    )
    outer = OuterLoop(Literal(), scheduler or TemplateScheduler(), SimulatedLine(latency))
    transcript = Transcript()
    run_episode(Simulator(scenario), InnerLoop(scenario.roadmap), outer, transcript)
    return transcript


def outcomes(transcript):
    return [exchange.outcome for exchange in transcript.exchanges.values()]


def times(transcript, kind):
    return [event.time_s for event in transcript.events if event.kind == kind]


@pytest.mark.parametrize(("latency", "armed"), [(0.0, 0.1), (0.04, 0.1), (0.26, 0.6), (1.0, 2.1)])
def test_both_calls_are_charged_and_apply_at_the_next_tick(latency, armed):
    assert talk((1, "left"), latency=latency, duration=4).main.armed_after_s == pytest.approx(armed)


def test_next_script_is_written_while_this_one_runs():
    transcript = talk((0, "left, left"), latency=2.0, duration=14)
    began, ended, began_again, _ = times(transcript, "planner")
    assert began < times(transcript, "script")[1] < ended
    assert began_again - ended < 0.25


def test_script_is_rewritten_at_its_horizon_and_stays_in_force_meanwhile():
    transcript = talk((0, "left"), latency=1.0, scheduler=Hesitant(), duration=15)
    assert times(transcript, "script") == pytest.approx([2.0, 8.1, 14.2], abs=0.25)
    assert all(status.progress.script for status in transcript.statuses[22:])


def test_reply_to_a_replaced_instruction_is_dropped():
    transcript = talk((0, "left"), {"at": 0.5, "plan": "slower"}, latency=1.0)
    assert outcomes(transcript) == ["cancelled", "done"]
    assert all("LaneChange" not in status.planner for status in transcript.statuses)


def test_chat_and_unclear_words_leave_the_running_instruction_alone():
    transcript = talk((0, "left"), (1, "none"), (1.5, "eh?"), (2, "too long"))
    assert outcomes(transcript) == ["done", "no_action", "unclear", "unclear"]
    assert {"Which way?", "That is too long."} <= {event.text for event in transcript.events}


def test_flood_is_refused_and_every_instruction_still_ends_once():
    transcript = talk(*[(0, "none")] * 20, latency=0.5)
    assert outcomes(transcript) == ["no_action"] * MAX_WAITING + ["refused"] * (20 - MAX_WAITING)
    assert len(times(transcript, "outcome")) == 20


def test_an_utterance_past_the_limit_is_refused_and_not_passed_on_whole():
    longest = "?" * MAX_CHARACTERS
    transcript = talk((0, longest), (0.1, f"{longest}?"), duration=0.5)
    assert outcomes(transcript) == ["unclear", "refused"]
    assert {each.instruction.text for each in transcript.exchanges.values()} == {longest}


def test_model_that_writes_no_script_ends_in_giving_up():
    transcript = talk((0, "left"), latency=1.0, scheduler=Babbling(), duration=33)
    assert "I have given up: no script arrived." in {event.text for event in transcript.events}


def test_live_line_does_not_block():
    line = LiveLine(latency_s=0.2)
    line.call(lambda: "true.then(Cruise)", 3.0)
    assert line.answer(3.0) is None
    while not (answer := line.answer(3.0)):
        time.sleep(0.01)
    assert answer.value == "true.then(Cruise)"
