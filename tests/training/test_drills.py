from itertools import count

import pytest

from drive_stack.outer.template import TemplateScheduler
from drive_stack.training.drills import VALID, Attempt, drills_in, roll_out
from drive_stack.training.scheduling import diversity
from drive_stack.world.plan import Do


@pytest.fixture(scope="module")
def drill():
    drills = (drill for seed in count() for drill in drills_in(seed))
    return next(drill for drill in drills if drill.brief.step.do is Do.LEFT)


@pytest.mark.parametrize("script", ["go left", "true.then(RightLaneChange)", "true.then(Stop)"])
def test_a_script_that_is_invalid_or_does_what_nobody_asked_earns_nothing(drill, script):
    assert roll_out(Attempt(drill, script)).reward == 0


def test_a_script_that_wastes_time_earns_less(drill):
    prompt = roll_out(Attempt(drill, TemplateScheduler().schedule(drill.brief)))
    late = roll_out(Attempt(drill, "true.for(9 s).then(LeftLaneChange)"))
    assert VALID <= late.reward < prompt.reward < 1


def test_mirror_images_are_no_diversity():
    left, right = "true.then(LeftLaneChange)", "true.then(RightLaneChange)"
    assert diversity([left, right]) == 1
    assert diversity([left, "true.then(Stop)"]) == pytest.approx(2)
