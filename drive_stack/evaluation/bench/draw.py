"""Draws seeded pairs from the pools, in the paper's mix and spread over egos."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

from drive_stack.errors import InputError
from drive_stack.evaluation.bench.kinship import families
from drive_stack.evaluation.bench.pairs import PAPER_MIX, Category, Pair
from drive_stack.evaluation.bench.phrases import category_of, phrases
from drive_stack.evaluation.bench.pool import Start
from drive_stack.evaluation.bench.sources import (
    Pooled,
    Source,
    find_sources,
    pool_source,
    scenes_to_pool,
)
from drive_stack.world.plan import Plan

Candidate = tuple[Source, Start, Plan]
ByEgo = dict[tuple[str, str | None], list[Candidate]]


@dataclass(frozen=True)
class Tally:
    """One class's counts. `pool` is those of the `possible` pairs that may be drawn."""

    category: Category
    possible: int
    pool: int
    drawn: int
    egos: int  # Distinct, among those drawn.


@dataclass(frozen=True)
class Draw:
    pairs: list[Pair]  # In order of source.
    tallies: list[Tally]
    notes: list[str]


def draw(
    paths: Sequence[str | Path] = (), pairs: int = 1050, seed: int = 0, witness: bool = True
) -> list[Pair]:
    """The pairs that `drive-stack bench` runs for the same arguments, found in this process."""
    sources = find_sources(paths, scenes_to_pool(pairs, generated=not paths), seed)
    return draw_from(map(pool_source, sources.found), pairs, seed, witness=witness).pairs


def draw_from(pools: Iterable[Pooled | str], pairs: int, seed: int, *, witness: bool) -> Draw:
    """A text in place of a pool says why a scene could not be read."""
    readable, family, notes = _sort_out(pools)
    possible, candidates = _candidates(readable, witness=witness)
    if not candidates:
        raise InputError("no vehicle in these scenes meets the rules for a start; give others")

    drawn, tallies = [], []
    quotas = _quotas(pairs, candidates)
    for category in Category:
        random, by_ego = Random(f"{seed} {category}"), candidates.get(category, {})
        size, quota = sum(map(len, by_ego.values())), quotas.get(category, 0)
        chosen = list(islice(cycle(_in_turn(by_ego, random)), quota))
        said = {p: cycle(random.sample(texts, len(texts))) for p, texts in phrases().items()}
        drawn += [
            Pair(*source, at.ego, at.start_s, category, plan, next(said[plan]), family[source.path])
            for source, at, plan in chosen
        ]
        egos = len({(source.path, at.ego) for source, at, _ in chosen})
        tallies.append(Tally(category, possible[category], size, quota, egos))
        if not size:
            notes.append(f"The pool has no {category} pair, so the other classes take its share.")
        elif size < quota:
            notes.append(f"The pool has {size} {category} pairs, repeated to make {quota}.")
    drawn.sort(key=lambda pair: (pair.source, pair.token or ""))
    return Draw(drawn, tallies, notes)


def own_drives(scenes: Iterable[Pooled | str]) -> Draw:
    """Each scene from its start, with its own car and no instruction."""
    readable, family, notes = _sort_out(scenes)
    return Draw(
        [Pair(*each.source, recording=family[each.source.path]) for each in readable], [], notes
    )


def _sort_out(scenes: Iterable[Pooled | str]) -> tuple[list[Pooled], dict[str, str], list[str]]:
    """Those that could be read, the recording that each file belongs to, and notes on the rest."""
    results = list(scenes)
    readable = [each for each in results if isinstance(each, Pooled)]
    unread = list(dict.fromkeys(each for each in results if isinstance(each, str)))
    if not readable:
        raise InputError(unread[0])
    family = families([(each.source.path, each.marks) for each in readable])
    return readable, family, [f"Skipped: {reason}." for reason in unread]


def _candidates(
    pools: Sequence[Pooled], *, witness: bool
) -> tuple[Counter[Category | None], dict[Category, ByEgo]]:
    """How many pairs of each class are possible on the map, and those that may be drawn."""
    categories = {plan: category for plan in phrases() if (category := category_of(plan))}
    possible: Counter[Category | None] = Counter()
    candidates: dict[Category, ByEgo] = defaultdict(lambda: defaultdict(list))
    for each in pools:
        for start in each.starts:
            possible.update(categories[plan] for plan in start.possible)
            for plan in start.witnessed if witness else start.possible:
                by_ego = candidates[categories[plan]]
                by_ego[each.source.path, start.ego].append((each.source, start, plan))
    return possible, dict(candidates)


def _quotas(pairs: int, categories: Collection[Category]) -> dict[Category, int]:
    """The paper's shares as whole numbers, by largest remainder."""
    mix = {category: count for category, count in PAPER_MIX.items() if category in categories}
    shares = {category: divmod(pairs * count, sum(mix.values())) for category, count in mix.items()}
    spare = pairs - sum(whole for whole, _ in shares.values())
    rounded_up = sorted(shares, key=lambda category: -shares[category][1])[:spare]
    return {category: whole + (category in rounded_up) for category, (whole, _) in shares.items()}


def _in_turn(by_ego: ByEgo, random: Random) -> Iterator[Candidate]:
    """No ego comes twice before all have come once.

    Each gives the plan that is furthest behind its share of the utterances, or else the plans
    that are easiest to find room for would crowd out the rest.
    """
    egos = [list(candidates) for candidates in by_ego.values()]
    random.shuffle(egos)
    used: Counter[Plan] = Counter()

    def served(candidate: Candidate) -> float:
        plan = candidate[-1]
        return (used[plan] + 0.5) / len(phrases()[plan])

    while egos := [candidates for candidates in egos if candidates]:
        for candidates in egos:
            random.shuffle(candidates)
            chosen = min(candidates, key=served)
            candidates.remove(chosen)
            used[chosen[-1]] += 1
            yield chosen
