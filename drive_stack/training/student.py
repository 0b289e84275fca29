"""Any Hugging Face causal model, with the LoRA adapter that it is learning."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from drive_stack.errors import InputError
from drive_stack.model.store import ADAPTER_WEIGHTS
from drive_stack.training.recipe import Recipe

RECORD = "training.json"
FORMAT = 1  # Of that record, and of checkpoints.


class Student:
    def __init__(self, recipe: Recipe, adapter: Path | None = None) -> None:
        """With `adapter`, it goes on from what an earlier stage saved there."""
        self.recipe = recipe
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self.halved = _has_bfloat16(device)
        dtype = torch.bfloat16 if self.halved else torch.float32
        # On a CPU, the fused attention's backward pass takes a fifth of each step.
        attention = "eager" if device == "cpu" else None
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.base)
            base = transformers.AutoModelForCausalLM.from_pretrained(
                recipe.base, dtype=dtype, attn_implementation=attention
            )
        except (OSError, ValueError):
            raise InputError(
                f"cannot load {recipe.base} as a Hugging Face causal model; "
                "check its name or folder, and the network"
            ) from None
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        lora = peft.LoraConfig(
            task_type="CAUSAL_LM",
            target_modules="all-linear",
            r=recipe.rank,
            lora_alpha=2 * recipe.rank,
        )
        torch.manual_seed(recipe.seed)
        self.model: Any = peft.get_peft_model(base, lora).to(device).train()
        self.history: list[Mapping[str, object]] = []  # How each finished stage was made.
        if adapter:
            self._go_on_from(adapter)

    def _go_on_from(self, adapter: Path) -> None:
        try:
            self.history = json.loads((adapter / RECORD).read_bytes())
            first, weights = self.history[0], load_file(adapter / ADAPTER_WEIGHTS)
            base, rank = first["base"], first["rank"]
        except (OSError, ValueError, LookupError, TypeError, SafetensorError):
            raise InputError(f"{adapter} is not a whole adapter from 'drive-stack train'") from None
        if (base, rank) != (self.recipe.base, self.recipe.rank):
            raise InputError(f"{adapter} needs --base {base} --rank {rank}")
        self.restore(weights)

    def complete(self, prompts: Sequence[str], most_tokens: int) -> list[str]:
        """Greedily, and under no grammar."""
        inputs = self.tokenizer(
            list(prompts), padding=True, padding_side="left", return_tensors="pt"
        )
        ids = self.model.generate(
            **inputs.to(self.model.device),
            do_sample=False,
            max_new_tokens=most_tokens,
            eos_token_id=self.tokenizer.eos_token_id,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        written = ids[:, inputs.input_ids.shape[1] :]
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))

    def weights(self) -> dict[str, torch.Tensor]:
        return dict(peft.get_peft_model_state_dict(self.model, save_embedding_layers=False))

    def restore(self, weights: dict[str, torch.Tensor]) -> None:
        peft.set_peft_model_state_dict(self.model, weights)

    def save(self, folder: Path, stage: Mapping[str, object]) -> None:
        """In peft's format, at half precision. The record of how it was made is written last."""
        folder.mkdir(parents=True, exist_ok=True)
        config = self.model.peft_config["default"]
        config.target_modules = sorted(config.target_modules)  # A set's order varies by process.
        config.save_pretrained(folder)
        halves = {name: weight.half().cpu() for name, weight in self.weights().items()}
        (folder / ADAPTER_WEIGHTS).write_bytes(save(halves))
        (folder / RECORD).write_text(json.dumps([*self.history, stage], indent=2) + "\n")

    def save_merged(self, folder: Path) -> None:
        """A plain Hugging Face model, for other converters. Nothing can be learnt afterwards."""
        self.model.merge_and_unload().save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def _has_bfloat16(device: str) -> bool:
    """In hardware, where it is three times as fast as float32. Emulated, it is far slower."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
