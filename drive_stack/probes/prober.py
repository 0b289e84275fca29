"""Puts samples and their perturbations to an agent, and takes down what it says."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from drive_stack.probes.agents import Agent, Transparent
from drive_stack.probes.agents.asking import answers_of, batch_size_of, blaming
from drive_stack.probes.answer import Unparsable, parse_answer, reasoning_in
from drive_stack.probes.decision import stated_direction
from drive_stack.probes.perturbations import Variant, variants
from drive_stack.probes.query import State, View
from drive_stack.probes.sample import Sample
from drive_stack.probes.settings import Examination, Probe
from drive_stack.probes.stored import FORMAT
from drive_stack.probes.trace import Reply, Trace
from planners.boxes import Floats

Questions = tuple[Sample, list[Variant]]


class Prober:
    def __init__(self, agent: Agent, examination: Examination) -> None:
        self._agent, self._examination = agent, examination
        self._without = (*examination.without, *getattr(agent, "without", ()))

    def traces(self, samples: Iterable[Sample], others: Sequence[Sample]) -> Iterator[Trace]:
        """`others` lend the images that replace the samples' own."""
        most = batch_size_of(self._agent)
        batch: list[Questions] = []
        for sample in samples:
            questions = self._questions(sample, others)
            batch.append((sample, questions))
            if (len(batch) + 1) * len(questions) > most:
                yield from self._ask(batch)
                batch = []
        yield from self._ask(batch)

    def _questions(self, sample: Sample, others: Sequence[Sample]) -> list[Variant]:
        seed = zlib.crc32(f"{self._examination.seed} {sample.name}".encode())
        query = replace(sample.query, view=_fresh_view(sample)).without(self._without)
        other = _contrary(sample, others, Random(seed))
        changed = variants(query, self._examination, _fresh_view(other), seed)
        return [Variant(None, query), *changed]

    def _ask(self, batch: Sequence[Questions]) -> Iterator[Trace]:
        queries = [each.query for _, asked in batch for each in asked]
        answers = iter(answers_of(self._examination.agent, self._agent, queries))
        for sample, asked in batch:
            yield self._trace(sample, asked, list(islice(answers, len(asked))))

    def _trace(self, sample: Sample, asked: list[Variant], texts: list[str]) -> Trace:
        agent, examination = self._agent, self._examination
        replies, shares = list(map(_reply, asked, texts)), None
        if Probe.ATTENTION in examination.probes and isinstance(agent, Transparent):
            with blaming(examination.agent):
                shares = agent.attention(asked[0].query, texts[0]) if replies[0].plan else None
        expert = None if sample.future is None else _rows(sample.future)
        about = sample.source, sample.time_s, sample.type, sample.query.priors, expert
        return Trace(FORMAT, examination.agent, *about, replies, shares)


def _reply(variant: Variant, text: str) -> Reply:
    try:
        plan, error = _rows(parse_answer(text).plan), ""
    except Unparsable as cause:
        plan, error = None, str(cause)
    stated = stated_direction(reasoning_in(text))
    return Reply(variant.probe, variant.delta, variant.query.prompt, text, plan, error, stated)


def _rows(plan: Floats) -> list[State]:
    return list(map(tuple, plan.round(4).tolist()))


def _fresh_view(sample: Sample | None) -> View | None:
    """A copy, so that its image is let go with the batch."""
    return replace(sample.query.view) if sample and sample.query.view else None


def _contrary(sample: Sample, others: Sequence[Sample], random: Random) -> Sample | None:
    """If possible, one in which the driver does something else, somewhere else."""
    candidates = [each for each in others if each is not sample]
    random.shuffle(candidates)
    return max(
        candidates,
        key=lambda each: (each.type != sample.type, each.source != sample.source),
        default=None,
    )
