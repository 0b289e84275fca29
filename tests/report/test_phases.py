from drive_stack.inner.interface import Progress, Status
from drive_stack.inner.situation import Car, Situation
from drive_stack.sim.phases import Predicate, phases_of

SCRIPT = "(gap(front) > 10 m & ~is_stopped).then(Stop)\n(speed(rear) < 1 m_s).then(Cruise)"


def phases(*ticks, script=SCRIPT):
    """A tick is the line that is next after it, and the gap to the car ahead."""
    return phases_of(
        [
            Status(
                i / 10,
                Progress(task=1, script=script, line=line),
                Situation(speed=12.0, cars=(Car(7, 0, gap_m + 5, gap_m, 10.0),)),
            )
            for i, (line, gap_m) in enumerate(ticks)
        ]
    )


def test_ticks_that_differ_only_in_values_share_a_phase():
    (phase,) = phases((0, 8.0), (0, 9.004))
    assert phase.time_s == [0.0, 0.1]
    assert phase.ttc_front_s == [4.0, 4.5]
    assert phase.state.watched == (7,)
    assert phase.predicates == [
        Predicate("gap(front) > 10 m", "m", [8.0, 9.0], [0, 0]),
        Predicate("is_stopped", None, [], [0, 0]),
    ]


def test_the_tick_on_which_a_line_fires_keeps_the_values_that_fired_it():
    _, firing, after = phases((0, 9.0), (1, 11.0), (1, 12.0))
    assert (firing.state.line, firing.state.fired) == (0, True)
    assert firing.predicates[0] == Predicate("gap(front) > 10 m", "m", [11.0], [1])
    assert (after.state.line, after.state.fired, after.state.watched) == (1, False, ())
    assert after.predicates == [Predicate("speed(rear) < 1 m_s", "m_s", [None], [0])]


def test_a_script_that_ends_and_starts_again():
    found = phases(*((line, 20.0) for line in (1, 2, 2, 1, 1, 0)))
    lines = [(phase.state.line, phase.state.fired) for phase in found]
    assert lines == [(0, True), (1, True), (2, False), (0, True), (1, False), (0, False)]
    assert found[2].predicates == []


def test_no_script():
    (phase,) = phases((0, 5.0), script="")
    assert (phase.state.script, phase.state.fired, phase.predicates) == ("", False, [])
