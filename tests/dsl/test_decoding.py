"""The decoding grammar, run by llguidance on a vocabulary of single bytes."""

import random

import llguidance
import pytest

from schedulingdsl import Planner, decoding_grammar, format_script, parse, random_script
from schedulingdsl.checker import MAX_LINES
from schedulingdsl.decoding import DEPTH, OPERANDS

END = 256


class Bytes:
    eos_token_id, bos_token_id = END, None
    tokens = (*(bytes([byte]) for byte in range(END)), b"<end>")
    special_token_ids = (END,)

    def __call__(self, text):
        return list(text)


TOKENIZER = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))


def matcher(**options):
    result = llguidance.LLMatcher(TOKENIZER, decoding_grammar(**options), log_level=0)
    assert not result.is_error(), result.get_error()
    return result


def admits(text, **options):
    grammar = matcher(**options)
    return grammar.consume_tokens(list(text.encode())) and grammar.is_accepting()


def babble(grammar, rng):
    """What a model that knows nothing writes. A dead end would raise."""
    written = []
    while True:
        allowed = [token for token, bias in enumerate(grammar.compute_logit_bias()) if bias]
        token = rng.choice(allowed)
        assert grammar.consume_token(token), grammar.get_error()
        if token == END:
            return bytes(written).decode()
        written.append(token)


@pytest.mark.parametrize(
    "text",
    [
        "true.then(Decelerate)\n"
        "(gap(left_front) > 3 m & gap(left_rear) > 4.5 m & ttc(left_rear) > 4 s)"
        ".for(0.5 s).then(LeftLaneChange)\n"
        "is_lane_change_completed.then(Cruise)",
        "(speed(ego) < 4 m_s | gap(front) > 12 m).then(Cruise)",
        "((ttc(rear) > 4 s | speed(rear) <= speed(ego)) & ~is_stopped).for(0.25 s).then(Stop)",
    ],
)
def test_admits_useful_scripts(text):
    assert admits(text)


@pytest.mark.parametrize(
    "condition",
    [
        "(gap(front) > 3 s)",
        "(gap(front) > 3 m_s)",
        "(gap(ego) > 3 m)",
        "(gap(front) > speed(ego))",
        "true.for(3 m)",
        "is_flying",
        "(gap(front) > 3m)",
        "(gap(front) > 3.0 m)",
        "(3 m < gap(front))",
        "(true)",
        "true & true",
        "\ntrue",
    ],
)
def test_rejects_what_is_invalid_or_not_canonical(condition):
    assert not admits(f"{condition}.then(Stop)")


@pytest.mark.parametrize(
    ("script_of", "limit"),
    [
        (lambda size: "\n".join(["true.then(Stop)"] * size), 6),
        (lambda size: "true" + ".for(1 s)" * size + ".then(Stop)", DEPTH),
        (lambda size: f"({' | '.join(['true'] * size)}).then(Stop)", OPERANDS),
    ],
)
def test_bounds_hold_from_both_sides(script_of, limit):
    assert admits(script_of(limit))
    assert not admits(script_of(limit + 1))


def test_whatever_it_admits_parses_and_is_canonical():
    grammar, rng = matcher(), random.Random(0)
    for _ in range(200):
        grammar.reset()
        text = babble(grammar, rng)
        assert format_script(parse(text)) == text


def test_admits_canonical_lines_from_the_whole_language():
    rng = random.Random(0)
    lines = [line for _ in range(100) for line in format_script(random_script(rng)).split("\n")]
    for line in lines:
        assert admits(line) == (depth(parse(line).lines[0].condition) <= DEPTH), line


def depth(condition):
    fields = vars(condition)
    single = [fields[name] for name in ("operand", "goal") if name in fields]
    return max((1 + depth(inner) for inner in fields.get("operands", single)), default=0)


@pytest.mark.parametrize("max_lines", [1, 2])
def test_keeps_to_the_given_planners_and_lines(max_lines):
    planners = {Planner.STOP, Planner.CRUISE}
    grammar, rng = matcher(planners=iter(planners), max_lines=max_lines), random.Random(0)
    scripts = [parse(babble(grammar.deep_copy(), rng)) for _ in range(20)]
    assert {line.planner for script in scripts for line in script.lines} == planners
    assert max(len(script.lines) for script in scripts) == max_lines


def test_forces_the_text_that_leaves_no_choice():
    grammar = matcher(planners=[Planner.CRUISE])
    grammar.consume_tokens(list(b"true.t"))
    assert grammar.compute_ff_bytes() == b"hen(Cruise)"


@pytest.mark.parametrize(
    "options", [{"planners": []}, {"max_lines": 0}, {"max_lines": MAX_LINES + 1}]
)
def test_refuses_a_grammar_that_admits_nothing_or_too_much(options):
    with pytest.raises(ValueError, match="a grammar needs"):
        decoding_grammar(**options)
