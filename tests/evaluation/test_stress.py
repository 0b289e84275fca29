import shlex

from drive_stack.cli.main import build_parser
from drive_stack.evaluation.stress import Trial
from drive_stack.sim.simulator import Traffic


def test_a_trial_is_printed_as_the_arguments_that_drive_it_again():
    trial = Trial("my logs/a.db", "0123456789abcdef", "car 7", 2.5, Traffic.REPLAY, "")

    given = build_parser().parse_args(["run", *shlex.split(str(trial))])

    assert Trial(given.scenario, given.token, given.ego, given.start, given.traffic, "") == trial
