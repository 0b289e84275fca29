"""A frozen Hugging Face model, the adapter that it is learning, and the record of how."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from drive_stack.errors import InputError
from drive_stack.model.store import ADAPTER_WEIGHTS
from drive_stack.training.finetune import best_device
from drive_stack.training.recipe import Recipe

RECORD = "training.json"

Weights = dict[str, torch.Tensor]


class Adapting(ABC):
    processor: Any  # A tokenizer, or whatever else turns examples into tensors.

    def __init__(
        self, recipe: Recipe, adapter: Path | None = None, dtype: torch.dtype | None = None
    ) -> None:
        """With `adapter`, it goes on from what an earlier stage saved there."""
        self.recipe, self.device = recipe, best_device()
        dtype = dtype or (torch.bfloat16 if has_bfloat16(self.device) else torch.float32)
        self.halved = dtype is torch.bfloat16
        self.history: list[Mapping[str, object]] = []  # How each finished stage was made.
        torch.manual_seed(recipe.seed)
        self.model: Any = self._adapted(dtype).to(self.device).train()
        if adapter:
            self._go_on_from(adapter)

    @abstractmethod
    def _adapted(self, dtype: torch.dtype) -> Any:
        """Loads the base model and `processor`, and adds an adapter that has learnt nothing."""

    @abstractmethod
    def learn(self, batch: Sequence[Any]) -> float: ...

    def weights(self) -> Weights:
        return dict(peft.get_peft_model_state_dict(self.model, save_embedding_layers=False))

    def restore(self, weights: Weights) -> None:
        peft.set_peft_model_state_dict(self.model, weights)

    def save(self, folder: Path, stage: Mapping[str, object]) -> None:
        """At half precision. The record of how it was made is written last."""
        folder.mkdir(parents=True, exist_ok=True)
        self._save_config(folder)
        halves = {name: weight.half().cpu() for name, weight in self.weights().items()}
        (folder / ADAPTER_WEIGHTS).write_bytes(save(halves))
        (folder / RECORD).write_text(json.dumps([*self.history, stage], indent=2) + "\n")

    def _save_config(self, folder: Path) -> None:
        config = self.model.peft_config["default"]
        config.target_modules = sorted(config.target_modules)  # A set's order varies by process.
        config.save_pretrained(folder)

    def _go_on_from(self, adapter: Path) -> None:
        try:
            self.history = json.loads((adapter / RECORD).read_bytes())
            first, weights = self.history[0], load_file(adapter / ADAPTER_WEIGHTS)
            base, rank = first["base"], first["rank"]
        except (OSError, ValueError, LookupError, TypeError, SafetensorError):
            raise InputError(f"{adapter} is not a whole adapter from drive-stack") from None
        if (base, rank) != (self.recipe.base, self.recipe.rank):
            raise InputError(f"{adapter} needs --base {base} --rank {rank}")
        self.restore(weights)


def has_bfloat16(device: str) -> bool:
    """In hardware, where it is three times as fast as float32. Emulated, it is far slower."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
