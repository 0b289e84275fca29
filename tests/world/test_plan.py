import json

import pytest

from drive_stack.errors import InputError
from drive_stack.world.plan import format_plan, parse_plan


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (
            "wait(3 s), left, faster",
            [{"do": "wait", "seconds": 3}, {"do": "left"}, {"do": "faster"}],
        ),
        (" Pull Over, ", [{"do": "pull_over"}]),
        ("speed(72km/h)", [{"do": "speed", "to": 20}]),
        ("slower(by=10 mph)", [{"do": "slower", "by": 4.4704}]),
        (
            "gap(30 m), gap(-5 m), gap(by 5 m)",
            [{"do": "gap", key: m} for key, m in [("to", 30), ("by", -5), ("by", 5)]],
        ),
        ("wait(0.5 km)", [{"do": "wait", "meters": 500}]),
        ("overtake(side=right)", [{"do": "overtake", "side": "right"}]),
        ("wait(2 Minutes)", [{"do": "wait", "seconds": 120}]),
        ("speed( 72 * km / hr )", [{"do": "speed", "to": 20}]),
        ("wait(2000 km)", [{"do": "wait", "meters": 2e6}]),
        (
            "left; stop,\tthen resume\r\nleft",
            [{"do": do} for do in ("left", "stop", "resume", "left")],
        ),
        ("none", []),
    ],
)
def test_typed_and_json_forms_agree(text, steps):
    plan = parse_plan(text)
    assert [step.to_json() for step in plan] == steps
    assert parse_plan(json.dumps(steps)) == parse_plan(format_plan(plan)) == plan


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("overtkae", "did you mean 'overtake'"),
        ("speed(50)", "km/h"),
        ("speed", "needs an amount"),
        ("wait(3 mph)", "units"),
        ("left(2)", "takes nothing"),
        ("faster(-3 m/s)", "takes 0 to 100,000,000, not -3"),
        ("overtake(up)", "left or right"),
        ('[{"do": "left", "by": 2}]', "cannot take"),
        ('[{"do": "speed", "to": 1e999}]', "not inf"),
        ('["left"]', "list of steps"),
        ("[{", "not valid JSON"),
        ("left, " * 17, "at most 16"),
        ("left".ljust(2001), "at most 2,000 characters"),
        ("wait(1,500 m)", "has a comma"),
        ('[{"do": "wait", "seconds": true}]', "list of steps"),
        (f'[{{"do": "wait", "seconds": {10**400}}}]', "not inf"),
        ("[" * 2000, "not valid JSON"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_plan_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_plan(text)
