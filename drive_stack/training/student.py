"""Any Hugging Face causal model, with the LoRA adapter that it is learning."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from drive_stack.errors import InputError
from drive_stack.model.prompts import Example
from drive_stack.training.adapting import Adapting
from drive_stack.training.objective import accumulate_gradients, tokenize


class Student(Adapting):
    def _adapted(self, dtype: torch.dtype) -> Any:
        recipe = self.recipe
        # On a CPU, the fused attention's backward pass takes a fifth of each step.
        attention = "eager" if self.device == "cpu" else None
        try:
            self.processor = transformers.AutoTokenizer.from_pretrained(recipe.base)
            base = transformers.AutoModelForCausalLM.from_pretrained(
                recipe.base, dtype=dtype, attn_implementation=attention
            )
        except (OSError, ValueError):
            raise InputError(
                f"cannot load {recipe.base} as a Hugging Face causal model; "
                "check its name or folder, and the network"
            ) from None
        self.processor.pad_token = self.processor.pad_token or self.processor.eos_token
        self._noise = recipe.noise * base.get_input_embeddings().weight.std().item()
        lora = peft.LoraConfig(
            task_type="CAUSAL_LM",
            target_modules="all-linear",
            r=recipe.rank,
            lora_alpha=2 * recipe.rank,
        )
        return peft.get_peft_model(base, lora)

    def learn(self, batch: Sequence[Example]) -> float:
        return accumulate_gradients(self.model, tokenize(self.processor, batch), self._noise)

    def complete(self, prompts: Sequence[str], most_tokens: int) -> list[str]:
        """Greedily, and under no grammar."""
        tokenizer = self.processor
        inputs = tokenizer(list(prompts), padding=True, padding_side="left", return_tensors="pt")
        ids = self.model.generate(
            **inputs.to(self.device),
            do_sample=False,
            max_new_tokens=most_tokens,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        written = ids[:, inputs.input_ids.shape[1] :]
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))

    def save_merged(self, folder: Path) -> None:
        """A plain Hugging Face model, for other converters. Nothing can be learnt afterwards."""
        self.model.merge_and_unload().save_pretrained(folder)
        self.processor.save_pretrained(folder)
