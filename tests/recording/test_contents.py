"""What a bag holds, as `mcap`'s own reader sees it."""

import json
import subprocess
import sys

import pytest
import yaml

from drive_stack.errors import InputError
from drive_stack.outer.scheduler import Understanding
from drive_stack.recording.recorder import Recorder
from drive_stack.sim import assembly
from drive_stack.world.plan import parse_plan
from tests.recording.bags import SCENE, TEMPLATE, decoded, result_of


def test_every_tick_is_there(recorded):
    topics, result = decoded(recorded), result_of(recorded)
    egos = [
        [getattr(scene.ego, name) for name in scene.ego.__slots__] for scene in topics["/scene"]
    ]
    assert egos == result["ego_states"]
    for name in ("/intake", "/control", "/status", "/planned_path"):
        assert len(topics[name]) == len(egos)
    assert {"Cruise", "LeftLaneChange"} <= {status.planner for status in topics["/status"]}
    assert any(status.binding for status in topics["/status"])
    assert len(topics["/map"][0].lanes) >= 2
    (setup,) = topics["/setup"]
    assert setup.format == 1
    assert json.loads(setup.settings)["cruise"] == "limit"
    assert json.loads(setup.vehicle)["wheelbase_m"] == 3.089


def test_the_metadata_counts_what_the_file_holds(recorded):
    about = yaml.safe_load((recorded / "bag/metadata.yaml").read_text())
    about = about["rosbag2_bagfile_information"]
    counts = {
        topic["topic_metadata"]["name"]: topic["message_count"]
        for topic in about["topics_with_message_count"]
    }
    assert counts == {name: len(messages) for name, messages in decoded(recorded).items()}
    assert (about["storage_identifier"], about["duration"]) == ("mcap", {"nanoseconds": 9 * 10**9})
    assert {path.name for path in (recorded / "bag").iterdir()} == {"bag_0.mcap", "metadata.yaml"}


def test_the_predicates_are_those_of_the_result(tmp_path, command):
    (tmp_path / "pass.yaml").write_text(SCENE)
    (tmp_path / "script").write_text(
        "(gap(left_front) > 5 m).then(LeftLaneChange)\ntrue.then(Stop)"
    )
    out = tmp_path / "out"
    assert (
        command("run", tmp_path / "pass.yaml", "--script", tmp_path / "script", "--out", out)[0]
        == 0
    )
    phases = result_of(out)["phases"]
    expected = [
        (phase["state"]["fired"], [(p["text"], p["truths"][i]) for p in phase["predicates"]])
        for phase in phases
        for i in range(len(phase["time_s"]))
        if phase["predicates"]
    ]
    seen = decoded(out)["/predicates"]
    assert [(each.fired, [(p.text, p.truth) for p in each.predicates]) for each in seen] == expected
    fired = next(index for index, each in enumerate(seen) if each.fired)
    assert seen[fired - 1].predicates[0].value <= 5 < seen[fired].predicates[0].value


def test_the_chain_from_words_to_outcome(tmp_path, command, monkeypatch):
    class Model:
        def understand(self, text):
            return Understanding(parse_plan("left, wait(60 s)"))

        def schedule(self, brief):
            return "true.then(LeftLaneChange)"

    monkeypatch.setattr(assembly, "load_model", lambda name: Model())
    (tmp_path / "pass.yaml").write_text(SCENE)
    words = ["--say", "Über \udcff LEFT", "--latency", 0.25, "--out", tmp_path / "out"]
    assert command("run", tmp_path / "pass.yaml", "--json", *words)[0] == 0
    topics = decoded(tmp_path / "out")
    assert [each.text for each in topics["/instruction"]] == ["Über ? LEFT"]
    plan, script, *_ = topics["/call"]
    assert (plan.prompt, plan.reply) == ("Passenger: über left\nPlan:", "left, wait(60 s)")
    assert script.prompt.startswith("Step: left going left 18/20\n")
    assert (script.started_s, script.latency_s) == (0.25, 0.25)
    assert script.reply == topics["/order"][1].script == "true.then(LeftLaneChange)"
    assert [i.tick for i in topics["/intake"] if i.orders][:2] == [3, 6]
    assert topics["/reply"][-1].outcome == "gave_up"


def test_recording_and_replaying_need_neither_ros_nor_the_model(tmp_path):
    (tmp_path / "pass.yaml").write_text(SCENE)
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["rclpy", "drive_msgs", "std_msgs", "llama_cpp", "torch"]))
from drive_stack.cli.main import main
sys.exit(main(["run", "pass.yaml", *{TEMPLATE}, "--out", "out"]) or main(["replay", "out"]))
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)


def test_a_run_never_overwrites_another(recorded, refusal):
    before = (recorded / "bag/bag_0.mcap").read_bytes()
    assert "not an empty folder" in refusal("run", recorded, *TEMPLATE, "--out", recorded)
    with pytest.raises(InputError, match="another run"):  # Two runs found the folder empty.
        Recorder(recorded)
    assert (recorded / "bag/bag_0.mcap").read_bytes() == before
