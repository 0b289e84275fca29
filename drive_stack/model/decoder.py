"""Greedy decoding under a grammar."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray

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
        self._read = list(self._prefix)  # What the context holds,
        self._logits = self._context.extend(self._prefix)  # and what follows its last few tokens.

    def complete(self, prompt: str, grammar: str, drafts: Iterable[str] = ()) -> Completion:
        """Drafts are guesses at the text, the likeliest first.

        The model still chooses every token, but reads a draft in one batch, at a third of the cost
        of writing it.
        """
        matcher, guesses = self._matcher(grammar), list(map(self._network.tokenize, drafts))
        asked = self._prefix + self._network.tokenize(prompt.removeprefix(self._opening))
        self._forget(len(self._prefix))
        written: list[int] = []
        probability = 1.0
        while not matcher.is_stopped():
            # What the grammar leaves no choice about reaches the model with the next choice.
            tokens = matcher.compute_ff_tokens()
            if not tokens:
                rests = (
                    each[len(written) :] for each in guesses if each[: len(written)] == written
                )
                allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), np.uint8))
                logits = self._logits_after(asked + written, next(rests, []))[allowed]
                probability /= float(np.exp(logits - logits.max()).sum())
                tokens = [int(allowed[logits.argmax()])]
            matcher.consume_tokens(tokens)
            written += tokens
        if matcher.is_error():
            cause = matcher.get_error().splitlines()[0]
            raise InputError(f"cannot decode with {self._network.path} ({cause}); use another")
        tokenizer = self._network.tokenizer
        text = tokenizer.decode_str([token for token in written if token != tokenizer.eos_token])
        return Completion(text, probability)

    def _logits_after(self, tokens: list[int], guess: list[int]) -> NDArray[np.float32]:
        """If the model has yet to read these, it reads the guess at what follows too."""
        if self._read[: len(tokens)] != tokens:
            pairs = enumerate(zip(self._read, tokens, strict=False))
            self._forget(next((i for i, (read, due) in pairs if read != due), len(self._read)))
            unread = tokens[len(self._read) :] + guess
            self._read += unread
            self._logits = self._context.extend(unread, 1 + len(guess))
        return np.asarray(self._logits[len(tokens) - len(self._read) - 1])

    def _forget(self, start: int) -> None:
        if start < len(self._read):
            self._read = self._read[:start] if self._context.keep(start) else []

    def _matcher(self, grammar: str) -> LLMatcher:
        if grammar not in self._matchers:
            self._matchers[grammar] = LLMatcher(self._network.tokenizer, grammar, log_level=0)
        return self._matchers[grammar].deep_copy()
