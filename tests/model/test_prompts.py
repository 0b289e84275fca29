import pytest

from drive_stack.inner.situation import Car, Situation
from drive_stack.model.prompts import plan_prompt, script_prompt
from drive_stack.outer.scheduler import Brief
from drive_stack.world.plan import Do, Step
from drive_stack.world.side import Side
from schedulingdsl import Flag

TRAFFIC = Situation(
    speed=12.2,
    speed_limit=25,
    cars=(
        Car(1, lane=1, ahead_m=-2, gap_m=0, speed=12),
        Car(2, lane=1, ahead_m=13, gap_m=8.4, speed=15),
        Car(3, lane=0, ahead_m=35, gap_m=30, speed=10),
        Car(4, lane=1, ahead_m=45, gap_m=40, speed=11),
        Car(5, lane=0, ahead_m=65, gap_m=60, speed=10),
        Car(6, lane=0, ahead_m=-125, gap_m=120, speed=10),
    ),
    flags=frozenset({Flag.LEFT_LANE}),
)


@pytest.mark.parametrize(
    ("step", "side", "lines"),
    [
        (Step(Do.LEFT), Side.LEFT, "left going left 12/25\nown>30-2\nleft>40-1>8+3<0+0"),
        (Step(Do.OVERTAKE), None, "overtake 12/25\nown>30-2\nleft>40-1>8+3<0+0\nright none"),
        (Step(Do.SPEED, to=13.89), None, "speed 14 12/25\nown>30-2"),
        (Step(Do.GAP, by=-5), None, "gap -5 12/25\nown>30-2"),
    ],
)
def test_a_script_prompt_shows_the_lanes_that_matter(step, side, lines):
    assert script_prompt(Brief(step, side, TRAFFIC)) == f"Step: {lines}\nScript:\n"


@pytest.mark.parametrize(
    "typed", ["Let's GO", " let\u2019s\u00a0go\r\n", "\ufefflet's\n\x00 \uff47o", "let's go\udc80"]
)
def test_how_words_are_typed_does_not_change_the_prompt(typed):
    assert plan_prompt(typed) == plan_prompt("let's go")
