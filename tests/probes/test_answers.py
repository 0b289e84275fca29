import numpy as np
import pytest

from drive_stack.probes.answer import Unparsable, format_answer, parse_answer
from drive_stack.probes.attention import attention_shares
from drive_stack.probes.decision import decision_of, stated_direction
from drive_stack.probes.moment import PLAN_S
from drive_stack.probes.tuning.rewards import rewards_of

PLAN = np.column_stack([10 * PLAN_S, -PLAN_S, np.full(15, 10), np.full(15, -1)])
TEXT = format_answer(PLAN, "Clear. Decision: keep speed, right.")


def lines(pattern):
    rows = (pattern.format(t, *row) for t, row in zip(PLAN_S, PLAN, strict=True))
    return "<answer>The next 3.0 seconds:\n" + "\n".join(rows) + "</answer>"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace("\n", "\r\n").replace("-", "\N{MINUS SIGN}"),
        f"You want <answer></answer>, or <answer>. {TEXT} Drive safely!",
        TEXT.replace("<answer>", "<answer>\nt x y vx vy\n0.0 0 0 10 -1"),
        lines("- at future {} s: location ({:.2f}, {:.2f}), velocity ({}, {}), magnitude 10.05."),
        lines("t={}s,{:.1f},{:.1f},{:e},{:+}"),
        lines("{:g} {:.2f} {:.2f}"),
    ],
)
def test_a_plan_is_read_however_it_is_dressed(text):
    assert parse_answer(text).plan == pytest.approx(PLAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no <answer>"),
        (TEXT.removesuffix("</answer>"), "no <answer>"),
        (TEXT.replace("1.4 ", "1.5 "), "a time is missing"),
        (TEXT.replace("30.00", "3e999"), "out of range"),
        (TEXT.replace("30.00", "nan"), "incomplete"),
    ],
)
def test_part_of_a_plan_is_no_plan(text, cause):
    with pytest.raises(Unparsable, match=cause):
        parse_answer(text)


@pytest.mark.parametrize(
    ("reasoning", "direction"),
    [
        ("A van is on the left. Decision: slow down, straight.", "straight"),
        ("**Macro driving decision:** yield the right of way, then ease LEFTWARD.", "left"),
        ("Decision: left. No, wait. Decision: right.", "right"),
        ("Decision: left or right.", None),
        ("The road bends left.", None),
    ],
)
def test_only_a_decision_states_a_direction(reasoning, direction):
    assert stated_direction(reasoning) == direction


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (0, (0, 0, 0, 0), "wait, straight"),
        (5, (7, 0.9, 0, 0), "stop, straight"),
        (5, (15, 1.1, 6, 0), "keep speed, left"),
        (5, (20, -3, 7, 0), "speed up, right"),
        (5, (12, 0, 3, 0), "slow down, straight"),
    ],
)
def test_decisions(first, last, words):
    assert str(decision_of(np.array([(0, 0, first, 0), last]))) == words


def test_rewards_fall_with_each_error_apart():
    assert rewards_of(TEXT, PLAN) == pytest.approx((1, 1, 1))
    assert rewards_of(TEXT, PLAN + np.array([3, 4, 0, 0])) == pytest.approx((1 / 6, 1, 1))
    assert rewards_of(TEXT, PLAN + np.array([0, 0, 0, 1])) == pytest.approx((1, 1 / 2, 1))
    assert rewards_of("<think>Hm.</think><answer>Go.</answer>", PLAN) == (0, 0, 1)
    assert rewards_of(format_answer(PLAN), PLAN).format == 0
    assert rewards_of(format_answer(PLAN), PLAN, reasoning=False).format == 1


def test_attention_shares_match_a_case_worked_by_hand():
    labels = ["image", "ego", "ego", "reasoning", "plan", "plan"]
    first = np.eye(6)
    first[3:] = [
        [0.2, 0.1, 0.5, 0.2, 0.0, 0.0],
        [0.1, 0.2, 0.1, 0.1, 0.5, 0.0],
        [0.0, 0.1, 0.2, 0.2, 0.3, 0.2],
    ]
    even = np.tri(6) / np.arange(1, 7)[:, None]

    shares = attention_shares(np.array([first, even]), labels)

    # The plan gives 0.1, 0.6 and 0.3 to what came before it, and the other 1.0 to itself.
    assert shares == {
        "reasoning": {"image": pytest.approx([1 / 4, 1 / 3]), "ego": pytest.approx([3 / 4, 2 / 3])},
        "plan": {
            "image": pytest.approx([0.1, 1 / 4]),
            "ego": pytest.approx([0.6, 2 / 4]),
            "reasoning": pytest.approx([0.3, 1 / 4]),
        },
    }
