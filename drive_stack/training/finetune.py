"""Supervised LoRA training of any Hugging Face causal model, in one pass over the examples."""

from __future__ import annotations

import hashlib
import json
import math
import pickle
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors.torch import save
from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.model.prompts import Example
from drive_stack.model.store import ADAPTER_WEIGHTS
from drive_stack.training.objective import Tokens, accumulate_gradients, tokenize
from drive_stack.training.recipe import Recipe

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_EVERY_S = 60.0
FORMAT = 1
_WARMUP_SHARE = 0.06


class Run:
    """Equal recipes and examples give equal adapters on one CPU, however often it is resumed."""

    def __init__(self, recipe: Recipe, examples: Sequence[Example], folder: Path) -> None:
        self._recipe, self._folder = recipe, folder
        self._identity = {
            "format": FORMAT,
            **asdict(recipe),
            "examples": len(examples),
            "examples_sha256": hashlib.sha256(json.dumps(examples).encode()).hexdigest(),
        }
        torch.manual_seed(recipe.seed)
        self._tokenizer, self._model = _load(recipe)
        self._examples: list[Tokens] = tokenize(self._tokenizer, examples)
        self._noise = recipe.noise * self._model.get_input_embeddings().weight.std().item()
        self._trained = [weight for weight in self._model.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self._trained, betas=(0.9, 0.98), fused=True)
        self.steps = math.ceil(len(examples) / recipe.batch_size)
        self.step = 0
        if (folder / CHECKPOINT).exists():
            self._resume()

    def train(self) -> None:
        saved_s = time.monotonic()
        quiet_s = 0.1 if sys.stderr.isatty() else 10
        with tqdm(total=self.steps, initial=self.step, unit="step", mininterval=quiet_s) as bar:
            while self.step < self.steps:
                bar.set_postfix(loss=f"{self.advance():.3f}", refresh=False)
                bar.update()
                if time.monotonic() - saved_s > CHECKPOINT_EVERY_S or self.step == self.steps:
                    self.save_checkpoint()
                    saved_s = time.monotonic()

    def advance(self) -> float:
        """Takes one step, and returns its loss for each example."""
        recipe = self._recipe
        # Seeding each step spares the checkpoint the generators' states.
        torch.manual_seed(recipe.seed * self.steps + self.step)
        batch = self._examples[self.step * recipe.batch_size : (self.step + 1) * recipe.batch_size]
        loss = accumulate_gradients(self._model, batch, self._noise)
        torch.nn.utils.clip_grad_norm_(self._trained, 1.0)
        done = (self.step + 0.5) / self.steps
        ramp = min(done / _WARMUP_SHARE, (1 - done) / (1 - _WARMUP_SHARE))
        self._optimizer.param_groups[0]["lr"] = recipe.learning_rate * ramp
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.step += 1
        return loss

    def save_checkpoint(self) -> None:
        state = {
            "identity": self._identity,
            "step": self.step,
            "adapter": self._adapter(),
            "optimizer": self._optimizer.state_dict(),
        }
        self._folder.mkdir(parents=True, exist_ok=True)
        partial = self._folder / f"{CHECKPOINT}.partial"
        torch.save(state, partial)
        partial.replace(self._folder / CHECKPOINT)

    def save_adapter(self, folder: Path) -> None:
        """In peft's format, at half precision, with a record of how it was made."""
        folder.mkdir(parents=True, exist_ok=True)
        config = self._model.peft_config["default"]
        config.target_modules = sorted(config.target_modules)  # A set's order varies by process.
        config.save_pretrained(folder)
        halves = {name: weight.half().cpu() for name, weight in self._adapter().items()}
        (folder / ADAPTER_WEIGHTS).write_bytes(save(halves))
        (folder / "training.json").write_text(json.dumps(self._identity, indent=2) + "\n")

    def save_merged(self, folder: Path) -> None:
        """A plain Hugging Face model, for other converters. The run cannot go on afterwards."""
        self._model.merge_and_unload().save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _adapter(self) -> dict[str, torch.Tensor]:
        return dict(peft.get_peft_model_state_dict(self._model, save_embedding_layers=False))

    def _resume(self) -> None:
        path = self._folder / CHECKPOINT
        try:
            state = torch.load(path, map_location="cpu")
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise InputError(f"{path} is damaged; delete it to start again") from None
        if state.get("identity") != self._identity:
            raise InputError(f"{path} is from other settings or examples; choose another --out")
        peft.set_peft_model_state_dict(self._model, state["adapter"])
        self._optimizer.load_state_dict(state["optimizer"])
        self.step = state["step"]


def _load(recipe: Recipe) -> tuple[Any, Any]:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.base)
        base = transformers.AutoModelForCausalLM.from_pretrained(recipe.base, dtype=torch.bfloat16)
    except (OSError, ValueError):
        raise InputError(
            f"cannot load {recipe.base} as a Hugging Face causal model; "
            "check its name or folder, and the network"
        ) from None
    lora = peft.LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
    )
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return tokenizer, peft.get_peft_model(base, lora).to(device).train()
