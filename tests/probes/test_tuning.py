import json
import shutil

import pytest

pytest.importorskip("trl")

import torch

from drive_stack.errors import InputError
from drive_stack.probes import vlm
from drive_stack.probes.agents.local import LocalModel
from drive_stack.probes.dataset import export, read_lessons
from drive_stack.probes.settings import Part
from drive_stack.probes.tuning import routing
from drive_stack.probes.tuning.planning import Planning
from drive_stack.probes.tuning.recipe import Method, VisionRecipe
from drive_stack.probes.tuning.rewards import AFTER_TUNING
from drive_stack.probes.tuning.student import VisionStudent
from drive_stack.training import adapting
from drive_stack.training.finetune import Run
from drive_stack.training.reinforce import read_exams
from tests.probes import tiny


@pytest.fixture(autouse=True)
def briefly_and_exactly(monkeypatch):
    monkeypatch.setattr(vlm, "MOST_TOKENS", 6)
    monkeypatch.setattr(adapting, "has_bfloat16", lambda device: False)


@pytest.fixture(scope="module")
def data(samples, tmp_path_factory):
    export(samples[:2], folder := tmp_path_factory.mktemp("data"))
    return folder


@pytest.fixture(scope="module")
def exam(samples, tmp_path_factory):
    export(samples[-1:], folder := tmp_path_factory.mktemp("exam"))
    return folder


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(tiny.save_smol(tmp_path_factory.mktemp("base")))


def logits(model, lesson):
    return model.model(**model.encode([lesson.query], lesson.answer)).logits


@pytest.mark.parametrize("method", Method)
def test_each_method_learns_with_the_backbone_frozen_and_is_opened_again(
    method, base, data, tmp_path
):
    student = VisionStudent(VisionRecipe(base=base, method=method, rank=2, learning_rate=0.003))
    frozen = {weight: weight.clone() for weight in student.model.parameters()}
    lessons = read_lessons(data)
    run = Run(student, 6 * lessons[:1], tmp_path)

    losses = [run.advance() for _ in range(run.steps)]
    agent = LocalModel(str(run.train()))

    assert losses[-1] < losses[0]
    assert all(weight.requires_grad != weight.equal(before) for weight, before in frozen.items())
    opened, learnt = logits(agent.vlm, lessons[0]), logits(student.vlm, lessons[0])
    assert (opened - learnt).abs().mean() < 0.05 * learnt.std()
    queries = [lessons[0].query, lessons[1].query.without([Part.HISTORY, Part.VISION])]
    assert agent.answer_all(queries) == list(map(agent.answer, queries))


def test_only_the_chosen_prompts_learn_from_a_question(base, data):
    student = VisionStudent(VisionRecipe(base=base, method=Method.PROMPTS))

    student.learn(read_lessons(data)[:1])

    assert student.vlm.routing.bank.grad.flatten(1).any(dim=1).sum() == routing.CHOSEN


def test_the_loss_is_of_the_answer_alone(base, data):
    student, lesson = VisionStudent(VisionRecipe(base=base)), read_lessons(data)[0]
    inputs = student.vlm.encode([lesson.query], lesson.answer)
    answered = len(student.processor.tokenizer(f"{lesson.answer}<end>").input_ids)
    labels = inputs["input_ids"].clone()
    labels[:, :-answered] = -100

    with torch.no_grad():
        mean = student.model(**inputs, labels=labels).loss.item()

    assert student.learn([lesson]) == pytest.approx(answered * mean, rel=0.01)


def test_a_run_resumes_after_its_data_has_moved_but_not_on_other_data(base, data, tmp_path):
    student, lessons = VisionStudent(VisionRecipe(base=base)), read_lessons(data)
    run = Run(student, lessons, tmp_path)
    run.advance()
    run.save_checkpoint()
    moved = read_lessons(shutil.copytree(data, tmp_path / "moved"))

    assert Run(student, moved, tmp_path).step == 1
    with pytest.raises(InputError, match="other settings or examples"):
        Run(student, moved[::-1], tmp_path)


def test_the_drivers_own_plan_earns_the_most(data):
    lessons = read_lessons(data)
    course = Planning(lessons, [], AFTER_TUNING)
    answers = [[{"content": text}] for text in (lessons[0].answer, lessons[1].answer, "Eh?")]

    own, other, babble = course.rewards(answers, lesson=[0, 0, 0])

    assert own > 0.95
    assert own > other > babble == 0


@pytest.mark.parametrize("method", Method)
def test_each_method_learns_in_bfloat16(method, base, data):
    student = VisionStudent(VisionRecipe(base=base, method=method), dtype=torch.bfloat16)

    student.learn(lessons := read_lessons(data)[:1])

    assert all(w.grad is not None for w in student.model.parameters() if w.requires_grad)
    assert student.graduate().generate([lessons[0].query])


@pytest.mark.parametrize("without", ["ego,reasoning", "vision"])
def test_grpo_follows_a_finished_run_and_the_agent_keeps_to_its_ablation(
    without, base, data, exam, probe, tmp_path
):
    command = ["tune", data, f"--base={base}", f"--out={tmp_path}", f"--without={without}"]

    probe(*command)
    adapter = probe(*command, "--grpo-steps=1", f"--exam={exam}")["path"]
    probe("causal", "slow_truck", "--samples=1", f"--agent=hf:{adapter}", f"--out={tmp_path}/seen")

    assert [exam["step"] for exam in read_exams(tmp_path / "grpo")] == [0, 1]
    prompt = json.loads((tmp_path / "seen/traces.jsonl").read_text())["replies"][0]["prompt"]
    blind = without == "vision"
    assert ("Velocity" in prompt, "<think>" in prompt) == (blind, blind)
    assert ("image" in prompt) != blind


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--grpo-steps=1"], "GRPO needs --exam"),
        (["--grpo-steps=1", "--exam={data}"], "is in both data sets"),
        (["--grpo-steps=1", "--method=prompts"], "is for --method lora"),
        (["--without=map"], "there is no part 'map'"),
    ],
)
def test_what_cannot_be_tuned_is_refused(options, complaint, data, refusal, tmp_path):
    options = [option.format(data=data) for option in options]

    assert complaint in refusal("tune", data, f"--out={tmp_path}", *options)
