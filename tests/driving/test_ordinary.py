"""Driving that nobody asked for, and the faults that users of other planners report."""

from dataclasses import replace

import numpy as np
import pytest

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.inner.settings import Cruise
from drive_stack.world.lane import Lane
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scene import VX, X, Y
from tests.driving.harness import Manoeuvre, Run, car, scene, town

TIGHT_BEND = {"pieces": [{"length": 200}, {"radius": 40, "angle": 120}, {"length": 300}]}
GO_LEFT = {"script": "true.then(LeftLaneChange)"}


def lights(*changes):
    return {"lights": [{"at": at, "colour": colour} for at, colour in changes]}


def waits_at_line(until_s):
    frame = round(until_s * 10)
    return lambda run: 167 < run.front[frame] < 170 and run.front[-1] > 190


def never_slows(run):
    return run.speed.min() > run.speed[0] - 0.5


def turns(degrees):
    return lambda run: run.turned == pytest.approx(degrees, abs=5)


def jitter(scenario):
    """Shakes every track by up to a metre along the road, and its speed by up to 0.7 m/s."""
    states, rng = scenario.tracks.states.copy(), np.random.default_rng(0)
    states[..., [X, VX]] += rng.uniform(-1, 1, (*states.shape[:2], 2)) * (1.0, 0.7)
    return replace(scenario, tracks=replace(scenario.tracks, states=states))


def flicker(scenario):
    present = scenario.tracks.present & (np.arange(scenario.tracks.frames) % 10 < 4)[:, None]
    return replace(scenario, tracks=replace(scenario.tracks, present=present))


ORDINARY = [
    Manoeuvre(
        "cruises at the limit",
        scene(speed=22),
        lambda run: run.speed[-1] > 29.8 and run.speed.max() < 30.05,
        options={"cruise": Cruise.LIMIT},
    ),
    Manoeuvre(
        "cruises at the default where no limit is posted",
        scene(speed=8, road={"speed_limit": "none"}),
        lambda run: run.speed[-1] == pytest.approx(13.4, abs=0.1),
        options={"cruise": Cruise.LIMIT},
    ),
    Manoeuvre(
        "follows", scene(actors=[car(60, 14)], duration=25), lambda run: 14 < run.clearance[-1] < 18
    ),
    Manoeuvre(
        "stops behind a car",
        scene(actors=[car(130)], duration=20),
        lambda run: 1.5 < run.clearance[-1] < 3,
    ),
    Manoeuvre(
        "slows for a bend",
        scene(road=TIGHT_BEND),
        lambda run: run.assessment.extras.peak_lateral_accel_mps2 < 3.5,
    ),
    Manoeuvre("takes the route's left turn", town(ego={"route": ["left"]}), turns(90)),
    Manoeuvre(
        "changes lane for the route",
        town(lane=2, road={"lanes": 2}, ego={"route": ["right"]}),
        turns(-90),
    ),
    Manoeuvre("red light", town(junction=lights((0, "red"), (15, "green"))), waits_at_line(14)),
    Manoeuvre(
        "amber light, in time to stop",
        town(junction=lights((0, "green"), (3, "amber"), (6, "red"), (15, "green"))),
        waits_at_line(14),
    ),
    Manoeuvre(
        "amber light, too late to stop",
        town(junction=lights((0, "green"), (5.8, "amber"), (9, "red"))),
        never_slows,
    ),
    Manoeuvre(
        "stop sign",
        town(junction={"control": "stop"}),
        lambda run: (
            167 < run.front[run.speed.argmin()] < 170 and run.speed.min() < 0.1 < run.speed[-1]
        ),
    ),
    Manoeuvre(
        "gives way to cross traffic",
        town(junction={"control": "give_way"}, junction_cars=[{"comes_from": "left", "at": 6.5}]),
        lambda run: run.front[-1] > 200 and run.clearance.min() > 1,
    ),
    Manoeuvre(
        "brakes for a driver who does not give way",
        town(junction_cars=[{"comes_from": "right", "at": 7}]),
        lambda run: run.clearance.min() > 0.8,
    ),
    Manoeuvre(
        "waits for oncoming traffic before turning",
        town(
            ego={"route": ["left"]},
            junction_cars=[{"comes_from": "oncoming", "at": at, "speed": 11} for at in (8, 10)],
        ),
        turns(90),
    ),
    Manoeuvre(
        "pedestrian crossing",
        scene(speed=11, pedestrians=[{"ahead": 55, "at": 2.2}]),
        lambda run: run.clearance.min() > 1 and run.speed[-1] > 10,
    ),
    Manoeuvre(
        "pedestrian waiting at the kerb",
        scene(speed=11, pedestrians=[{"ahead": 55, "at": 14}]),
        never_slows,
    ),
    Manoeuvre(
        "cyclist in the lane",
        scene(speed=11, road={"lanes": 1}, actors=[car(40, 5, kind="bicycle")]),
        lambda run: run.clearance.min() > 4,
    ),
    Manoeuvre(
        "cyclist in the bike lane",
        scene(
            speed=11, road={"kerbside": "bike_lane"}, actors=[car(40, 5, kind="bicycle", lane=0)]
        ),
        lambda run: never_slows(run) and run.clearance.min() > 1,
    ),
    Manoeuvre(
        "cut-in",
        scene(actors=[car(22, 16, lane=2, actions=[{"at": 0.5, "lane": 1, "over": 3}])]),
        lambda run: run.clearance.min() > 2,
    ),
    Manoeuvre(
        "a neighbour squeezes in at the front corner",
        scene(speed=12, actors=[car(2, 12, lane=2, actions=[{"at": 1, "lane": 1, "over": 6}])]),
    ),
    Manoeuvre(
        "the lane ends",
        scene(
            road={"lane_end": {"lane": 1, "position": 330}},
            actors=[car(0, 20, lane=2)],
            duration=25,
        ),
        lambda run: run.moved_left > 3 and run.front[-1] > 340,
    ),
    Manoeuvre(
        "nudges past a parked car",
        scene(speed=10, actors=[car(50, offset=-1.8)]),
        lambda run: never_slows(run) and run.clearance.min() > 0.3 and abs(run.moved_left) < 0.1,
    ),
    Manoeuvre(
        "does not squeeze past one that blocks the lane",
        scene(speed=10, actors=[car(50, offset=-0.9)]),
        lambda run: run.speed[-1] < 0.1,
    ),
]

REPORTED_FAULTS = [
    *(
        Manoeuvre(
            f"no flipping as a neighbour jitters {behind} m behind",
            scene(GO_LEFT, actors=[car(-behind, 20, lane=2)]),
            lambda run: run.switches == ["Cruise -> LeftLaneChange", "LeftLaneChange -> Cruise"],
            edit=jitter,
        )
        for behind in (17, 18)
    ),
    Manoeuvre(
        "aborts once, before leaving the lane, when the follower charges",
        scene(
            "left",
            duration=20,
            actors=[car(-19, 20, lane=2, actions=[{"at": 0.2, "speed": 29, "rate": 4}])],
        ),
        lambda run: len(run.switches) >= 4 and (run.y - run.y[0])[:35].max() < 1.8,
    ),
    Manoeuvre(
        "finishes without chatter once it has left the lane",
        scene(
            GO_LEFT,
            actors=[
                car(
                    -24,
                    20,
                    lane=2,
                    actions=[{"at": 2, "speed": 25, "rate": 5}, {"at": 3.5, "speed": 19}],
                )
            ],
        ),
        lambda run: len(run.switches) == 2 and np.diff(run.y)[:35].min() > -0.005,
    ),
    Manoeuvre(
        "a lead that merely slows does not cancel a change",
        scene(GO_LEFT, actors=[car(28, 20, lane=2, actions=[{"at": 0.4, "speed": 15, "rate": 2}])]),
        lambda run: len(run.switches) == 2,
    ),
    Manoeuvre(
        "no stop on a bend beside parked and oncoming cars",
        scene(
            speed=10,
            duration=20,
            road={
                "lanes": 1,
                "oncoming": 1,
                "pieces": [{"length": 120}, {"radius": 45, "angle": 120}, {"length": 300}],
            },
            actors=[car(ahead, offset=-2.7) for ahead in range(25, 110, 8)]
            + [car(ahead, 10, oncoming=True) for ahead in range(60, 260, 25)],
        ),
        never_slows,
    ),
    Manoeuvre(
        "an emergency stop gives its cause, and releases",
        scene(speed=14, pedestrians=[{"ahead": 25, "at": 0, "speed": 1.6}]),
        lambda run: run.speed[-1] > 13,
        says="Braking hard for a pedestrian",
        gentle=False,
    ),
    Manoeuvre(
        "an empty route",
        town(),
        lambda run: run.front[-1] > 300,
        edit=lambda s: replace(s, route=()),
    ),
    Manoeuvre(
        "a route far from the car",
        town(),
        lambda run: run.front[-1] > 300 and abs(run.moved_left) < 0.1,
        edit=lambda s: replace(s, route=("nowhere", s.roadmap.lane_list[-1].group)),
    ),
    Manoeuvre(
        "velocities are in the map's frame, at UTM-sized coordinates",
        scene(
            "overtake", road={"origin": [664_000, 4_690_000], "heading": 140}, actors=[car(30, 17)]
        ),
    ),
    *(
        Manoeuvre(
            f"a light turns {colour} with the car in the junction",
            town(junction=lights((0, "green"), (7.2, colour))),
            never_slows,
        )
        for colour in ("red", "unknown")
    ),
    Manoeuvre(
        "a track that flickers",
        scene(actors=[car(120)], duration=20),
        lambda run: run.speed[-1] < 0.1,
        edit=flicker,
    ),
]


@pytest.mark.parametrize("manoeuvre", ORDINARY + REPORTED_FAULTS, ids=lambda row: row.title)
def test_manoeuvre(manoeuvre):
    manoeuvre.check()


def test_gives_way_where_its_lane_runs_into_another():
    def lane(id_, x, y, successors=()):
        centre, half = np.column_stack([x, y]), np.array([0, 1.8])
        return Lane(id_, centre, centre + half, centre - half, successors)

    x = np.linspace(0, 160, 81)
    ramp = lane("ramp", x, np.interp(x, [135, 160], [-3.6, 0]), ("onward",))
    lanes = [ramp, lane("main", x, 0 * x, ("onward",)), lane("onward", x + 160, 0 * x)]
    scenario = from_mapping(
        {"format": 1, **scene(speed=7, duration=14, actors=[car(-25, 11)])}, "merge"
    )
    states = scenario.tracks.states.copy()
    states[..., Y] = 0.0
    tracks, start = replace(scenario.tracks, states=states), scenario.start._replace(y=-3.6)
    run = Run(
        replace(scenario, roadmap=RoadMap(lanes), route=(), expert=None, start=start, tracks=tracks)
    )
    assert run.clearance.min() > 0.3
    assert run.front[-1] > 160
