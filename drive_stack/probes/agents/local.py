"""A vision-language model that runs in this process, on a GPU if there is one."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import peft
import torch

from drive_stack.datasets.damage import reading
from drive_stack.probes.answer import ANSWER, THINK
from drive_stack.probes.attention import (
    IMAGE,
    INSTRUCTION,
    PLAN,
    REASONING,
    Shares,
    attention_shares,
)
from drive_stack.probes.query import Query
from drive_stack.probes.settings import Part
from drive_stack.probes.tuning.student import VisionStudent
from drive_stack.probes.vlm import Vlm, load_processor
from drive_stack.training.adapting import RECORD, has_bfloat16
from drive_stack.training.finetune import best_device


class LocalModel:
    batch_size = 16  # Writing a token costs little more for this many answers than for one.

    def __init__(self, name: str) -> None:
        """`name` is a Hugging Face model's name or folder, or the folder of an adapter."""
        folder, halved = Path(name).expanduser(), best_device() == "cuda" and has_bfloat16("cuda")
        dtype = torch.bfloat16 if halved else torch.float32
        self.without: tuple[Part, ...] = ()
        if (folder / RECORD).is_file():
            student = VisionStudent.open(folder, dtype)
            self.vlm, self.without = student.graduate(), student.recipe.without
        else:
            self.vlm = _load(folder, name, dtype)

    def answer(self, query: Query) -> str:
        return self.answer_all([query])[0]

    def answer_all(self, queries: Sequence[Query]) -> list[str]:
        return self.vlm.generate(queries)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def attention(self, query: Query, answer: str) -> Shares:
        """Reads its own answer back in one pass, which attends just as writing it did."""
        inputs = self.vlm.encode([query], answer)
        with _eager(self.vlm.model.get_decoder()):
            layers = self.vlm.model(**inputs, output_attentions=True, logits_to_keep=1).attentions
        weights = torch.stack([layer[0].float().mean(dim=0) for layer in layers])
        labels = self.label_tokens(inputs["input_ids"][0].tolist(), query)
        return attention_shares(weights.cpu().numpy(), labels)

    def label_tokens(self, ids: list[int], query: Query) -> list[str]:
        """The part of the exchange that each token belongs to."""
        decode = self.vlm.processor.tokenizer.decode
        text = decode(ids)
        answered = text.index(query.prompt) + len(query.prompt)
        spans = {
            part.value: (start := text.index(section), start + len(section))
            for part, section in query.sections.items()
        }
        for label, pattern in ((REASONING, THINK), (PLAN, ANSWER)):
            for match in pattern.finditer(text, answered):
                spans[label] = match.span()

        def token_at(character: int) -> int:
            return bisect_right(range(len(ids)), character, key=lambda i: len(decode(ids[: i + 1])))

        labels = [
            IMAGE if id_ == self.vlm.model.config.image_token_id else INSTRUCTION for id_ in ids
        ]
        for label, (start, end) in spans.items():
            first, last = token_at(start), token_at(end - 1)
            labels[first : last + 1] = [label] * (last + 1 - first)
        return labels


def check_model(name: str) -> None:
    """Refuses a name that is neither an adapter's nor a model's, and reads no weights."""
    folder = Path(name).expanduser()
    if not any((folder / file).is_file() for file in (RECORD, peft.utils.CONFIG_NAME)):
        load_processor(str(folder) if folder.is_dir() else name)


def _load(folder: Path, name: str, dtype: torch.dtype) -> Vlm:
    if (folder / peft.utils.CONFIG_NAME).is_file():
        with reading(folder, "a peft adapter"):
            base = peft.PeftConfig.from_pretrained(str(folder)).base_model_name_or_path
            vlm = Vlm(str(base), dtype)
            peft.PeftModel.from_pretrained(vlm.model, folder)  # It changes the model in place.
    else:
        vlm = Vlm(str(folder) if folder.is_dir() else name, dtype)
    vlm.model.to(best_device()).eval()
    return vlm


@contextmanager
def _eager(decoder: Any) -> Iterator[None]:
    """The fused kernels never form the weights."""
    before = decoder.config._attn_implementation
    decoder.set_attn_implementation("eager")
    try:
        yield
    finally:
        decoder.set_attn_implementation(before)
