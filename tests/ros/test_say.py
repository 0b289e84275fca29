import json

import pytest
from drive_msgs import msg

from drive_stack.model.store import resolve
from drive_stack.ros import topics
from tests.ros.launching import command, wait_until, write_road

SILENT = {"scheduler": "template", "plan": "none"}


def test_with_nothing_running():
    said = command("say", "Left")
    assert said.returncode == 2
    assert said.stderr.splitlines() == [
        "drive-stack: no launch is listening; start one with 'drive-stack launch'"
    ]


def test_words_from_a_pipe_reach_the_model_one_after_another(launch, tmp_path):
    resolve(None)
    run = launch(scenario=write_road(tmp_path, 600))
    run.await_driving()
    lines = "\ufeffCould you move over one lane to the left?\r\n\r\nWhat a lovely day\r\n"
    said = command("say", "--json", input=lines)
    replies = [json.loads(line) for line in said.stdout.splitlines()]
    assert said.returncode == 0
    assert replies[0]["text"] == "I will move one lane to the left."
    first, second = (each for each in replies if each["outcome"])
    assert (first["task"], first["outcome"], second["task"]) == (1, "done", 2)
    run.await_text("words    What a lovely day")


def test_two_launches_do_not_mix(launch, tmp_path):
    road = write_road(tmp_path, 600)
    first, second = launch(scenario=road, **SILENT), launch(scenario=road, **SILENT)
    namespaces = first.await_driving(), second.await_driving()

    said = command("say", "--plan", "slower")
    assert said.returncode == 2
    assert f"add --to with one of {', '.join(sorted(namespaces))}" in said.stderr

    said = command("say", "--plan", "slower", "--to", namespaces[1])
    assert said.returncode == 0
    assert said.stdout.splitlines()[-1].endswith("outcome  done")
    second.await_text("I will slow down")
    assert "slow" not in first.output


@pytest.mark.parametrize("realtime", ["true", "false"])
def test_every_instruction_on_the_topic_is_answered(ros, launch, tmp_path, realtime):
    run = launch(scenario=write_road(tmp_path, 600), realtime=realtime, **SILENT)
    node, outcomes = ros.create_node("app", namespace=run.await_driving()), {}
    topics.REPLY.subscribe(
        node, lambda reply: outcomes.update({reply.instruction_id: reply.outcome})
    )
    instructions = topics.INSTRUCTION.publisher(node)
    # In real time the cabin listens too, and may be found first.
    wait_until(lambda: instructions.get_subscription_count() > (realtime == "true"))
    instructions.publish(msg.Instruction(id="plan", plan=[msg.Step(action="fly")]))
    instructions.publish(msg.Instruction(id="script", script="true.then(Fly)"))
    instructions.publish(msg.Instruction(id="words", text="Left"))
    ids = ("plan", "script", "words")
    wait_until(lambda: ros.spin_once(node, timeout_sec=0) or all(map(outcomes.get, ids)))
    assert [outcomes[id_] for id_ in ids] == ["refused", "refused", "unclear"]
    node.destroy_node()


def test_the_end_of_the_scenario_is_an_outcome_too(launch, tmp_path):
    run = launch(scenario=write_road(tmp_path, 8), **SILENT)
    run.await_driving()
    said = command("say", "--plan", "wait(99 s)")
    assert said.returncode == 0
    assert "I have given up: the scenario has ended." in said.stdout
    assert run.finish() == 0
    assert run.result["outcome"] == "gave_up"
