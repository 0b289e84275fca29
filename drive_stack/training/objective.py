"""The loss: how unlikely the model finds each completion, given its prompt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from peft.helpers import disable_input_dtype_casting
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from drive_stack.model.prompts import Example

_CPU_GROUP = 8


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
    # A CPU pays for padding, so it takes groups of similar length.
    size = _CPU_GROUP if model.device.type == "cpu" else len(batch)
    ordered = sorted(batch, key=lambda tokens: len(tokens.ids))
    total = 0.0
    for start in range(0, len(batch), size):
        loss = _loss(model, ordered[start : start + size], noise) / len(batch)
        loss.backward()  # type: ignore[no-untyped-call]
        total += loss.item()
    return total


def _loss(model: Any, group: Sequence[Tokens], noise: float) -> torch.Tensor:
    # Padding comes last, where causal attention never looks, so it needs no mask.
    ids = pad_sequence([torch.tensor(tokens.ids) for tokens in group], batch_first=True)
    scored = pad_sequence(
        [torch.arange(1, len(tokens.ids)) >= tokens.prompt_length for tokens in group],
        batch_first=True,
    )
    ids, scored = ids.to(model.device), scored.to(model.device)
    embeddings = model.get_input_embeddings()(ids[:, :-1])
    noisy = embeddings + noise * torch.randn_like(embeddings)
    with (
        torch.autocast(model.device.type, torch.bfloat16),
        disable_input_dtype_casting(model),  # Autocast would only undo peft's casts.
        # The output layer is a fifth of a small model, so it gets only the positions that count.
        model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][scored]),
    ):
        logits = model(inputs_embeds=noisy, use_cache=False).logits
    return cross_entropy(logits.float(), ids[:, 1:][scored], reduction="sum")
