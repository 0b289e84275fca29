"""A vision-language model of transformers, as both the local agent and its tuning use it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
import transformers
from transformers.modeling_outputs import BaseModelOutputWithPooling

from drive_stack.errors import InputError
from drive_stack.probes.query import Query
from drive_stack.probes.settings import Part

MOST_TOKENS = 768  # Twice the length of an exported answer.
SMOL_FAMILY = ("idefics3", "smolvlm")
REMEMBERED_IMAGES = 32
ABLATION_FILE = "ablation.json"


@dataclass(frozen=True)
class Ablation:
    """Kept beside an adapter: the parts of a query that it was tuned without."""

    format: int
    without: tuple[Part, ...]


def load(name: str, dtype: torch.dtype, attention: str | None = None) -> tuple[Any, Any]:
    """The processor and the model."""
    try:
        processor = transformers.AutoProcessor.from_pretrained(name)
        model = transformers.AutoModelForImageTextToText.from_pretrained(
            name, dtype=dtype, attn_implementation=attention
        )
    except (OSError, ValueError):
        raise InputError(
            f"cannot load {name} as a Hugging Face vision-language model; "
            "check its name or folder, and the network"
        ) from None
    if not processor.chat_template:
        raise InputError(f"{name} has no chat template; choose an instruction-tuned model")
    if model.config.model_type in SMOL_FAMILY:
        images = processor.image_processor
        images.do_image_splitting, images.size = False, images.max_image_size  # 1 tile, not 13.
        _remember_features(model.base_model)
    return processor, model


def chat(processor: Any, query: Query, answer: str | None = None) -> str:
    """The query in the model's own template, up to where its answer starts or, given one, ends."""
    image = [{"type": "image"}] if query.view else []
    turns = [{"role": "user", "content": [*image, {"type": "text", "text": query.prompt}]}]
    if answer is not None:
        turns.append({"role": "assistant", "content": [{"type": "text", "text": answer}]})
    return str(processor.apply_chat_template(turns, add_generation_prompt=answer is None))


def encode(processor: Any, model: Any, queries: Sequence[Query], texts: Sequence[str]) -> Any:
    images = [[query.view.image] if query.view else [] for query in queries]
    first = processor.tokenizer.bos_token
    inputs = processor(
        text=list(texts),
        images=images if any(images) else None,
        add_special_tokens=not (first and texts[0].startswith(first)),
        padding=True,
        padding_side="left",
        return_tensors="pt",
    )
    return inputs.to(model.device, dtype=model.dtype)


def generate(processor: Any, model: Any, queries: Sequence[Query]) -> list[str]:
    """Greedily, so that a changed answer comes from a changed query."""
    inputs = encode(processor, model, queries, [chat(processor, query) for query in queries])
    ids = model.generate(**inputs, do_sample=False, max_new_tokens=MOST_TOKENS)
    written = ids[:, inputs["input_ids"].shape[1] :]
    return [text.strip() for text in processor.batch_decode(written, skip_special_tokens=True)]


def _remember_features(model: Any) -> None:
    """Most probes leave the image alone, and encoding it costs more than reading the prompt."""
    encode_images = model.get_image_features

    @lru_cache(REMEMBERED_IMAGES)
    @torch.no_grad()  # type: ignore[untyped-decorator]
    def features(pixels: bytes, shape: torch.Size) -> torch.Tensor:
        values = torch.frombuffer(bytearray(pixels), dtype=torch.float32).view(1, *shape)
        return torch.cat(encode_images(values.to(model.device)).pooler_output)

    def get_image_features(
        pixel_values: torch.Tensor, pixel_attention_mask: object = None, **_: object
    ) -> BaseModelOutputWithPooling:
        """One tile has no padding to mask. A row of zeros stands for a query with no image."""
        rows = [row.float().cpu() for row in pixel_values if row.any()]
        found: Any = [features(row.numpy().tobytes(), row.shape) for row in rows]
        return BaseModelOutputWithPooling(pooler_output=found)

    model.get_image_features = get_image_features
