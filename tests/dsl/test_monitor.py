import math
from dataclasses import dataclass, field

import pytest

from schedulingdsl import Flag, Monitor, Planner, Quantity, Role, parse

FLAGS = {"a": Flag.STOPPED, "b": Flag.IN_JUNCTION, "c": Flag.TARGET_REACHED}
A, B, C = FLAGS.values()


@dataclass
class Scene:
    letters: str = ""
    values: dict = field(default_factory=dict)

    def holds(self, flag):
        return flag in [FLAGS.get(letter) for letter in self.letters]

    def measure(self, quantity, role):
        return self.values.get((quantity, role), math.nan if quantity == "speed" else math.inf)


# A condition, the flags that hold on ticks one second apart, and how and when the line ends.
TIMELINES = [
    ("true", "-", ("selects", 0)),
    (f"{A} & ~{B}", "b ab a", ("selects", 2)),
    (f"{A}.for(0 s)", "- a", ("selects", 1)),
    (f"{A}.for(2 s)", "a a - a a a", ("selects", 5)),
    (f"{A}.for(1 s).for(1 s)", "a a a", ("selects", 2)),
    (f"{B} & {A}.for(2 s)", "a a ab", ("selects", 2)),
    (f"(~{A}).for(1 s)", "- a - -", ("selects", 3)),
    (f"~{A}.for(1 s)", "a", ("selects", 0)),
    (f"{A}.until({B})", "b", ("selects", 0)),
    (f"{A}.until({B})", "a a b", ("selects", 2)),
    (f"{A}.until({B})", "a - ab", ("fails", 1)),
    (f"{A}.until({B})", "a a a", None),
    (f"{A}.until({B}) & {C}", "a b - c", ("selects", 3)),
    (f"{A}.until({B}) & {C}", "a - c", ("fails", 1)),
    (f"{A}.until({B}) | {C}", "a - c", ("selects", 2)),
    (f"{A}.until({B}).for(2 s)", "b - -", ("selects", 2)),
    (f"{A}.for(1 s).until({B})", "a a b", ("fails", 0)),
    (f"true.until({A}.until({B}))", "a -", ("fails", 1)),
    (f"~{A}.until({B}) & {C}", "a b c", ("fails", 1)),
    (f"~true.for(2 s) & {A}", "- - - a", ("fails", 2)),
    ("~true", "-", ("fails", 0)),
]


def ending(condition, ticks):
    monitor = Monitor(parse(f"({condition}).then(Stop)"))
    for tick, (time_s, scene) in enumerate(ticks):
        if monitor.step(time_s, scene):
            return "selects", tick
        if monitor.failed:
            return "fails", tick
    return None


@pytest.mark.parametrize(("condition", "timeline", "expected"), TIMELINES)
def test_timelines(condition, timeline, expected):
    assert ending(condition, enumerate(map(Scene, timeline.split()))) == expected


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("gap(front) > 10 m", False),
        ("gap(front) >= 10 m", True),
        ("gap(front) < 10 m", False),
        ("gap(front) <= 10 m", True),
        ("9 m < gap(front)", True),
        ("gap(rear) > 999 m", True),
        ("gap(rear) > gap(front)", True),
        ("speed(rear) > 0 m_s | speed(rear) <= 0 m_s", False),
        ("speed(ego) >= speed(rear) | speed(ego) < speed(rear)", False),
        ("~(speed(rear) > 0 m_s)", True),
    ],
)
def test_comparisons_with_nobody_behind(condition, holds):
    scene = Scene(values={(Quantity.GAP, Role.FRONT): 10.0, (Quantity.SPEED, Role.EGO): 5.0})
    assert ending(condition, [(0.0, scene)]) == (("selects", 0) if holds else None)


@pytest.mark.parametrize("origin_s", [0.0, 1_620_000_000.0])
@pytest.mark.parametrize(("seconds", "tick"), [(0.3, 3), (0.5, 5), (0.501, 6)])
def test_rounding_in_tick_times_costs_no_tick(origin_s, seconds, tick):
    for first in range(100):
        ticks = [(origin_s + 0.1 * (first + k), Scene()) for k in range(8)]
        assert ending(f"true.for({seconds} s)", ticks) == ("selects", tick)


def test_one_line_ends_on_a_tick_and_the_next_clock_starts_after_it():
    monitor = Monitor(parse("true.then(Accelerate)\ntrue.for(1 s).then(Stop)\ntrue.then(Cruise)"))
    seen = [(monitor.step(time_s, Scene()), monitor.line, monitor.finished) for time_s in range(5)]
    assert seen == [
        (Planner.ACCELERATE, 1, False),
        (None, 1, False),
        (Planner.STOP, 2, False),
        (Planner.CRUISE, 3, True),
        (None, 3, True),
    ]
    assert monitor.readings(Scene()) == ()


def test_a_failed_script_stays_on_its_line():
    monitor = Monitor(parse(f"true.then(Stop)\n{A}.until({B}).then(Cruise)"))
    selected = [monitor.step(time_s, Scene(flags)) for time_s, flags in enumerate(["", "", "ab"])]
    assert selected == [Planner.STOP, None, None]
    assert (monitor.line, monitor.failed, monitor.finished) == (1, True, False)


def test_readings_give_each_atom_once():
    monitor = Monitor(parse(f"(~{A} & 3m < gap(front)).until({B} | {A}.for(1 s)).then(Stop)"))
    assert monitor.readings(Scene("a", {(Quantity.GAP, Role.FRONT): 2.5})) == (
        ("is_stopped", 1.0, True),
        ("gap(front) > 3 m", 2.5, False),
        ("is_in_junction", 0.0, False),
    )
