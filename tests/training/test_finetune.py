from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("peft", reason="needs the train extra")

import torch
import transformers

from drive_stack.errors import InputError
from drive_stack.model import store
from drive_stack.model.language import LanguageModel
from drive_stack.model.llama import Context, Network
from drive_stack.training.finetune import CHECKPOINT, Run
from drive_stack.training.objective import accumulate_gradients, tokenize
from drive_stack.training.recipe import Recipe
from drive_stack.training.student import Student
from tests.training.tiny import EXAMPLES, LABELS, save_base, tiny_llama


@pytest.fixture
def recipe(tmp_path):
    return tiny_llama(tmp_path / "base")


def test_a_trained_adapter_runs_quantized_and_matches_transformers(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("DRIVE_STACK_CACHE", str(tmp_path))
    student = Student(replace(recipe, rank=24, learning_rate=0.005))
    path = store.resolve(str(Run(student, 40 * EXAMPLES, tmp_path / "run").train()))
    student.save_merged(tmp_path / "run/merged")

    model = LanguageModel(path)
    assert {text: model.read(text).text for text in LABELS} == LABELS

    network, text = Network(path), "Passenger: ease off 25 km/h, señor"
    tokens = transformers.AutoTokenizer.from_pretrained(recipe.base)(text).input_ids
    assert network.tokenize(text, opening=True) == tokens
    merged = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "run/merged").float()
    wanted = merged(torch.tensor([tokens])).logits[0, -1].detach().numpy()
    context = Context(network)
    assert np.abs(context.extend(tokens)[0] - wanted).max() < 0.15 * wanted.std()


def test_a_resumed_run_ends_as_an_unbroken_one(recipe, tmp_path):
    unbroken = Run(Student(recipe), 4 * EXAMPLES, tmp_path / "a")
    broken = Run(Student(recipe), 4 * EXAMPLES, tmp_path / "b")
    broken.advance()
    broken.advance()
    broken.save_checkpoint()
    resumed = Run(Student(recipe), 4 * EXAMPLES, tmp_path / "b")
    assert resumed.step == 2
    assert store.cache_path(unbroken.train()) == store.cache_path(resumed.train())


def test_a_foreign_or_damaged_checkpoint_is_refused(recipe, tmp_path):
    Run(Student(recipe), EXAMPLES, tmp_path).train()
    with pytest.raises(InputError, match="other settings or examples"):
        Run(Student(replace(recipe, seed=1)), EXAMPLES, tmp_path)
    with pytest.raises(InputError, match="other settings or examples"):
        Run(Student(recipe), EXAMPLES[::-1], tmp_path)
    (tmp_path / CHECKPOINT).write_bytes((tmp_path / CHECKPOINT).read_bytes()[:999])
    with pytest.raises(InputError, match="damaged"):
        Run(Student(recipe), EXAMPLES, tmp_path)


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_another_architecture_learns(tmp_path):
    config = transformers.GPT2Config(n_embd=32, n_layer=1, n_head=2, initializer_range=0.2)
    run = Run(Student(save_base(tmp_path / "base", config)), 20 * EXAMPLES, tmp_path)
    losses = [run.advance() for _ in range(run.steps)]
    assert losses[-1] < 0.7 * losses[0]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        Student(Recipe(base=str(tmp_path)))


def test_examples_that_share_a_row_do_not_see_each_other(recipe):
    student = Student(recipe)
    batch = tokenize(student.processor, EXAMPLES)
    apart = [accumulate_gradients(student.model, [tokens], 0.0) for tokens in batch]
    assert accumulate_gradients(student.model, batch, 0.0) == pytest.approx(np.mean(apart), 0.01)
