import pickle

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from schedulingdsl import (
    Flag,
    Line,
    Planner,
    Quantity,
    Role,
    Script,
    ScriptError,
    format_script,
    parse,
    random_script,
)
from schedulingdsl.checker import MAX_DEPTH, MAX_LINES
from schedulingdsl.errors import split_lines
from schedulingdsl.parser import MAX_CHARACTERS
from schedulingdsl.tree import Always, And, Comparison, For, Query
from schedulingdsl.vocabulary import Relation

CLEAN = """\
true.then(Decelerate)
(is_lane_exist(left) & gap(left_front) >= 12 m).for(0.5 s).then(LeftLaneChange)
(~is_stopped | speed(ego) <= 4 m_s).then(Cruise)"""

AS_TYPED = {
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n") + "\r\n",
    "CR": CLEAN.replace("\n", "\r"),
    "upper case": CLEAN.upper(),
    "lower case": CLEAN.lower(),
    "snake case": CLEAN.replace("LeftLaneChange", "left_lane_change"),
    "tabs": CLEAN.replace(" ", "\t"),
    "no spaces": CLEAN.replace(" ", ""),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "indented, with blank lines": "\n\n  " + CLEAN.replace("\n", " \n\n\t") + "\n \n",
    "comments": "# Merge.\n" + CLEAN.replace("\n", "  # (~ ?\n# More.\n") + "#",
    "code fence": f"```schedulingdsl\n{CLEAN}\n```\n",
    "code fence and CRLF": f"\ufeff```text\n{CLEAN}\n```\n".replace("\n", "\r\n"),
    "backticks": f"```{CLEAN}```",
    "multiplied unit": CLEAN.replace("12 m", "12*m").replace("0.5 s", "0.5 * s"),
    "slash": CLEAN.replace("m_s", "m/s"),
    "unit in words": CLEAN.replace("12 m", "12 metres").replace("0.5 s", "0.5 sec"),
    "other digits": CLEAN.replace("0.5", ".50").replace("12", "012.0"),
    "signs": CLEAN.replace(">=", "≥").replace("<=", "≤"),
    "number first": CLEAN.replace("gap(left_front) >= 12 m", "12 m <= gap(left_front)"),
    "operators of C": CLEAN.replace("&", "&&").replace("|", "||").replace("~", "!"),
    "operators in words": CLEAN.replace("&", "and").replace("|", "OR").replace("~", "not "),
    "empty call": CLEAN.replace("is_stopped", "is_stopped()"),
    "spare brackets": CLEAN.replace("true", "((true))"),
    "wrapped after": CLEAN.replace("& ", "&  # Room ahead.\n  "),
    "wrapped before": CLEAN.replace(" |", "\n  |").replace(").", "\n)\n  ."),
}

PRECEDENCE = [
    ("true | is_stopped & true", "(true | (is_stopped & true))"),
    ("~true & is_stopped", "(~true & is_stopped)"),
    ("~is_stopped.for(1 s)", "(~(is_stopped.for(1 s)))"),
    ("~gap(front) > 3 m", "(~(gap(front) > 3 m))"),
    ("true & gap(front) > 3 m.for(1 s)", "(true & (gap(front) > 3 m).for(1 s))"),
    ("true.until((true | is_stopped)).for(2 s)", "true.until(true | is_stopped).for(2 s)"),
    ("ttc(front) < thw(rear)", "(ttc(front) < thw(rear))"),
    ("0.0000001 m > gap(front)", "(gap(front) < 0.0000001 m)"),
    ("gap(front) < 100.0 m", "(gap(front) < 100 m)"),
]

# The mark stands before the character that the error must point at.
MISTAKES = [
    ("▸# Nothing.\n", "the script is empty"),
    ("(gap(front) > 3 ▸s).then(Stop)", "gap takes a value in m, not in 's'"),
    ("(speed(ego) > 30 ▸km/h).then(Stop)", "speed takes a value in m_s, not in 'km/h'"),
    ("true.for(3 ▸m).then(Stop)", ".for takes a value in s"),
    ("(ttc(front) > ▸3).then(Stop)", "has no unit; ttc takes a value in s"),
    ("(gap(front) > ▸speed(ego)).then(Stop)", "gap is in m but speed is in m_s"),
    ("(▸3 m > 2 m).then(Stop)", "compares two numbers"),
    ("true.for(▸-1 s).then(Stop)", "out of range"),
    (f"true.for(▸{'9' * 400} s).then(Stop)", "out of range"),
    ("(gap(front) > 0▸,5 m).then(Stop)", "write decimals with a point"),
    ("(gap(front) ▸== 3 m).then(Stop)", "compare with >, >=, < or <="),
    ("true.then(▸Cruize)", "unknown planner 'Cruize'; did you mean Cruise?"),
    ("true.then(▸EmergencyBrake)", "use Cruise, Accelerate"),
    ("(▸gaps(front) > 3 m).then(Stop)", "did you mean gap?"),
    ("(gap(▸left_raer) > 3 m).then(Stop)", "did you mean left_rear?"),
    ("▸is_stoped.then(Stop)", "did you mean is_stopped?"),
    ("▸is_lane_exist(rihgt).then(Stop)", "did you mean is_lane_exist(right)?"),
    ("true▸.than(Stop)", "did you mean .then?"),
    ("true▸.forr(1 s).then(Stop)", "did you mean .for?"),
    ("(gap(▸ego) > 3 m).then(Stop)", "ego has no gap"),
    ("(▸speed > 3 m_s).then(Stop)", "speed needs a role"),
    ("▸gap(front).then(Stop)", "compare it, as in gap(front) > 3 m"),
    ("true▸  # Forgotten.\ntrue.then(Stop)", "the closing .then(Planner)"),
    ("true.then(Stop▸\n", "the line ends early; expected ')'"),
    ("(true▸.then(Stop)", "expected ')', not '.then'"),
    ("true & ▸.then(Stop)", "expected a condition"),
    ("true.then(Stop)▸.then(Cruise)", "expected the end of the line"),
    ("true.then(Stop)▸\x1b[2J", r"unexpected '\x1b'"),
    ("```\n# Go.\n\ntrue.then(Stop)\n(true &\n\t▸flase).then(Stop)\n```", "unknown predicate"),
]


def test_builds_the_tree():
    room = Comparison(Query(Quantity.GAP, Role.LEFT_FRONT), Relation.AT_LEAST, 12.0)
    assert parse(CLEAN).lines[:2] == (
        Line(Always(), Planner.DECELERATE),
        Line(For(And((Flag.LEFT_LANE, room)), 0.5), Planner.LEFT_LANE_CHANGE),
    )


@pytest.mark.parametrize("text", AS_TYPED.values(), ids=AS_TYPED)
def test_reads_a_script_as_people_type_it(text):
    assert text != CLEAN
    assert format_script(parse(text)) == CLEAN


@pytest.mark.parametrize(("written", "canonical"), PRECEDENCE)
def test_the_canonical_form_shows_the_precedence(written, canonical):
    assert format_script(parse(f"{written}.then(Stop)")) == f"{canonical}.then(Stop)"


@pytest.mark.parametrize(("start", "line_break"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(("marked", "cause"), MISTAKES)
def test_points_at_the_mistake(marked, cause, start, line_break):
    before = marked[: marked.index("▸")].split("\n")
    with pytest.raises(ScriptError) as raised:
        parse(start + marked.replace("▸", "").replace("\n", line_break))
    assert cause in raised.value.cause
    assert (raised.value.line, raised.value.column) == (len(before), len(before[-1]) + 1)


def test_an_error_survives_pickling():
    text = "true.then(Stop)\r\n\ttrue.then(Halt)"
    with pytest.raises(ScriptError) as raised:
        parse(text)
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error).startswith("line 2, column 12: unknown planner 'Halt'")


@pytest.mark.parametrize(
    ("script_of", "limit"),
    [
        (lambda size: "true.then(Stop)\n" * size, MAX_LINES),
        (lambda size: "~" * size + "true.then(Stop)", MAX_DEPTH),
        (lambda size: "true" + ".for(1 s)" * size + ".then(Stop)", MAX_DEPTH),
        (lambda size: "true.then(Stop)".ljust(size), MAX_CHARACTERS),
    ],
)
def test_limits_hold_from_both_sides(script_of, limit):
    parse(script_of(limit))
    for size in (limit + 1, limit + 200):
        with pytest.raises(ScriptError, match=f"at most {limit} "):
            parse(script_of(size))


@settings(derandomize=True, deadline=None)
@given(st.randoms())
def test_formatting_round_trips(rng):
    script = random_script(rng)
    assert parse(format_script(script)) == script


@st.composite
def damaged_scripts(draw):
    text = draw(st.sampled_from(list(AS_TYPED.values())))
    pieces = st.text(max_size=2) | st.text("()&|~.<>=*/#`-_ \n\r05ms") | st.just(".until(")
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(pieces) + text[start + draw(st.integers(0, 12)) :]
    return text


def read(text):
    try:
        return parse(text)
    except ScriptError as error:
        return error


@settings(derandomize=True, deadline=None, max_examples=1000)
@given(damaged_scripts() | st.text())
@example("(" * 1900 + "true" + ")" * 1900 + ".then(Stop)")
@example("true.then(" + "x" * 3000 + ")")
@example("\ud800\x00")
def test_any_text_gives_a_script_or_one_short_line(text):
    result = read(text)
    if isinstance(result, Script):
        assert parse(format_script(result)) == result
    else:
        assert str(result).isprintable()
        assert len(str(result)) < 300
        assert 1 <= result.column <= len(split_lines(text)[result.line - 1]) + 1
