"""Adapters that a gate chooses among for each question: soft prompts, and LoRA experts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

BANK, PROMPT_TOKENS, EXPERTS, CHOSEN = 8, 16, 4, 2
GATE_WIDTH = 64
# A prompt must move much further than LoRA's weights do. This lets one learning rate serve both.
PROMPT_GAIN = 30.0


class Gate(nn.Module):  # type: ignore[misc]
    """Weights that add up to 1, of which only the largest few are not 0."""

    def __init__(self, width: int, choices: int) -> None:
        super().__init__()
        self.logits = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, GATE_WIDTH),
            nn.GELU(),
            nn.Linear(GATE_WIDTH, choices),
        )

    def forward(self, summary: Tensor) -> Tensor:
        logits = self.logits(summary)
        best = logits.topk(CHOSEN)
        return torch.zeros_like(logits).scatter(-1, best.indices, best.values.softmax(-1))


class Routing(nn.Module):  # type: ignore[misc]
    """Hooks into a frozen model. `route` must see each batch before the model does."""

    def __init__(self, model: Any, tokenizer: Any, *, prompts: bool) -> None:
        """The ranks of any LoRA that the model has are shared out among the experts."""
        super().__init__()
        embeddings = model.get_input_embeddings()
        self._tokenizer, self._embed = tokenizer, embeddings.forward  # Which runs no hook.
        self.gates = nn.ModuleDict()
        self._shares: dict[str, Tensor] = {}
        if prompts:
            words = torch.randint(len(tokenizer), (BANK, PROMPT_TOKENS))
            self.bank = nn.Parameter(embeddings.weight.data[words].float() / PROMPT_GAIN)
            self.gates["prompts"] = Gate(embeddings.embedding_dim, BANK)
            embeddings.register_forward_hook(self._insert_prompt)
        if downs := [each for name, each in model.named_modules() if ".lora_A." in name]:
            self.gates["experts"] = Gate(embeddings.embedding_dim, EXPERTS)
            for down in downs:
                down.register_forward_hook(self._weigh_experts)

    def route(self, questions: Sequence[str], inputs: Any) -> None:
        """Sets the gates by the questions alone, and makes room in `inputs` for a prompt."""
        ids = inputs["input_ids"]
        words = self._tokenizer(list(questions), padding=True, return_tensors="pt").to(ids.device)
        mask = words.attention_mask[..., None]
        summary = (self._embed(words.input_ids).float() * mask).sum(1) / mask.sum(1)
        self._shares = {name: gate(summary) for name, gate in self.gates.items()}
        if "prompts" in self.gates:
            fillers = {"input_ids": self._tokenizer.pad_token_id, "attention_mask": 1}
            for name in [name for name, value in inputs.items() if value.shape == ids.shape]:
                filler = fillers.get(name, 0)
                inputs[name] = nn.functional.pad(inputs[name], (PROMPT_TOKENS, 0), value=filler)

    def _insert_prompt(self, _module: Any, _ids: Any, embedded: Tensor) -> Tensor:
        if embedded.shape[1] == 1:  # A token of the answer, which finds the prompt in the cache.
            return embedded
        prompt = PROMPT_GAIN * torch.einsum("bk,kpd->bpd", self._shares["prompts"], self.bank)
        return torch.cat([prompt.to(embedded.dtype), embedded[:, PROMPT_TOKENS:]], dim=1)

    def _weigh_experts(self, _module: Any, _input: Any, ranks: Tensor) -> Tensor:
        shares = self._shares["experts"].to(ranks.dtype)[:, None, :, None]
        return (ranks.unflatten(-1, (EXPERTS, -1)) * shares).flatten(-2)
