"""Every step that a passenger can ask for, checked by the judge."""

import pytest

from drive_stack.inner.settings import Cruise
from drive_stack.world.plan import Do, parse_plan
from tests.driving.harness import Manoeuvre, car, scene, town

BEND = {"pieces": [{"length": 90}, {"radius": 250, "angle": 100}]}
BRITAIN = {"drive_on": "left"}
SHOULDER = {"kerbside": "shoulder"}
PARKED = [car(ahead, lane=1, offset=-2.0) for ahead in (25, 32, 39)]


def then(at, plan):
    return {"at": at, "plan": plan}


def lanes_left(count):
    return lambda run: run.moved_left == pytest.approx(3.6 * count, abs=0.3)


def ends_at(speed):
    return lambda run: run.speed[-1] == pytest.approx(speed, abs=0.3)


def gap_of(metres):
    return lambda run: run.clearance[-1] == pytest.approx(metres, abs=2)


STEPS = [
    Manoeuvre("left", scene("left"), lanes_left(1)),
    Manoeuvre("right", scene("right", lane=2), lanes_left(-1)),
    Manoeuvre("left twice", scene("left, left", road={"lanes": 3}), lanes_left(2)),
    Manoeuvre("left on a bend", scene("left", road=BEND)),
    Manoeuvre("right on a bend", scene("right", lane=2, road=BEND)),
    Manoeuvre(
        "left across lane joints",
        scene("left", road={"pieces": [{"length": 15}] * 40}),
        lanes_left(1),
    ),
    Manoeuvre(
        "left at a crawl",
        scene(
            "left", speed=1.5, actors=[car(12, 1.5), car(14, 1.5, lane=2), car(-12, 1.5, lane=2)]
        ),
        lanes_left(1),
    ),
    Manoeuvre(
        "left, without aiming at a car two lanes over",
        scene("left", speed=10, road={"lanes": 3}, actors=[car(0, 10, lane=3, offset=-0.5)]),
        lambda run: run.assessment.scores.ttc == 1,
    ),
    Manoeuvre("left from behind a stopped car", scene("left", speed=0, actors=[car(12)])),
    Manoeuvre("left past a car alongside", scene("left", actors=[car(0, 20, lane=2)])),
    Manoeuvre(
        "left into a gap in dense traffic",
        scene(
            "left",
            speed=12,
            actors=[car(20, 12), *(car(ahead, 12, lane=2) for ahead in (22, 8, -8, -42, -55))],
        ),
        lambda run: run.switches[0] == "Cruise -> Decelerate",
    ),
    Manoeuvre(
        "left after a fast car has passed",
        scene("left", actors=[car(-35, 29, lane=2)]),
        says="closing fast in the left lane",
    ),
    Manoeuvre("fast lane", scene("fast_lane"), lanes_left(1)),
    Manoeuvre("fast lane in Britain", scene("fast_lane", road=BRITAIN), lanes_left(-1)),
    Manoeuvre("slow lane", scene("slow_lane", lane=2), lanes_left(-1)),
    Manoeuvre(
        "any lane takes the free one",
        scene("change_lane", lane=2, road={"lanes": 3}, actors=[car(0, 20, lane=3)]),
        lanes_left(-1),
    ),
    Manoeuvre("overtake", scene("overtake", actors=[car(35, 17, kind="truck")]), lanes_left(1)),
    Manoeuvre(
        "overtake on the side named",
        scene("overtake(right)", lane=2, road={"lanes": 3}, actors=[car(30, 18)]),
        lanes_left(-1),
    ),
    Manoeuvre("pull over", scene("pull_over", speed=13), ends_at(0)),
    Manoeuvre("pull over from the second lane", scene("pull_over", lane=2, speed=13)),
    Manoeuvre("pull over in Britain", scene("pull_over", speed=10, road=BRITAIN)),
    Manoeuvre(
        "pull over on the shoulder",
        scene("pull_over", road=SHOULDER),
        lambda run: run.moved_left < -3,
    ),
    Manoeuvre(
        "pull over past parked cars", scene("pull_over", speed=9, actors=PARKED, duration=20)
    ),
    Manoeuvre(
        "pull over past a crosswalk",
        scene("pull_over", speed=10, road={"crosswalks": [130]}),
        lambda run: run.x[-1] > 133,
    ),
    Manoeuvre(
        "pull over and rejoin",
        scene("pull_over, wait(2 s), resume", speed=10, road=SHOULDER, duration=25),
        lanes_left(0),
    ),
    Manoeuvre("stop, and stay", scene("stop", speed=12), ends_at(0)),
    Manoeuvre(
        "stop, wait and resume", scene("stop, wait(3 s), resume", speed=8, duration=22), ends_at(8)
    ),
    Manoeuvre("faster", scene("faster"), lambda run: 22 <= run.speed[-1] < 24),
    Manoeuvre("faster by", scene("faster(5 m/s)"), ends_at(25)),
    Manoeuvre("faster than allowed", scene("faster(20 m/s)"), ends_at(30), says="speed limit"),
    Manoeuvre("slower", scene("slower"), lambda run: 16 < run.speed[-1] <= 18),
    Manoeuvre("slower by", scene("slower(18 km/h)"), ends_at(15)),
    Manoeuvre(
        "slower, while still speeding up to the limit",
        scene(then(1, "slower(4 m/s)")),
        options={"cruise": Cruise.LIMIT, "latency": 2.0},
    ),
    Manoeuvre("a speed", scene("speed(12 m/s)"), ends_at(12)),
    Manoeuvre("a speed past the limit", scene("speed(200 km/h)"), ends_at(30), says="speed limit"),
    Manoeuvre(
        "a speed outlasts a lane change", scene("speed(15 m/s), left", duration=20), ends_at(15)
    ),
    Manoeuvre("a gap", scene("gap(60 m)", actors=[car(35, 20)], duration=25), gap_of(60)),
    Manoeuvre("a shorter gap", scene("gap(-15 m)", actors=[car(50, 20)], duration=25), gap_of(30)),
    Manoeuvre(
        "a gap below the safe one",
        scene("gap(3 m)", actors=[car(35, 20)], duration=20),
        gap_of(14),
        says="smallest safe gap",
    ),
    Manoeuvre("wider gap", scene("wider_gap", actors=[car(30, 20)])),
    Manoeuvre("closer gap", scene("closer_gap", actors=[car(45, 20)])),
    Manoeuvre("turn left", town("turn_left"), lambda run: run.turned == pytest.approx(90, abs=5)),
    Manoeuvre(
        "turn right", town("turn_right"), lambda run: run.turned == pytest.approx(-90, abs=5)
    ),
    Manoeuvre("turn left from the wrong lane", town("turn_left", road={"lanes": 2})),
    Manoeuvre(
        "straight on, against the route",
        town("straight", ego={"route": ["right"]}),
        lambda run: abs(run.turned) < 5,
    ),
    Manoeuvre(
        "wait a time", scene("wait(5 s), left"), lambda run: abs(run.y[50] - run.y[0]) < 0.05
    ),
    Manoeuvre("wait a distance", scene("wait(100 m), slower"), lambda run: run.speed[50] > 19.9),
    Manoeuvre("after the junction", town("after_junction, pull_over"), lambda run: run.x[-1] > 190),
    Manoeuvre(
        "after the bend",
        scene(
            "after_junction, left",
            road={"pieces": [{"length": 120}, {"radius": 200, "angle": 25}, {"length": 500}]},
        ),
    ),
    Manoeuvre(
        "cancel, early enough to go back",
        scene("left", then(0.8, "cancel")),
        lanes_left(0),
        ["cancelled", "done"],
    ),
    Manoeuvre(
        "cancel, too late to go back",
        scene("left", then(2.6, "cancel")),
        lanes_left(1),
        ["cancelled", "done"],
    ),
    Manoeuvre(
        "a new instruction replaces the running one",
        scene("wait(4 s), left", then(2, "slower")),
        lanes_left(0),
        ["cancelled", "done"],
    ),
    Manoeuvre("the empty plan", scene("none"), ends_at(20), ["no_action"]),
]


def refused(title, where, says):
    return Manoeuvre(title, where, lanes_left(0), ["refused"], says)


REFUSALS = [
    refused("a missing lane", scene("right"), "no lane on the right"),
    refused(
        "a solid line", scene("left", road={"solid_lines": [{"between": [1, 2]}]}), "solid line"
    ),
    refused("an oncoming lane", scene("left", road={"lanes": 1, "oncoming": 1}), "oncoming"),
    refused("a bike lane", scene("right", road={"kerbside": "bike_lane"}), "bike lane"),
    refused("nothing to overtake", scene("overtake"), "nothing ahead"),
    refused("nothing to keep a gap to", scene("wider_gap"), "no vehicle ahead"),
    refused("no junction", scene("turn_left", road={"pieces": [{"length": 500}]}), "no junction"),
    Manoeuvre(
        "a solid line that ends",
        scene("left", road={"solid_lines": [{"between": [1, 2], "start": 50, "end": 200}]}),
        lambda run: (abs(run.y - run.y[0])[run.front < 200] < 0.65).all(),
        says="solid line",
    ),
    Manoeuvre(
        "a stop inside a junction",
        town(then(4.5, "stop")),
        lambda run: run.x[-1] > 191,
        says="do not stop in a junction",
    ),
    Manoeuvre(
        "a wall of traffic",
        scene(
            "left",
            speed=8,
            duration=33,
            actors=[car(ahead, 8, lane=2) for ahead in range(-200, 200, 8)],
        ),
        lanes_left(0),
        ["gave_up"],
        "in the left lane",
    ),
]


@pytest.mark.parametrize("manoeuvre", STEPS + REFUSALS, ids=lambda row: row.title)
def test_manoeuvre(manoeuvre):
    manoeuvre.check()


def test_every_step_has_a_row():
    plans = [each["plan"] for row in STEPS for each in row.scene["instructions"]]
    assert {step.do for plan in plans for step in parse_plan(plan)} == set(Do)
