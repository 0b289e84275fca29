"""The few calls into llama.cpp that decoding needs: silent, on one thread, on the CPU."""

from __future__ import annotations

import ctypes
import os
import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path

import llama_cpp
import numpy as np
from llguidance.llamacpp import lltokenizer_from_vocab
from numpy.typing import NDArray

from drive_stack.errors import InputError

CONTEXT_TOKENS = 2048
_MICRO_BATCH_TOKENS = 128
_SMALLEST_BATCH = 7  # Fewer tokens are quicker one by one: two together cost as much as three.

_discard_log = llama_cpp.llama_log_callback(lambda level, text, data: None)


class Network:
    """A GGUF file's weights and vocabulary."""

    def __init__(self, path: Path) -> None:
        llama_cpp.llama_log_set(_discard_log, ctypes.c_void_p())
        llama_cpp.llama_backend_init()
        settings = llama_cpp.llama_model_default_params()
        settings.n_gpu_layers = 0
        handle = llama_cpp.llama_model_load_from_file(os.fsencode(path), settings)
        if not handle:
            raise InputError(
                f"cannot load {path}: it is absent, cut short or not a language model; "
                "fetch it again, or leave the model out to use the default"
            )
        weakref.finalize(self, llama_cpp.llama_model_free, handle)
        self.path, self.handle = path, handle
        vocabulary = llama_cpp.llama_model_get_vocab(handle)
        causal = self.metadata(f"{self.metadata('general.architecture')}.attention.causal")
        if (
            not vocabulary
            or causal == "false"
            or llama_cpp.llama_model_has_encoder(handle)
            or llama_cpp.llama_vocab_eos(vocabulary) < 0
        ):
            raise InputError(f"{path} does not generate text; give a causal language model")
        self._vocabulary = vocabulary
        # llguidance calls a renamed function of llama.cpp, which warns once for every token.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            # Slices only speed up masks over free text, which no grammar here has.
            self.tokenizer = lltokenizer_from_vocab(vocabulary, slices=[])

    def metadata(self, key: str) -> str:
        value = ctypes.create_string_buffer(256)
        llama_cpp.llama_model_meta_val_str(self.handle, key.encode(), value, len(value))
        return value.value.decode(errors="replace")

    def tokenize(self, text: str, *, opening: bool = False) -> list[int]:
        """Text that spells a special token stays text. An opening gets the model's start token."""
        data = text.encode()
        tokens = (llama_cpp.llama_token * (len(data) + 4))()
        count = llama_cpp.llama_tokenize(
            self._vocabulary, data, len(data), tokens, len(tokens), opening, False
        )
        return list(tokens[:count])


class Context:
    """The attention cache of one sequence of tokens."""

    def __init__(self, network: Network) -> None:
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = settings.n_batch = CONTEXT_TOKENS
        settings.n_ubatch = _MICRO_BATCH_TOKENS
        settings.n_threads = settings.n_threads_batch = 1
        settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED
        handle = llama_cpp.llama_init_from_model(network.handle, settings)
        if not handle:
            raise InputError(f"llama.cpp cannot run {network.path}; give another GGUF file")
        weakref.finalize(self, llama_cpp.llama_free, handle)
        self._network, self._handle = network, handle

    def keep(self, length: int) -> bool:
        """Forgets the tokens after these. A recurrent model cannot, and forgets them all."""
        memory = llama_cpp.llama_get_memory(self._handle)
        assert memory
        if llama_cpp.llama_memory_seq_rm(memory, 0, length, -1):
            return True
        llama_cpp.llama_memory_clear(memory, True)
        return False

    def extend(self, tokens: Sequence[int], predictions: int = 1) -> NDArray[np.float32]:
        """Appends tokens. The logits after each of the last few are valid until the next call."""
        if len(tokens) < _SMALLEST_BATCH and predictions == 1:
            for token in tokens[:-1]:
                self._decode([token], 0)
            tokens = tokens[-1:]
        self._decode(tokens, predictions)
        logits = llama_cpp.llama_get_logits(self._handle)
        return np.ctypeslib.as_array(logits, (predictions, self._network.tokenizer.vocab_size))

    def _decode(self, tokens: Sequence[int], predictions: int) -> None:
        """The other tokens skip the output layer, which is a fifth of the work."""
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        wanted = [i >= len(tokens) - predictions for i in range(len(tokens))]
        batch = llama_cpp.llama_batch_get_one(array, len(tokens))
        batch.logits = (ctypes.c_int8 * len(tokens))(*wanted)
        if llama_cpp.llama_decode(self._handle, batch):
            raise InputError(
                f"{self._network.path} did not finish within {CONTEXT_TOKENS} tokens; "
                "use a model from 'drive-stack train'"
            )
