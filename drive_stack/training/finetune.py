"""Supervised training, in one pass over the examples."""

from __future__ import annotations

import hashlib
import math
import pickle
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from pydantic_core import to_json, to_jsonable_python
from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.training.recipe import Schedule

FORMAT = 1  # Of checkpoints, and of the record of how a model was trained.
CHECKPOINT = "checkpoint.pt"
CHECKPOINT_EVERY_S = 60.0
_WARMUP_SHARE = 0.04


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


class Learner(Protocol):
    model: Any
    history: list[Mapping[str, object]]  # The records of its earlier stages.

    @property
    def recipe(self) -> Schedule: ...

    def learn(self, batch: Sequence[Any]) -> float:
        """Accumulates gradients, and returns the loss for each example."""

    def weights(self) -> dict[str, torch.Tensor]: ...

    def restore(self, weights: dict[str, torch.Tensor]) -> None: ...

    def save(self, folder: Path, stage: Mapping[str, object]) -> None: ...


class Run:
    """Equal recipes and examples give equal weights on one CPU, however often it is resumed."""

    def __init__(self, student: Learner, examples: Sequence[object], folder: Path) -> None:
        self._student, self._folder = student, folder
        recipe, model = student.recipe, student.model
        self._record = {
            "format": FORMAT,
            **to_jsonable_python(recipe),
            "examples": len(examples),
            "examples_sha256": hashlib.sha256(to_json(examples)).hexdigest(),
        }
        self._examples = examples
        self._trained = [weight for weight in model.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self._trained, betas=(0.9, 0.98), fused=True)
        self.steps = math.ceil(len(examples) / recipe.batch_size)
        self.step = 0
        if (folder / CHECKPOINT).exists():
            self._resume()

    def train(self, name: str = "adapter") -> Path:
        """Returns the folder of that name, which holds what was learnt."""
        saved_s = time.monotonic()
        quiet_s = 0.1 if sys.stderr.isatty() else 10
        with tqdm(
            desc=self._folder.name, total=self.steps, initial=self.step, mininterval=quiet_s
        ) as bar:
            while self.step < self.steps:
                bar.set_postfix(loss=f"{self.advance():.3f}", refresh=False)
                bar.update()
                if time.monotonic() - saved_s > CHECKPOINT_EVERY_S or self.step == self.steps:
                    self.save_checkpoint()
                    saved_s = time.monotonic()
        self._student.save(self._folder / name, self._record)
        return self._folder / name

    def advance(self) -> float:
        """Takes one step, and returns its loss for each example."""
        recipe = self._student.recipe
        # Seeding each step spares the checkpoint the generators' states.
        torch.manual_seed(recipe.seed * self.steps + self.step)
        start = self.step * recipe.batch_size
        loss = self._student.learn(self._examples[start : start + recipe.batch_size])
        torch.nn.utils.clip_grad_norm_(self._trained, 1.0)
        rate = np.interp((self.step + 0.5) / self.steps, (0, _WARMUP_SHARE, 1), (0, 1, 0))
        self._optimizer.param_groups[0]["lr"] = recipe.learning_rate * float(rate)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.step += 1
        return loss

    def save_checkpoint(self) -> None:
        state = {
            "history": [*self._student.history, self._record],
            "step": self.step,
            "adapter": self._student.weights(),
            "optimizer": self._optimizer.state_dict(),
        }
        self._folder.mkdir(parents=True, exist_ok=True)
        partial = self._folder / f"{CHECKPOINT}.partial"
        torch.save(state, partial)
        partial.replace(self._folder / CHECKPOINT)

    def _resume(self) -> None:
        path = self._folder / CHECKPOINT
        try:
            state = torch.load(path, map_location="cpu")
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise InputError(f"{path} is damaged; delete it to start again") from None
        if state.get("history") != [*self._student.history, self._record]:
            raise InputError(f"{path} is from other settings or examples; choose another --out")
        self._student.restore(state["adapter"])
        self._optimizer.load_state_dict(state["optimizer"])
        self.step = state["step"]
