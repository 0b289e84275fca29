"""Writes a SmolLM model, with an adapter merged in, as a quantized GGUF file."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import gguf

from drive_stack.errors import InputError
from drive_stack.model.prompts import TUNED
from drive_stack.model.weights import Adapter, Tensor, read_tensors

QUANTIZATION = gguf.GGMLQuantizationType.Q8_0
_SMOLLM_SPLITS = ["Digits", "ByteLevel"]  # What llama.cpp's "smollm" pre-tokenizer does.


def write_gguf(base: Path, adapter: Adapter, path: Path) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_finetune(TUNED)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    config = _add_smollm(writer, base, adapter.base)
    tensors: dict[str, Tensor] = {}
    for shard in sorted(base.glob("model*.safetensors")):
        tensors |= read_tensors(shard)
    _add_tensors(writer, adapter.merged(tensors), config)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _add_smollm(writer: gguf.GGUFWriter, base: Path, name: str) -> dict[str, Any]:
    """Adds its shape and vocabulary, and returns its configuration."""
    try:
        config = json.loads((base / "config.json").read_bytes())
        tokenizer = json.loads((base / "tokenizer.json").read_bytes())
        splits = [split["type"] for split in tokenizer["pre_tokenizer"]["pretokenizers"]]
        if config["model_type"] == "llama" and splits == _SMOLLM_SPLITS:
            _add_shape(writer, config)
            _add_vocabulary(writer, tokenizer, base)
            return dict(config)
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(
        f"{name} is not a whole SmolLM model, the only kind converted here; "
        "train with --merged and convert that with llama.cpp's convert_hf_to_gguf.py"
    )


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    # transformers 5 moved the RoPE settings into a table of their own.
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], base: Path) -> None:
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | added
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens]
    )
    special = gguf.SpecialVocab(base, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def _add_tensors(
    writer: gguf.GGUFWriter, tensors: dict[str, Tensor], config: dict[str, Any]
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in sorted(tensors.items()):
        layer = name.removesuffix(".weight")
        if count := heads.get(layer.rpartition(".")[2]):
            tensor = _interleaved(tensor, count)
        kind = QUANTIZATION if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(
            f"{names.get_name(layer)}.weight", gguf.quantize(tensor, kind), raw_dtype=kind
        )


def _interleaved(weight: Tensor, heads: int) -> Tensor:
    """transformers rotates the two halves of a head together, and llama.cpp adjacent rows."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
