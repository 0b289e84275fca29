"""Scripts that run without a plan, reckless ones among them."""

import random
from dataclasses import replace

import pytest

from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.synthetic.generator import generate
from drive_stack.evaluation.stress import UNCONDITIONAL, stress
from drive_stack.inner.settings import Cruise
from drive_stack.sim.simulator import Traffic
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction
from schedulingdsl import format_script, random_script
from tests.driving.harness import Manoeuvre, Run, car, scene


def script(*lines):
    return {"script": "\n".join(lines)}


def ends_at(speed):
    return lambda run: run.speed[-1] == pytest.approx(speed, abs=0.05)


SCRIPTS = [
    Manoeuvre("Accelerate adds 2 m/s", scene(script("true.then(Accelerate)")), ends_at(22)),
    Manoeuvre(
        "Decelerate twice takes 4 m/s", scene(script(*["true.then(Decelerate)"] * 2)), ends_at(16)
    ),
    Manoeuvre(
        "no script lifts the limit", scene(script(*["true.then(Accelerate)"] * 9)), ends_at(30)
    ),
    Manoeuvre("Stop", scene(script("true.then(Stop)"), speed=12), ends_at(0)),
    Manoeuvre(
        "PullOver crosses the road by itself",
        scene(script("true.then(PullOver)"), lane=3, road={"lanes": 3}, speed=12, duration=20),
        lambda run: run.speed[-1] == 0 and run.moved_left < -7.4,
    ),
    Manoeuvre(
        "a denied request stays pending",
        scene(script("true.then(LeftLaneChange)"), actors=[car(-3, 22, lane=2)]),
        lambda run: run.moved_left > 3 and abs(run.y[30] - run.y[0]) < 0.05,
        says="alongside in the left lane",
    ),
    Manoeuvre(
        "drop behind the car alongside, then merge",
        scene(
            script(
                "true.then(Decelerate)",
                "(is_lane_exist(left) & gap(left_front) > 10 m & ttc(left_rear) > 4 s)"
                ".for(0.5 s).then(LeftLaneChange)",
                "is_lane_change_completed.then(Cruise)",
            ),
            actors=[car(0, 20, lane=2)],
        ),
        lambda run: run.moved_left > 3,
    ),
    Manoeuvre("a missing lane", scene(script("true.then(RightLaneChange)")), outcomes=["refused"]),
    Manoeuvre(
        "a line that fails",
        scene(script("(gap(front) > 30 m).until(is_stopped).then(Stop)"), actors=[car(40, 17)]),
        outcomes=["gave_up"],
        says="line 1",
    ),
]


@pytest.mark.parametrize("manoeuvre", SCRIPTS, ids=lambda row: row.title)
def test_script(manoeuvre):
    manoeuvre.check()


@pytest.mark.parametrize("seed", range(16))
def test_reckless_script_in_a_generated_scene(seed):
    text = (
        UNCONDITIONAL[seed // 2 % 2]
        if seed % 2
        else format_script(random_script(random.Random(seed)))
    )
    scenario = replace(generate(seed), duration_s=12.0, instructions=(Instruction(script=text),))
    scores = Run(scenario, list(Traffic)[seed // 4 % 2], Cruise.LIMIT).assessment.scores
    assert (scores.collision_free, scores.drivable) == (1, 1)


def test_reckless_scripts_in_real_recordings(real_data):
    findings = list(stress([str(real_data)], episodes=66, seed=0, scripted=True))
    assert len(findings) == 66
    assert [each for each in findings if each.incident and not each.excuse] == []


def test_real_logs_are_driven_to_their_end_as_well_as_by_pdm_closed(real_data):
    logs = sorted(real_data.glob("nuplan_format/nuplan-v1.1/splits/mini/*.db"))
    runs = [Run(load_scenario(log), cruise=Cruise.LIMIT) for log in logs]
    assert [len(run.speed) for run in runs] == [149] * 4
    assert sum(run.assessment.scores.closed_loop for run in runs) / 4 >= 0.978


@pytest.mark.parametrize("traffic", Traffic)
def test_lane_change_in_recorded_traffic(real_data, traffic):
    scenario = load_scenario(real_data / "nuplan_format/nuplan-v1.1/splits/mini/ngsim_us101_22.db")
    asked = replace(scenario, instructions=(Instruction(plan=parse_plan("left")),))
    assert Run(asked, traffic, Cruise.LIMIT, latency=0.5).verdict.realized
