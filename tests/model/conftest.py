import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from drive_stack.model import store
from drive_stack.model.language import LanguageModel

WIDTH, RANK = 64, 4


def byte_tokens():
    """GPT-2's printable stand-in for each of the 256 bytes."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    return [chr(code) for code in [*printable, *range(256, 512 - len(printable))]]


def write_base(folder):
    """A one-layer model of SmolLM's kind, with random weights."""
    tokens = ["<|end|>", *byte_tokens(), "Ġl"]
    shapes = {
        "embed_tokens": (len(tokens), WIDTH),
        "norm": (WIDTH,),
        **{f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")},
        **{f"layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"},
        **{f"layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")},
    }
    files = {
        "config.json": {
            "model_type": "llama",
            "num_hidden_layers": 1,
            "max_position_embeddings": 2048,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "rms_norm_eps": 1e-5,
            "rope_theta": 1e4,
            "eos_token_id": 0,
        },
        "tokenizer.json": {
            "added_tokens": [{"id": 0, "content": tokens[0]}],
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
            "model": {"vocab": {token: n for n, token in enumerate(tokens)}, "merges": ["Ġ l"]},
        },
    }
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    random = np.random.default_rng(0)
    save_file(
        {f"model.{name}.weight": random.normal(size=s).astype("f4") for name, s in shapes.items()},
        folder / "model.safetensors",
    )


@pytest.fixture
def adapter(tmp_path, monkeypatch):
    """The folder of a tiny adapter, with an empty cache to build it into."""
    monkeypatch.setenv("DRIVE_STACK_CACHE", str(tmp_path / "my cache"))
    write_base(tmp_path / "base")
    folder = tmp_path / "adapter"
    folder.mkdir()
    config = {"base_model_name_or_path": str(tmp_path / "base"), "r": RANK, "lora_alpha": 2 * RANK}
    (folder / store.ADAPTER_CONFIG).write_text(json.dumps(config))
    layer = "base_model.model.model.layers.0.mlp.up_proj"
    save_file(
        {
            f"{layer}.lora_A.weight": np.full((RANK, WIDTH), 0.5, "f2"),
            f"{layer}.lora_B.weight": np.full((WIDTH, RANK), 0.25, "f2"),
        },
        folder / store.ADAPTER_WEIGHTS,
    )
    return folder


@pytest.fixture(scope="session")
def shipped():
    """The default model. The first run downloads it, and leaves it in the user's cache."""
    return LanguageModel(store.resolve(None))
