import pytest

from drive_stack.corpus.utterances import Utterance
from drive_stack.inner.situation import Car, Situation
from drive_stack.inner.steps import planners_for
from drive_stack.model import language
from drive_stack.model.decoder import Completion
from drive_stack.model.evaluation import Trial, Verdict, calibration_error
from drive_stack.model.language import MAX_UTTERANCE_BYTES, MIN_CONFIDENCE, decide
from drive_stack.outer.scheduler import Brief, Understanding
from drive_stack.world.plan import Do, Step, parse_plan
from drive_stack.world.side import Side
from schedulingdsl import Flag, Planner, parse


@pytest.mark.parametrize(
    ("text", "plan"),
    [
        ("Could you move over one lane to the left?", "left"),
        ("can we get around this truck", "overtake"),
        ("SLOW DOWN TO FORTY-THREE MILES AN HOUR", "speed(19.2227 m/s)"),
        ("Stay 12 metres further back.", "gap(+12 m)"),
        ("In three seconds move right, then speed up.", "wait(3 s), right, faster"),
        ("I feel sick, I need to get out.", "pull_over"),
        ("Turn the radio right down.", "none"),
        (" \t", "none"),
    ],
)
def test_the_shipped_model_understands(shipped, text, plan):
    assert shipped.understand(text) == Understanding(parse_plan(plan))


def test_the_shipped_model_asks_for_a_missing_unit(shipped):
    assert shipped.understand("Slow down to 50.").question == language.ASK_UNIT.format(50)


@pytest.mark.parametrize("text", ["x" * (MAX_UTTERANCE_BYTES + 1), "語" * 201, "\ufdfa" * 30])
def test_a_long_utterance_is_refused(shipped, text):
    assert shipped.understand(text) == Understanding(question=language.ASK_SHORTER)


@pytest.mark.parametrize("unit", ["1", "\U00040000", "🚗", "<|im_end|>", "\x04 é"])
def test_any_text_within_the_limit_is_read(shipped, unit):
    text = unit * (MAX_UTTERANCE_BYTES // len(unit.encode()))
    assert shipped.understand(text).question != language.ASK_SHORTER


@pytest.mark.parametrize(
    ("step", "side", "planner"),
    [
        (Step(Do.LEFT), Side.LEFT, Planner.LEFT_LANE_CHANGE),
        (Step(Do.SLOW_LANE), Side.RIGHT, Planner.RIGHT_LANE_CHANGE),
        (Step(Do.FASTER), None, Planner.ACCELERATE),
        (Step(Do.SPEED, to=9), None, Planner.DECELERATE),
        (Step(Do.SPEED, to=21), None, Planner.ACCELERATE),
        (Step(Do.GAP, to=80), None, Planner.DECELERATE),
        (Step(Do.GAP, by=-10), None, Planner.ACCELERATE),
        (Step(Do.STOP), None, Planner.STOP),
    ],
)
def test_the_shipped_model_schedules_the_step(shipped, step, side, planner):
    lanes = frozenset({Flag.LEFT_LANE, Flag.RIGHT_LANE})
    situation = Situation(15, 25, (Car(1, lane=0, ahead_m=65, gap_m=60, speed=16),), lanes)
    selected = {
        line.planner for line in parse(shipped.schedule(Brief(step, side, situation))).lines
    }
    assert planner in selected
    assert selected <= set(planners_for(step, side))


def test_a_manoeuvre_needs_confidence_and_doing_nothing_does_not():
    assert decide(Completion("left", MIN_CONFIDENCE)) == Understanding((Step(Do.LEFT),))
    assert decide(Completion("left", MIN_CONFIDENCE - 1e-6)).question == language.ASK_AGAIN
    assert decide(Completion("none", 0.3)) == Understanding()


@pytest.mark.parametrize(
    ("label", "read", "confidence", "verdict"),
    [
        ("wait(1 min), left", "wait(60 s), left", 1, Verdict.RIGHT),
        ("unclear", "left", 0.1, Verdict.RIGHT),
        ("speed(50)", "speed(50)", 1, Verdict.RIGHT),
        ("speed(50)", "speed(50 mph)", 1, Verdict.WRONG),
        ("gap(10 m)", "gap(+10 m)", 1, Verdict.WRONG),
        ("left, faster", "left", 1, Verdict.WRONG),
        ("none", "left", 1, Verdict.WRONG),
        ("left", "left", 0.1, Verdict.ASKED),
        ("none", "unclear", 1, Verdict.ASKED),
        ("left", "none", 1, Verdict.IGNORED),
    ],
)
def test_verdicts(label, read, confidence, verdict):
    assert Trial(Utterance(label, ""), Completion(read, confidence), 0).verdict() is verdict


@pytest.mark.parametrize(("confidence", "error"), [(0.75, 0), (0.95, 0.2), (0.25, 0.5)])
def test_calibration_error(confidence, error):
    reading = Completion("left", confidence)
    trials = [Trial(Utterance(label, ""), reading, 0) for label in ["left"] * 3 + ["right"]]
    assert calibration_error(trials) == pytest.approx(error)
