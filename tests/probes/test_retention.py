import json
import sys

import pytest
from PIL import Image

from drive_stack.probes.retention.cases import case_of
from drive_stack.probes.retention.judges import Matching

LABEL = {
    "image": "my frame.png",
    "description": "A wet road with a bus.",
    "objects": ["vehicle", "red traffic light"],
    "questions": {"Is it raining?": "Yes", "How many lanes?": 2},
}


class Knowing:
    def answer(self, query):
        assert query.view.image.size == (8, 6)
        return "Yes: a wet street of 2 lanes, with buses at a red traffic signal."


class Forgetful:
    def answer(self, query):
        return "A road with a car, and no red traffic light."


class Strict:
    def answer(self, query):
        verdict = "From 0 to 100, I give 40/100." if "0 to 100" in query.prompt else "Yes."
        return "<think>No, 7.</think>" + ("Pass." if "lanes?" in query.prompt else verdict)


@pytest.fixture
def labels(tmp_path):
    Image.new("RGB", (8, 6)).save(tmp_path / LABEL["image"])
    path = tmp_path / "labels.jsonl"
    path.write_text(json.dumps(LABEL) + "\n\n", "utf-8-sig", newline="\r\n")
    return path


AGENTS = [f"--base={__name__}:Knowing", f"--tuned={__name__}:Forgetful"]


def test_retention_is_tuned_recall_over_base_recall(labels, probe):
    base, tuned = probe("retention", "--labels", labels, *AGENTS)["results"]

    tasks = ("description", "traffic_qa", "object_recall")
    assert [base[task]["value"] for task in tasks] == [1, 1, 1]
    assert [tuned[task]["value"] for task in tasks] == [2 / 3, 0, 0.5]
    assert (base["retention"], tuned["retention"]) == (None, 0.5)


def test_each_agent_is_built_once_and_none_before_all_are_found(
    labels, probe, refusal, monkeypatch
):
    built = []
    for kind in (Knowing, Forgetful):
        monkeypatch.setattr(kind, "__init__", lambda self: built.append(type(self)))

    assert "no Nobody" in refusal("retention", "--labels", labels, *AGENTS, "--tuned=json:Nobody")
    probe("retention", "--labels", labels, *AGENTS)

    assert built == [Knowing, Forgetful]


def test_files_of_the_same_name_hold_their_own_agents(labels, probe, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    agents = []
    for option, kind in (("base", "Knowing"), ("tuned", "Forgetful")):
        (tmp_path / option).mkdir()
        (tmp_path / option / "agent.py").write_text(f"from {__name__} import {kind} as Mine")
        agents.append(f"--{option}={tmp_path / option}/agent.py:Mine")

    assert probe("retention", "--labels", labels, *agents)["results"][1]["retention"] == 0.5


def test_a_judge_that_gives_no_verdict_is_counted_and_not_scored(labels, probe):
    result = probe("retention", "--labels", labels, *AGENTS, f"--judge={__name__}:Strict")

    assert result["results"][1]["description"]["value"] == 0.4
    assert result["results"][1]["traffic_qa"] == {"value": 1, "count": 1, "unjudged": 1}


def test_a_base_that_recalls_nothing_gives_no_rate(probe):
    agents = ["--base=extrapolator", f"--tuned={__name__}:Forgetful"]
    base, tuned = probe("retention", "slow_truck", "--samples=2", *agents)["results"]

    assert (base["object_recall"]["value"], tuned["object_recall"]["value"]) == (0, 1)
    assert tuned["retention"] is None


def test_an_objects_words_must_stand_together():
    assert Matching().mention("Light traffic.", "traffic light") == 0


def test_a_scene_gives_what_is_in_front(samples):
    case = case_of(samples[-1])

    assert case.truth.objects == ["vehicle"]
    assert list(case.truth.questions.values()) == ["yes", "no", "no"]
    assert case.view.image.size == (384, 216)


@pytest.mark.parametrize(
    ("answer", "mark"),
    [
        ("Two people cross.", 1),
        ("No cars, but a pedestrian.", 1),
        ("There are no cars or pedestrians.", 0),
        ("A manhole.", 0),
        ("There isn't a person.", 0),
        ("No cars, just two women.", 1),
    ],
)
def test_a_denial_is_no_mention(answer, mark):
    assert Matching().mention(answer, "Pedestrians") == mark


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"image": "other.png"}, ":1: there is no image"), ({"object": []}, ":1: object: Extra")],
)
def test_a_bad_label_is_refused(change, complaint, labels, refusal):
    labels.write_text(json.dumps(LABEL | change))

    assert complaint in refusal("retention", "--labels", labels, *AGENTS)
