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
from drive_stack.probes import stored, vlm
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


class LocalModel:
    batch_size = 16  # Writing a token costs little more for this many answers than for one.

    def __init__(self, name: str) -> None:
        """`name` is a Hugging Face model's name or folder, or the folder of a peft adapter."""
        folder, gpu = Path(name).expanduser(), torch.cuda.is_available()
        dtype = torch.bfloat16 if gpu and torch.cuda.is_bf16_supported() else torch.float32
        self.without: tuple[Part, ...] = ()
        if (folder / peft.utils.CONFIG_NAME).is_file():
            with reading(folder, "a peft adapter"):
                base = peft.PeftConfig.from_pretrained(str(folder)).base_model_name_or_path
                self._processor, model = vlm.load(str(base), dtype)
                model = peft.PeftModel.from_pretrained(model, folder).merge_and_unload()
            if (record := folder / vlm.ABLATION_FILE).is_file():
                self.without = stored.decode(record.read_bytes(), vlm.Ablation, str(record)).without
        else:
            self._processor, model = vlm.load(str(folder) if folder.is_dir() else name, dtype)
        self.model = model.to("cuda" if gpu else "cpu").eval()

    def answer(self, query: Query) -> str:
        return self.answer_all([query])[0]

    def answer_all(self, queries: Sequence[Query]) -> list[str]:
        return vlm.generate(self._processor, self.model, queries)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def attention(self, query: Query, answer: str) -> Shares:
        """Reads its own answer back in one pass, which attends just as writing it did."""
        text = vlm.chat(self._processor, query, answer)
        inputs = vlm.encode(self._processor, self.model, [query], [text])
        with _eager(self.model.get_decoder()):
            layers = self.model(**inputs, output_attentions=True, logits_to_keep=1).attentions
        weights = torch.stack([layer[0].float().mean(dim=0) for layer in layers])
        labels = self.label_tokens(inputs["input_ids"][0].tolist(), query)
        return attention_shares(weights.cpu().numpy(), labels)

    def label_tokens(self, ids: list[int], query: Query) -> list[str]:
        """The part of the exchange that each token belongs to."""
        decode = self._processor.tokenizer.decode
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

        labels = [IMAGE if id_ == self.model.config.image_token_id else INSTRUCTION for id_ in ids]
        for label, (start, end) in spans.items():
            first, last = token_at(start), token_at(end - 1)
            labels[first : last + 1] = [label] * (last + 1 - first)
        return labels


@contextmanager
def _eager(decoder: Any) -> Iterator[None]:
    """The fused kernels never form the weights."""
    before = decoder.config._attn_implementation
    decoder.set_attn_implementation("eager")
    try:
        yield
    finally:
        decoder.set_attn_implementation(before)
