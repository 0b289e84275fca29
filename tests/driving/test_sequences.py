"""Instructions that meet each other, a parked car or a queue, at the default cruising speed."""

import pytest

from drive_stack.inner.settings import Cruise
from drive_stack.sim.simulator import Traffic
from tests.driving.harness import Manoeuvre, car, scene, town
from tests.driving.test_steps import SHOULDER, ends_at, lanes_left, then

TWICE = ["done", "done"]


def red_until(seconds):
    return {"lights": [{"colour": "red"}, {"colour": "green", "at": seconds}]}


def from_the_shoulder(plan, **road):
    passing = [car(-275, 20, lane=1)]
    where = {"road": SHOULDER | road, "ego": {"position": 400}, "duration": 28}
    return scene("pull_over", then(10, plan), speed=10, actors=passing, **where)


def row(*arguments, latency=0.0, traffic=Traffic.REPLAY, **rest):
    options = {"cruise": Cruise.LIMIT, "latency": latency, "traffic": traffic}
    return Manoeuvre(*arguments, options=options, **rest)


SEQUENCES = [
    row(
        "resume waits for a distant fast car",
        from_the_shoulder("resume"),
        lanes_left(0),
        TWICE,
        "closing fast",
    ),
    row(
        "left from the shoulder is the first lane", from_the_shoulder("left"), lanes_left(0), TWICE
    ),
    row("and on a road of one lane", from_the_shoulder("left", lanes=1), lanes_left(0), TWICE),
    row(
        "a speed of zero is no stop in a junction",
        town(then(3.5, "speed(0 m/s)")),
        lambda run: run.x[-1] > 191,
    ),
    row(
        "a blocked junction is kept clear",
        town(actors=[car(94)]),
        lambda run: 165 < run.front[-1] < 170,
    ),
    row(
        "slower at a red light does not strand the car",
        town(then(13, "slower"), junction=red_until(18), duration=30),
        ends_at(13.4),
        ["refused"],
    ),
    row(
        "closer gap never widens the usual one",
        scene("closer_gap", actors=[car(120, 20)], duration=40),
        lambda run: run.clearance[-1] < 23,
    ),
    row(
        "a requested speed is not given up for a distant follower",
        scene("speed(15 m/s), left", speed=15, actors=[car(-75, 21, lane=2)], duration=25),
        lambda run: run.speed.max() < 18.1,
        traffic=Traffic.REACTIVE,
    ),
    row(
        "a requested gap holds through a lane change",
        scene("gap(60 m), left", actors=[car(65, 20), car(65, 20, lane=2)]),
        lambda run: run.clearance.min() > 55,
    ),
    row(
        "a wider gap leaves a requested speed alone",
        scene(
            "speed(15 m/s)",
            then(6, "wider_gap"),
            speed=15,
            actors=[car(25, 15, actions=[{"at": 5, "speed": 22}])],
        ),
        ends_at(15),
        TWICE,
    ),
    row(
        "a stopped car waits for its lane change",
        scene(
            "stop",
            then(8, "left"),
            speed=8,
            actors=[car(ahead, lane=2) for ahead in range(0, 70, 7)],
        ),
        lambda run: run.speed[80:].max() == 0,
        ["done", "gave_up"],
    ),
    row(
        "a turn outlasts a long red light",
        town("turn_right", junction=red_until(45), duration=56),
        lambda run: run.turned == pytest.approx(-90, abs=5),
    ),
    row(
        "a change that the car had begun is the one asked for",
        scene(then(0.5, "left"), road={"lanes": 3, "lane_end": {"lane": 1, "position": 300}}),
        lanes_left(1),
    ),
    row(
        "a turn just after a junction",
        town(
            "straight, turn_left",
            road={"junctions": [{"position": 170}, {"position": 215}]},
            duration=26,
        ),
        lambda run: run.turned == pytest.approx(90, abs=5),
    ),
    row(
        "saying it again undoes nothing",
        scene("stop", then(6, "stop"), road={"speed_limit": 20}),
        lambda run: run.accel[30:90].max() < 0,
        ["cancelled", "done"],
        latency=2.0,
    ),
    row(
        "no pulling over across a solid line",
        scene("pull_over", lane=2, road={"solid_lines": [{"between": [1, 2]}]}),
        outcomes=["refused"],
        says="solid line",
    ),
    row("a stopped car passes no junction", town("stop, after_junction"), outcomes=["refused"]),
    row(
        "a car stranded at a lane's end says so",
        scene(
            speed=10,
            road={"lane_end": {"lane": 1, "position": 160}},
            actors=[car(ahead, lane=2) for ahead in range(-20, 90, 7)],
        ),
        says="This lane ends",
    ),
]


@pytest.mark.parametrize("manoeuvre", SEQUENCES, ids=lambda row: row.title)
def test_manoeuvre(manoeuvre):
    manoeuvre.check()
