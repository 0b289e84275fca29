"""Asks each model the same questions, and compares the tuned ones with their base."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tqdm import tqdm

from drive_stack.probes.agents import Agent
from drive_stack.probes.agents.asking import answers_of, batch_size_of
from drive_stack.probes.agents.catalog import find_agent
from drive_stack.probes.query import Priors, Query
from drive_stack.probes.retention.cases import Case
from drive_stack.probes.retention.judges import Judge

DESCRIBE = "Describe this driving scene."
LIST = "Which objects in this image matter to the driver?"
LONG, SHORT = 64, 16  # Tokens of an answer from a local model.


@dataclass(frozen=True)
class Mean:
    value: float | None
    count: int
    unjudged: int  # Besides those.


@dataclass(frozen=True)
class Knowledge:
    agent: str
    description: Mean
    traffic_qa: Mean
    object_recall: Mean
    answers: list[dict[str, str]]  # For each case, by question.
    retention: float | None = None  # Its recall over the base's. None if that is 0.


def examine(
    base: str, tuned: Sequence[str], cases: Sequence[Case], judge: Judge
) -> list[Knowledge]:
    """One model is in memory at a time. All are found first, so that no typo wastes the work."""
    found = [(name, find_agent(name)) for name in (base, *tuned)]
    before, *others = (_knowledge(name, build(), cases, judge) for name, build in found)
    results = [before]
    for after in others:
        recall, had = after.object_recall.value, before.object_recall.value
        results.append(
            replace(after, retention=recall / had if had and recall is not None else None)
        )
    return results


def _knowledge(name: str, agent: Agent, cases: Sequence[Case], judge: Judge) -> Knowledge:
    answers: list[dict[str, str]] = []
    step = max(batch_size_of(agent) // 2, 1)
    for start in tqdm(range(0, len(cases), step), name, disable=None, leave=False):
        answers += _ask(name, agent, cases[start : start + step])
    pairs = [(case.truth, said) for case, said in zip(cases, answers, strict=True)]
    return Knowledge(
        name,
        _mean([judge.description(said[DESCRIBE], truth.description) for truth, said in pairs]),
        _mean(
            [
                judge.reply(q, said[q], a)
                for truth, said in pairs
                for q, a in truth.questions.items()
            ]
        ),
        _mean([judge.mention(said[LIST], each) for truth, said in pairs for each in truth.objects]),
        answers,
    )


def _ask(name: str, agent: Agent, cases: Sequence[Case]) -> list[dict[str, str]]:
    views = [replace(case.view) for case in cases]  # Copies, whose images go with this batch.
    answers: list[dict[str, str]] = [{} for _ in cases]
    for most in (LONG, SHORT):
        asked = [
            (said, Query(view, Priors(), question=question, most_tokens=most))
            for said, view, case in zip(answers, views, cases, strict=True)
            for question in ((DESCRIBE, LIST) if most == LONG else case.truth.questions)
        ]
        texts = answers_of(name, agent, [query for _, query in asked])
        for (said, query), text in zip(asked, texts, strict=True):
            said[query.question] = text
    return answers


def _mean(marks: Sequence[float | None]) -> Mean:
    given = [mark for mark in marks if mark is not None]
    return Mean(fmean(given) if given else None, len(given), len(marks) - len(given))
