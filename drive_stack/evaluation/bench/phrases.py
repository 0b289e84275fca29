"""The plans that the benchmark asks for, and the held-out utterances that ask for them."""

from __future__ import annotations

from functools import cache

from drive_stack.corpus.utterances import TEST, read_utterances
from drive_stack.evaluation.bench.pairs import Category
from drive_stack.model.labels import plan_of
from drive_stack.world.plan import LANE_CHANGES, Do, Plan, Step

SIMPLE: dict[Plan, Category] = {
    (Step(Do.LEFT),): Category.LANE_CHANGE,
    (Step(Do.RIGHT),): Category.LANE_CHANGE,
    (Step(Do.OVERTAKE),): Category.OVERTAKE,
    (Step(Do.PULL_OVER),): Category.PULL_OVER,
    (Step(Do.FASTER),): Category.ACCELERATE,
    (Step(Do.SLOWER),): Category.DECELERATE,
    (): Category.CRUISE,
}
COMPOSABLE = LANE_CHANGES | {Do.FASTER, Do.SLOWER, Do.WAIT}


def category_of(plan: Plan) -> Category | None:
    """None for a plan that the benchmark does not ask for."""
    if len(plan) > 1 and all(step.do in COMPOSABLE and step.by is None for step in plan):
        return Category.COMPOSITIONAL
    return SIMPLE.get(plan)


@cache
def phrases() -> dict[Plan, list[str]]:
    found: dict[Plan, list[str]] = {}
    for label, text in sorted(read_utterances(TEST)):
        plan = plan_of(label)
        if plan is not None and category_of(plan):
            found.setdefault(plan, []).append(text)
    return found
