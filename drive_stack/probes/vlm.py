"""A vision-language model of transformers, as both the local agent and its tuning use it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import torch
import transformers
from transformers.modeling_outputs import BaseModelOutputWithPooling

from drive_stack.errors import InputError
from drive_stack.probes.query import Query

if TYPE_CHECKING:
    from drive_stack.probes.tuning.routing import Routing

MOST_TOKENS = 600  # Half as long again as an exported answer.
SMOL_FAMILY = ("idefics3", "smolvlm")
REMEMBERED_IMAGES = 32


class Vlm:
    def __init__(self, name: str, dtype: torch.dtype) -> None:
        self.routing: Routing | None = None
        self.processor = load_processor(name)
        with _loading(name):
            self.model = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=dtype)
        if self.model.config.model_type in SMOL_FAMILY:
            images = self.processor.image_processor
            images.do_image_splitting, images.size = False, images.max_image_size  # 1 tile, not 13.
            _remember_features(self.model.base_model)

    def encode(self, queries: Sequence[Query], answer: str | None = None) -> Any:
        """In the model's own template, up to where the answer starts or, given one, ends."""
        texts = [self._chat(query, answer) for query in queries]
        images = [[query.view.image] if query.view else [] for query in queries]
        first = self.processor.tokenizer.bos_token
        inputs = self.processor(
            text=texts,
            images=images if any(images) else None,
            add_special_tokens=not (first and texts[0].startswith(first)),
            padding=True,
            padding_side="left",
            return_tensors="pt",
        ).to(self.model.device, dtype=self.model.dtype)
        if self.routing:
            self.routing.route([query.prompt for query in queries], inputs)
        return inputs

    def tokens_in(self, query: Query, answer: str) -> int:
        """How many the answer adds to the query's, with whatever the template ends it with."""
        texts = [self._chat(query, None), self._chat(query, answer)]
        asked, answered = self.processor.tokenizer(texts).input_ids
        return len(answered) - len(asked)

    def generate(self, queries: Sequence[Query]) -> list[str]:
        """Greedily, so that a changed answer comes from a changed query."""
        inputs = self.encode(queries)
        most = max(query.most_tokens or MOST_TOKENS for query in queries)
        ids = self.model.generate(**inputs, do_sample=False, max_new_tokens=most)
        texts = self.processor.batch_decode(
            ids[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True
        )
        return [text.strip() for text in texts]

    def _chat(self, query: Query, answer: str | None) -> str:
        image = [{"type": "image"}] if query.view else []
        turns = [{"role": "user", "content": [*image, {"type": "text", "text": query.prompt}]}]
        if answer is not None:
            turns.append({"role": "assistant", "content": [{"type": "text", "text": answer}]})
        return str(self.processor.apply_chat_template(turns, add_generation_prompt=answer is None))


def load_processor(name: str) -> Any:
    with _loading(name):
        processor = transformers.AutoProcessor.from_pretrained(name)
    if not processor.chat_template:
        raise InputError(f"{name} has no chat template; choose an instruction-tuned model")
    return processor


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError):
        raise InputError(
            f"cannot load {name} as a Hugging Face vision-language model; "
            "check its name or folder, and the network"
        ) from None


@dataclass(frozen=True)
class _Pixels:
    digest: bytes
    values: torch.Tensor = field(compare=False)


def _remember_features(model: Any) -> None:
    """Most probes leave the image alone, and encoding it costs more than reading the prompt."""
    encode_images = model.get_image_features

    @lru_cache(REMEMBERED_IMAGES)
    @torch.no_grad()  # type: ignore[untyped-decorator]
    def features(pixels: _Pixels) -> torch.Tensor:
        return torch.cat(encode_images(pixels.values[None].to(model.device)).pooler_output)

    def get_image_features(
        pixel_values: torch.Tensor, pixel_attention_mask: object = None, **_: object
    ) -> BaseModelOutputWithPooling:
        """One tile has no padding to mask. A row of zeros stands for a query with no image."""
        rows = [row.to("cpu", torch.float32, copy=True) for row in pixel_values if row.any()]
        keys = [_Pixels(hashlib.sha256(row.numpy().tobytes()).digest(), row) for row in rows]
        return BaseModelOutputWithPooling(pooler_output=list(map(features, keys)))

    model.get_image_features = get_image_features
