"""A vision-language model whose language half is learning to plan. Its vision stays frozen."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import peft
import torch
from pydantic import TypeAdapter
from pydantic_core import from_json

from drive_stack.errors import InputError
from drive_stack.probes.dataset import Lesson
from drive_stack.probes.tuning.recipe import Method, VisionRecipe
from drive_stack.probes.tuning.routing import EXPERTS, Routing
from drive_stack.probes.vlm import Vlm
from drive_stack.training.adapting import RECORD, Adapting, Weights
from drive_stack.training.objective import UNSCORED, summed_loss


class VisionStudent(Adapting):
    recipe: VisionRecipe

    @classmethod
    def open(cls, adapter: Path, dtype: torch.dtype) -> Self:
        try:
            first = from_json((adapter / RECORD).read_bytes())[0]
            recipe = TypeAdapter(VisionRecipe).validate_python(first)
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{adapter / RECORD} is damaged; tune the model again") from None
        return cls(recipe, adapter, dtype)

    def _adapted(self, dtype: torch.dtype) -> Any:
        method, self.vlm = self.recipe.method, Vlm(self.recipe.base, dtype)
        self.processor, model = self.vlm.processor, self.vlm.model.requires_grad_(False)
        if method is not Method.PROMPTS:
            decoder = {each for each in model.get_decoder().modules() if _is_linear(each)}
            targets = [name for name, each in model.named_modules() if each in decoder]
            rank = self.recipe.rank * (1 if method is Method.LORA else EXPERTS)
            lora = peft.LoraConfig(target_modules=targets, r=rank, lora_alpha=2 * rank)
            model = peft.get_peft_model(model, lora)
        if method is not Method.LORA:
            prompts = method is not Method.EXPERTS
            routing = Routing(model, self.processor.tokenizer, prompts=prompts)
            model.routing = self.vlm.routing = routing
        return model

    def learn(self, batch: Sequence[Lesson]) -> float:
        total = 0.0
        for lesson in batch:
            query, answer = lesson.query, lesson.answer
            inputs = self.vlm.encode([query], answer)
            asked = inputs["input_ids"].shape[1] - self.vlm.tokens_in(query, answer)
            targets = inputs["input_ids"].roll(-1)
            targets[:, : asked - 1] = targets[:, -1] = UNSCORED
            loss = summed_loss(self.model, targets, **inputs) / len(batch)
            loss.backward()
            total += loss.item()
        return total

    def graduate(self) -> Vlm:
        """Ready to answer, and no longer to learn."""
        if self.recipe.method is Method.LORA and not self.halved:  # bfloat16 would round it away.
            self.model.merge_and_unload()
        self.model.eval()
        return self.vlm

    # Only plain LoRA is saved in peft's form. peft would load the others without their gates.

    def weights(self) -> Weights:
        if not self.vlm.routing:
            return super().weights()
        return {name: w.detach() for name, w in self.model.named_parameters() if w.requires_grad}

    def restore(self, weights: Weights) -> None:
        if self.vlm.routing:
            self.model.load_state_dict(weights, strict=False)
        else:
            super().restore(weights)

    def _save_config(self, folder: Path) -> None:
        if not self.vlm.routing:
            super()._save_config(folder)


def _is_linear(module: torch.nn.Module) -> bool:
    return isinstance(module, torch.nn.Linear)
