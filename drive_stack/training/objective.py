"""The loss: how unlikely the model finds each completion, given its prompt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from peft.helpers import disable_input_dtype_casting
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from drive_stack.model.prompts import Example

_ROW_TOKENS = 160
_CPU_ROWS = 4  # More at once fall out of the cache.
UNSCORED = -100


class Tokens(NamedTuple):
    ids: list[int]  # The prompt, the completion and the end token.
    prompt_length: int


def tokenize(tokenizer: Any, examples: Sequence[Example]) -> list[Tokens]:
    """The two parts apart, as at run time, where the completion does not exist yet."""
    prompts, completions = map(list, zip(*examples, strict=True))
    prompt_ids = tokenizer(prompts, split_special_tokens=True).input_ids
    completion_ids = tokenizer(completions, add_special_tokens=False).input_ids
    return [
        Tokens([*prompt, *completion, tokenizer.eos_token_id], len(prompt))
        for prompt, completion in zip(prompt_ids, completion_ids, strict=True)
    ]


def accumulate_gradients(model: Any, batch: Sequence[Tokens], noise: float) -> float:
    """Returns the mean loss. `noise` is the deviation of what is added to each input embedding."""
    rows, total = _packed(batch), 0.0
    at_once = _CPU_ROWS if model.device.type == "cpu" else len(rows)
    for start in range(0, len(rows), at_once):
        loss = _loss(model, rows[start : start + at_once], noise) / len(batch)
        loss.backward()
        total += loss.item()
    return total


def _packed(batch: Sequence[Tokens]) -> list[list[tuple[int, int, int]]]:
    """Examples share rows, to save padding. Each token comes with its position and its target.

    Where the position starts again from 0, transformers lets no attention across.
    """
    rows: list[list[tuple[int, int, int]]] = []
    for ids, prompt_length in sorted(batch, key=lambda tokens: -len(tokens.ids)):
        targets = [UNSCORED] * (prompt_length - 1) + ids[prompt_length:]
        row = next((row for row in rows if len(row) + len(targets) <= _ROW_TOKENS), [])
        if not row:
            rows.append(row)
        row += zip(ids, range(len(ids)), targets, strict=False)
    return rows


def _loss(model: Any, rows: Sequence[list[tuple[int, int, int]]], noise: float) -> torch.Tensor:
    padded = pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=UNSCORED)
    ids, positions, targets = padded.to(model.device).unbind(-1)
    embeddings = model.get_input_embeddings()(ids.clamp(min=0))
    noisy = embeddings + noise * torch.randn_like(embeddings)
    return summed_loss(model, targets, inputs_embeds=noisy, position_ids=positions.clamp(min=0))


def summed_loss(model: Any, targets: torch.Tensor, **inputs: torch.Tensor) -> torch.Tensor:
    """`targets` has the token that should follow each position, or UNSCORED."""
    scored, halved = targets != UNSCORED, model.dtype is torch.bfloat16
    with (
        torch.autocast(model.device.type, torch.bfloat16, enabled=halved),
        disable_input_dtype_casting(model),  # Autocast would only undo peft's casts.
        # The output layer is a fifth of a small model, so it gets only the positions that count.
        model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][scored]),
    ):
        output = model(**inputs, use_cache=False)
    return cross_entropy(output.logits.float(), targets[scored], reduction="sum")
