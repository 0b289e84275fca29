"""Greedy decoding under a grammar."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from llguidance import LLMatcher

from drive_stack.errors import InputError
from drive_stack.model.llama import Context, Network
from drive_stack.model.prompts import Example


class Completion(NamedTuple):
    text: str
    probability: float  # Among the texts that the grammar allows.


class Decoder:
    """Completes prompts that share a prefix, whose attention cache is kept between calls.

    Only that prefix is reused. llama.cpp rounds differently in batches of different sizes, so
    reusing whatever the last prompt happened to share would make a reply depend on the ones before.
    """

    def __init__(self, network: Network, opening: str, primer: Iterable[Example] = ()) -> None:
        """Every prompt starts with `opening`. The model sees the primer's examples before it."""
        self._network, self._opening = network, opening
        self._context = Context(network)
        self._matchers: dict[str, LLMatcher] = {}
        self._prefix = network.tokenize("", opening=True)
        for example in primer:
            self._prefix += [*network.tokenize("".join(example)), network.tokenizer.eos_token]
        self._prefix += network.tokenize(opening)
        self._context.extend(self._prefix)

    def complete(self, prompt: str, grammar: str, temperature: float = 1.0) -> Completion:
        """The temperature changes the probability that is reported, never the text."""
        if not self._context.keep(len(self._prefix)):
            self._context.extend(self._prefix)
        matcher = self._matcher(grammar)
        unseen = self._network.tokenize(prompt.removeprefix(self._opening))
        written: list[int] = []
        probability = 1.0
        while not matcher.is_stopped():
            # What the grammar leaves no choice about reaches the model with the next choice.
            tokens = matcher.compute_ff_tokens()
            if not tokens:
                allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), np.uint8))
                logits = self._context.extend(unseen)[allowed]
                probability /= float(np.exp((logits - logits.max()) / temperature).sum())
                tokens, unseen = [int(allowed[logits.argmax()])], []
            matcher.consume_tokens(tokens)
            written += tokens
            unseen += tokens
        if matcher.is_error():
            cause = matcher.get_error().splitlines()[0]
            raise InputError(f"cannot decode with {self._network.path} ({cause}); use another")
        tokenizer = self._network.tokenizer
        text = tokenizer.decode_str([token for token in written if token != tokenizer.eos_token])
        return Completion(text, probability)

    def _matcher(self, grammar: str) -> LLMatcher:
        if grammar not in self._matchers:
            self._matchers[grammar] = LLMatcher(self._network.tokenizer, grammar, log_level=0)
        return self._matchers[grammar].deep_copy()
