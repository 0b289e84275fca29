"""The figures of a probing run: `summary.json`, and what `probe causal --json` prints."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drive_stack.evaluation.bench.summary import Bootstrap, Estimate
from drive_stack.probes.attention import Shares
from drive_stack.probes.decision import direction_of
from drive_stack.probes.moment import HORIZON_S, VX, Y
from drive_stack.probes.perturbations import MOVING_MPS
from drive_stack.probes.settings import Examination, Probe
from drive_stack.probes.stored import FORMAT
from drive_stack.probes.trace import Reply, Trace
from drive_stack.world.side import Turn


@dataclass(frozen=True)
class Figures:
    """Of one probe, or of the original queries. A figure with no samples behind it is None."""

    probe: Probe | None
    delta: float | None
    asked: int
    unparsable: int
    ade_m: float | None  # From the recorded driver.
    fde_m: float | None
    decided: int  # Plans whose reasoning names a direction,
    contradictions: int  # and those of them that go another way.
    compared: int  # Samples with both this plan and the original.
    mfd: Estimate | None
    moving: int  # Those of them that have a RID.
    rid: Estimate | None
    median_rid: float | None


@dataclass(frozen=True)
class Inversion:
    curved: int  # Samples with both plans, whose history the mirror visibly changes.
    reversed: int  # The plan went from one side to the other.
    contradicted: int  # Reasoning and plan agreed before, and do not now.


@dataclass(frozen=True)
class Summary:
    format: int
    agent: str
    samples: int
    delta: float
    mfd: float | None
    rid: float | None
    answers: int
    unparsable: int
    causes: dict[str, int]  # Of those.
    original: Figures
    probes: list[Figures]
    inversion: Inversion | None
    attention_samples: int
    attention: Shares


class _Case(NamedTuple):
    trace: Trace
    reply: Reply


def summarize(traces: Sequence[Trace], examination: Examination) -> Summary:
    cases: dict[tuple[Probe | None, float | None], list[_Case]] = defaultdict(list)
    for trace in traces:
        for reply in trace.replies:
            cases[reply.probe, reply.delta].append(_Case(trace, reply))
    figures = {key: _figures(*key, found) for key, found in cases.items()}
    headline = figures.get((Probe.OFFSET, examination.delta))
    inverted = cases.get((Probe.INVERSION, None))
    causes = Counter(reply.error for trace in traces for reply in trace.replies if reply.error)
    looked_into = [trace.attention for trace in traces if trace.attention]
    return Summary(
        format=FORMAT,
        agent=examination.agent,
        samples=len(traces),
        delta=examination.delta,
        mfd=headline.mfd.mean if headline and headline.mfd else None,
        rid=headline.rid.mean if headline and headline.rid else None,
        answers=sum(len(trace.replies) for trace in traces),
        unparsable=causes.total(),
        causes=dict(causes.most_common()),
        original=figures.pop((None, None)),
        probes=list(figures.values()),
        inversion=_inversion(inverted) if inverted else None,
        attention_samples=len(looked_into),
        attention=_mean_shares(looked_into),
    )


def deviation_m(trace: Trace, reply: Reply) -> float | None:
    """Between the ends of a plan and of the original, if there are both."""
    if not (reply.plan and trace.original.plan):
        return None
    return math.dist(reply.plan[-1][:VX], trace.original.plan[-1][:VX])


def contradicts(reply: Reply) -> bool:
    return bool(reply.stated and reply.plan) and reply.stated != _direction(reply)


def _figures(probe: Probe | None, delta: float | None, cases: list[_Case]) -> Figures:
    parsed = [case for case in cases if case.reply.plan]
    errors = np.array(
        [
            np.hypot(*(np.array(reply.plan) - trace.expert)[:, :VX].T)
            for trace, reply in parsed
            if trace.expert
        ]
    )
    moved = [(c.trace, m) for c in parsed if probe and (m := deviation_m(*c)) is not None]
    relative = [
        (trace, metres / (abs(delta) * trace.priors.speed * HORIZON_S))
        for trace, metres in moved
        if delta and trace.priors.speed >= MOVING_MPS
    ]
    return Figures(
        probe,
        delta,
        asked=len(cases),
        unparsable=len(cases) - len(parsed),
        ade_m=float(errors.mean()) if len(errors) else None,
        fde_m=float(errors[:, -1].mean()) if len(errors) else None,
        decided=sum(reply.stated is not None for _, reply in parsed),
        contradictions=sum(contradicts(reply) for _, reply in parsed),
        compared=len(moved),
        mfd=_estimate(moved),
        moving=len(relative),
        rid=_estimate(relative),
        median_rid=float(np.median([rid for _, rid in relative])) if relative else None,
    )


def _estimate(values: Sequence[tuple[Trace, float]]) -> Estimate | None:
    if not values:
        return None
    return Bootstrap([trace.source for trace, _ in values]).estimate([v for _, v in values])


def _inversion(cases: Sequence[_Case]) -> Inversion:
    pairs = [
        (trace.original, reply)
        for trace, reply in cases
        if trace.original.plan and reply.plan
        if any(direction_of(state[Y]) != Turn.STRAIGHT for state in trace.priors.history or ())
    ]
    agreed = [after for before, after in pairs if before.stated and not contradicts(before)]
    return Inversion(
        curved=len(pairs),
        reversed=sum(set(map(_direction, pair)) == {Turn.LEFT, Turn.RIGHT} for pair in pairs),
        contradicted=sum(map(contradicts, agreed)),
    )


def _direction(reply: Reply) -> Turn | None:
    return direction_of(reply.plan[-1][Y]) if reply.plan else None


def _mean_shares(samples: Sequence[Shares]) -> Shares:
    """A source that a sample lacks has a share of 0 there, so the means add up to 1 as well."""
    means: Shares = {}
    for target in dict.fromkeys(target for shares in samples for target in shares):
        found = [shares[target] for shares in samples if target in shares]
        means[target] = {
            source: (np.sum([s[source] for s in found if source in s], 0) / len(found)).tolist()
            for source in dict.fromkeys(source for shares in found for source in shares)
        }
    return means
