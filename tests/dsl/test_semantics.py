"""The monitor against docs/language.md, evaluated by brute force over the whole history."""

import itertools
import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from schedulingdsl import Flag, Line, Monitor, Planner, Quantity, Role, Script
from schedulingdsl.tree import Always, And, Comparison, For, Not, Or, Query, Until
from schedulingdsl.vocabulary import Relation

FLAGS = [Flag.STOPPED, Flag.IN_JUNCTION]
QUERIES = [Query(Quantity.SPEED, Role.EGO), Query(Quantity.SPEED, Role.FRONT)]


class Tick(NamedTuple):
    time_s: Fraction
    flags: frozenset
    speeds: tuple = ()

    def holds(self, flag):
        return flag in self.flags

    def measure(self, quantity, role):
        return self.speeds[QUERIES.index(Query(quantity, role))]


def holds(condition, ticks, k):
    match condition:
        case Always():
            return True
        case Flag():
            return ticks[k].holds(condition)
        case Comparison(query, relation, bound):
            left, right = (
                ticks[k].measure(side.quantity, side.role) if isinstance(side, Query) else side
                for side in (query, bound)
            )
            signs = {"<": left < right, "=": left == right, ">": left > right}
            return any(signs[sign] for sign in relation)
        case Not(a):
            return not holds(a, ticks, k)
        case And(operands):
            return all(holds(a, ticks, k) for a in operands)
        case Or(operands):
            return any(holds(a, ticks, k) for a in operands)
        case For(a, seconds):
            return any(
                ticks[k].time_s - ticks[j].time_s >= Fraction(str(seconds))
                and all(holds(a, ticks, i) for i in range(j, k + 1))
                for j in range(k + 1)
            )
        case Until(a, b):
            return any(
                holds(b, ticks, j) and all(holds(a, ticks, i) for i in range(j))
                for j in range(k + 1)
            )


def won(condition, ticks, k):
    match condition:
        case Always() | Until():
            return holds(condition, ticks, k)
        case Not(a):
            return lost(a, ticks, k)
        case And(operands):
            return all(won(a, ticks, k) for a in operands)
        case Or(operands):
            return any(won(a, ticks, k) for a in operands)
        case For(a):
            return holds(condition, ticks, k) and won(a, ticks, k)
    return False


def lost(condition, ticks, k):
    match condition:
        case Not(a):
            return won(a, ticks, k)
        case And(operands):
            return any(lost(a, ticks, k) for a in operands)
        case Or(operands):
            return all(lost(a, ticks, k) for a in operands)
        case For(a):
            return lost(a, ticks, k)
        case Until(a, b):
            broken = not all(holds(a, ticks, i) for i in range(k + 1))
            return not holds(condition, ticks, k) and (broken or lost(b, ticks, k))
    return False


def expected_run(script, ticks):
    """The selection, line and failure after each tick."""
    number, seen, failed = 0, [], False
    for tick in ticks:
        selected = None
        if number < len(script.lines) and not failed:
            line, seen = script.lines[number], [*seen, tick]
            failed = lost(line.condition, seen, len(seen) - 1)
            if holds(line.condition, seen, len(seen) - 1):
                selected, number, seen = line.planner, number + 1, []
        yield selected, number, failed


def monitored_run(script, ticks):
    monitor = Monitor(script)
    return [(monitor.step(float(t.time_s), t), monitor.line, monitor.failed) for t in ticks]


def operators(inner):
    several = st.lists(inner, min_size=2, max_size=3).map(tuple)
    held = st.builds(For, inner, st.sampled_from([0.1, 0.2, 0.3, 0.0]))
    until = st.builds(Until, inner, inner)
    return held | until | st.builds(Not, inner) | st.builds(And, several) | st.builds(Or, several)


bounds = st.sampled_from([1.0, *QUERIES])
comparisons = st.builds(Comparison, st.sampled_from(QUERIES), st.sampled_from(Relation), bounds)
conditions = st.recursive(
    st.sampled_from([*FLAGS, Always()]) | comparisons, operators, max_leaves=8
)
lines = st.builds(Line, conditions, st.sampled_from(Planner))
scripts = st.lists(lines, min_size=1, max_size=3).map(tuple).map(Script)


@st.composite
def histories(draw):
    steps = draw(st.lists(st.sampled_from([2, 1, 4]), min_size=6, max_size=10))
    speeds = st.tuples(*[st.sampled_from([0.0, 1.0, math.inf, math.nan])] * len(QUERIES))
    flags = st.frozensets(st.sampled_from(FLAGS))
    return [Tick(Fraction(k, 20), draw(flags), draw(speeds)) for k in itertools.accumulate(steps)]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(scripts, histories())
def test_the_monitor_follows_the_written_semantics(script, ticks):
    assert monitored_run(script, ticks) == list(expected_run(script, ticks))


def one_deeper(inner, other):
    yield from (Not(inner), For(inner, 0.1), And((inner, other)), Or((other, inner)))
    yield from (Until(inner, other), Until(other, inner))


def test_every_three_nested_operators_on_every_short_history():
    """Also: a line that fails could not have selected its planner later."""
    a, b = FLAGS
    nested = [a, Always()]
    for other in (b, a, b):
        nested = [deeper for inner in nested for deeper in one_deeper(inner, other)]
    states = [frozenset(flags) for flags in ([], [a], [b], [a, b])]
    endings = Counter()
    for condition, flags in itertools.product(nested, itertools.product(states, repeat=3)):
        script = Script((Line(condition, Planner.STOP),))
        ticks = [Tick(Fraction(k, 10), state) for k, state in enumerate(flags)]
        run = monitored_run(script, ticks)
        assert run == list(expected_run(script, ticks))
        if run[-1][2]:
            assert not any(holds(condition, ticks, k) for k in range(len(ticks)))
        endings[run[-1][1:]] += 1
    assert set(endings) == {(0, False), (0, True), (1, False)}
