from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("peft", reason="needs the train extra")

import tokenizers
import torch
import transformers

from drive_stack.cli.main import main
from drive_stack.errors import InputError
from drive_stack.model import store
from drive_stack.model.language import LanguageModel
from drive_stack.model.llama import Context, Network
from drive_stack.model.prompts import plan_example
from drive_stack.training.examples import write_examples
from drive_stack.training.finetune import CHECKPOINT, Run
from drive_stack.training.recipe import Recipe

LABELS = {"port": "left", "ease off a bit": "slower", "hello": "none"}
EXAMPLES = [plan_example(text, label) for text, label in LABELS.items()]


def save_base(folder, config):
    splits = tokenizers.pre_tokenizers
    bpe = tokenizers.Tokenizer(tokenizers.models.BPE())
    bpe.pre_tokenizer = splits.Sequence([splits.Digits(True), splits.ByteLevel(False)])
    trainer = tokenizers.trainers.BpeTrainer(
        special_tokens=["<end>"], initial_alphabet=splits.ByteLevel.alphabet(), show_progress=False
    )
    bpe.train_from_iterator([text for example in EXAMPLES for text in example], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=bpe, eos_token="<end>")
    tokenizer.save_pretrained(folder)
    config.update({"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0})
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return Recipe(base=str(folder), rank=8, batch_size=3, learning_rate=0.01)


@pytest.fixture
def recipe(tmp_path):
    config = transformers.LlamaConfig(
        hidden_size=128,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.1,
    )
    return save_base(tmp_path / "base", config)


def test_a_trained_adapter_runs_quantized_and_matches_transformers(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("DRIVE_STACK_CACHE", str(tmp_path))
    write_examples(40 * EXAMPLES, tmp_path / "examples.jsonl")
    options = ["--base", recipe.base, "--batch-size", "3", "--learning-rate", "0.005", "--merged"]
    options += ["--examples", str(tmp_path / "examples.jsonl"), "--out", str(tmp_path / "run")]
    assert main(["train", *options]) == 0

    path = store.resolve(str(tmp_path / "run/adapter"))
    model = LanguageModel(path)
    assert {text: model.read(text).text for text in LABELS} == LABELS

    network, text = Network(path), "Passenger: ease off 25 km/h, señor"
    tokens = transformers.AutoTokenizer.from_pretrained(recipe.base)(text).input_ids
    assert network.tokenize(text, opening=True) == tokens
    merged = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "run/merged").float()
    wanted = merged(torch.tensor([tokens])).logits[0, -1].detach().numpy()
    context = Context(network)
    assert np.abs(context.extend(tokens) - wanted).max() < 0.15 * wanted.std()


def test_a_resumed_run_ends_as_an_unbroken_one(recipe, tmp_path):
    unbroken = Run(recipe, 4 * EXAMPLES, tmp_path / "a")
    unbroken.train()
    unbroken.save_adapter(tmp_path / "a")
    broken = Run(recipe, 4 * EXAMPLES, tmp_path / "b")
    broken.advance()
    broken.advance()
    broken.save_checkpoint()
    resumed = Run(recipe, 4 * EXAMPLES, tmp_path / "b")
    assert resumed.step == 2
    resumed.train()
    resumed.save_adapter(tmp_path / "b")
    assert store.cache_path(tmp_path / "a") == store.cache_path(tmp_path / "b")


def test_a_foreign_or_damaged_checkpoint_is_refused(recipe, tmp_path):
    Run(recipe, EXAMPLES, tmp_path).train()
    with pytest.raises(InputError, match="other settings or examples"):
        Run(replace(recipe, seed=1), EXAMPLES, tmp_path)
    with pytest.raises(InputError, match="other settings or examples"):
        Run(recipe, EXAMPLES[::-1], tmp_path)
    (tmp_path / CHECKPOINT).write_bytes((tmp_path / CHECKPOINT).read_bytes()[:999])
    with pytest.raises(InputError, match="damaged"):
        Run(recipe, EXAMPLES, tmp_path)


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_another_architecture_learns(tmp_path):
    config = transformers.GPT2Config(n_embd=32, n_layer=1, n_head=2, initializer_range=0.2)
    run = Run(save_base(tmp_path / "base", config), 20 * EXAMPLES, tmp_path)
    losses = [run.advance() for _ in range(run.steps)]
    assert losses[-1] < 0.7 * losses[0]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        Run(Recipe(base=str(tmp_path)), EXAMPLES, tmp_path)
