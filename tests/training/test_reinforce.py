import json

import pytest

pytest.importorskip("trl", reason="needs the train extra")

from drive_stack.cli.main import main
from drive_stack.corpus.utterances import TRAIN
from drive_stack.errors import InputError
from drive_stack.model import store
from drive_stack.model.prompts import Example
from drive_stack.training.adapting import RECORD
from drive_stack.training.finetune import Run
from drive_stack.training.recipe import Practice
from drive_stack.training.reinforce import read_exams, reinforce
from drive_stack.training.student import Student
from tests.training.tiny import tiny_llama

PRACTICE = Practice(steps=12, prompts=2, learning_rate=0.01, examine_every=4)


class SayLeft:
    """Is interrupted at an exam if asked."""

    most_tokens = 3

    def __init__(self, exams=99):
        self._exams = exams

    def rows(self):
        return 4 * [{"prompt": "port"}]

    def rewards(self, completions, **columns):
        return [float(text == " left") for text in completions]

    def examine(self, student):
        self._exams -= 1
        if self._exams < 0:
            raise KeyboardInterrupt
        return {"reward": self.rewards(student.complete(["port"], self.most_tokens))[0]}


@pytest.fixture
def leaning_to_none(tmp_path):
    recipe = tiny_llama(tmp_path / "base")
    examples = [Example("port", label) for label in (" none", " none", " left")]
    adapter = Run(Student(recipe), 40 * examples, tmp_path / "sft").train()
    return lambda: Student(recipe, adapter)


def test_rewards_change_the_answer_however_often_it_is_interrupted(leaning_to_none, tmp_path):
    unbroken = reinforce(leaning_to_none(), SayLeft(), PRACTICE, tmp_path / "a")
    exams = read_exams(tmp_path / "a")
    assert (exams[0]["reward"], exams[-1]["reward"]) == (0, 1)
    first_best = next(exam["step"] for exam in exams if exam["reward"])
    assert json.loads((unbroken / RECORD).read_text())[-1]["chosen_step"] == first_best

    with pytest.raises(KeyboardInterrupt):
        reinforce(leaning_to_none(), SayLeft(exams=2), PRACTICE, tmp_path / "b")
    resumed = reinforce(leaning_to_none(), SayLeft(exams=2), PRACTICE, tmp_path / "b")
    assert read_exams(tmp_path / "b") == exams
    assert store.cache_path(resumed) == store.cache_path(unbroken)
    with pytest.raises(InputError, match="other settings"):
        reinforce(leaning_to_none(), SayLeft(), Practice(steps=1), tmp_path / "b")


def test_the_command_runs_both_stages(tmp_path, capsys):
    others = [f"--hold-out={path.stem}" for path in TRAIN.glob("*.tsv") if path.stem != "plain"]
    sizes = ["--epochs=1", "--scenes=1", "--grpo-steps=1", "--grpo-drills=1", "--exam-drills=1"]
    places = [f"--base={tiny_llama(tmp_path / 'base').base}", f"--out={tmp_path / 'run'}"]
    capsys.readouterr()
    assert main(["train", *others, *sizes, *places, "--workers=1", "--merged", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"path": str(tmp_path / "run/grpo/adapter")}
    assert [exam["step"] for exam in read_exams(tmp_path / "run/grpo")] == [0, 1]
    assert (tmp_path / "run/grpo/exams.png").is_file()
    assert (tmp_path / "run/merged/config.json").is_file()
