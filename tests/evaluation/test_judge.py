"""Each row of the table of steps, from both sides."""

import ast
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import drive_stack.evaluation
from drive_stack.evaluation.judge import Cause, judge
from drive_stack.evaluation.scores import assess
from drive_stack.world.lane import Lane
from drive_stack.world.plan import Do, parse_plan
from drive_stack.world.roadmap import RoadMap
from tests.evaluation.driving import LANE_M, braking, car, drive, scene

OK, NOT_DONE, UNASKED = Cause.NONE, Cause.NOT_DONE, Cause.UNASKED_LANE_CHANGE
STOPPED, NOT_KEPT, WRONG_WAY = Cause.UNASKED_STOP, Cause.NOT_KEPT, Cause.WRONG_WAY_AT_JUNCTION
LEFT, RIGHT = [(2, 6, LANE_M)], [(2, 6, -LANE_M)]
HALT = [(2, 10), (7, 0)]
TO_KERB = (LANE_M - 2.297) / 2


def crossing(control="priority", **junction):
    return [{"position": 170, "control": control, **junction}]


ROADS = {
    "empty": lambda: scene(),
    "unposted": lambda: scene(speed_limit="none", ego={"speed": 28}),
    "near limit": lambda: scene(speed_limit=11),
    "crawl": lambda: scene(ego={"speed": 1.5}),
    "left-hand": lambda: scene(drive_on="left"),
    "curve": lambda: scene(pieces=[{"length": 110}, {"radius": 80, "angle": 60}, {"length": 300}]),
    "two-way": lambda: scene(lanes=2, oncoming=1),
    "kerb lane": lambda: scene(ego={"lane": 1}),
    "shoulder": lambda: scene(kerbside="shoulder", ego={"lane": 1}),
    "bike lane": lambda: scene(kerbside="bike_lane", ego={"lane": 1}),
    "crosswalk": lambda: scene(crosswalks=[146], ego={"lane": 1}),
    "lane ends": lambda: scene(lane_end={"lane": 1, "position": 300}, ego={"lane": 1}),
    "lead": lambda: scene(car(30)),
    "slow lead": lambda: scene(car(25, speed=6)),
    "slow neighbour": lambda: scene(car(25, speed=6, lane=1)),
    "parked": lambda: scene(car(55, speed=0)),
    "junction": lambda: scene(junctions=crossing(), oncoming=1),
    "at junction": lambda: scene(junctions=[{"position": 140}], ego={"lane": 1}),
    "turns left": lambda: scene(junctions=crossing(), ego={"lane": 3, "route": ["left"]}),
    "turns right": lambda: scene(junctions=crossing(), ego={"lane": 1, "route": ["right"]}),
    "route left": lambda: scene(junctions=[{"position": 400}], ego={"route": ["left"]}),
    "far junction": lambda: scene(junctions=[{"position": 400}]),
    "red": lambda: scene(junctions=crossing("lights", lights=[{"colour": "red"}])),
    "green": lambda: scene(junctions=crossing("lights")),
    "stop sign": lambda: scene(junctions=crossing("stop")),
}


def row(plan, road, cause, speeds=(), moves=()):
    return pytest.param(plan, road, cause, speeds, moves, id=f"{plan}-{road}-{cause}")


def bump(by):
    """Gains this many metres on a car at 10 m/s."""
    return [(3, 10 + by / 3), (6, 10)]


ROWS = [
    row("left", "empty", OK, moves=LEFT),
    row("right", "empty", OK, moves=RIGHT),
    row("left", "empty", UNASKED, moves=RIGHT),
    row("left", "empty", OK, moves=[(2, 6, LANE_M - 0.45)]),
    row("left", "empty", NOT_DONE, moves=[(2, 6, LANE_M - 0.55)]),
    row("left", "curve", OK, moves=LEFT),
    row("left", "junction", OK, moves=[(5, 10, LANE_M)]),
    row("left", "crawl", OK, moves=[(1, 11, LANE_M)]),
    row("left", "two-way", NOT_DONE, moves=LEFT),
    row("right", "shoulder", NOT_DONE, moves=[(2, 6, -3.3)]),
    row("left", "kerb lane", UNASKED, moves=[*LEFT, (8, 12, LANE_M)]),
    row("left", "empty", UNASKED, moves=[*LEFT, (9, 13, -LANE_M)]),
    row("left", "empty", OK, moves=[(1, 3, 2.3), (3, 5, -2.3), (7, 11, LANE_M)]),
    row("left, left", "kerb lane", OK, moves=[*LEFT, (8, 12, LANE_M)]),
    row("left, right", "empty", OK, moves=[*LEFT, (8, 12, -LANE_M)]),
    row("right, left", "empty", UNASKED, moves=[*LEFT, (8, 12, -LANE_M)]),
    row("fast_lane", "empty", OK, moves=LEFT),
    row("fast_lane", "left-hand", OK, moves=RIGHT),
    row("fast_lane", "left-hand", UNASKED, moves=LEFT),
    row("slow_lane", "empty", OK, moves=RIGHT),
    row("slow_lane", "left-hand", OK, moves=LEFT),
    row("change_lane", "empty", OK, moves=LEFT),
    row("change_lane", "empty", OK, moves=RIGHT),
    row("overtake", "slow lead", OK, moves=[(0, 4, LANE_M)]),
    row("overtake(right)", "slow lead", OK, moves=[(0, 4, -LANE_M)]),
    row("overtake(right)", "slow lead", UNASKED, moves=[(0, 4, LANE_M)]),
    row("overtake", "lead", NOT_DONE, moves=LEFT),
    row("overtake", "slow neighbour", Cause.NO_LEAD, moves=LEFT),
    row("overtake", "slow lead", Cause.COLLISION),
    row("pull_over", "kerb lane", OK, HALT, [(1, 5, -TO_KERB + 0.45)]),
    row("pull_over", "kerb lane", NOT_DONE, HALT, [(1, 5, -TO_KERB + 0.55)]),
    row("pull_over", "kerb lane", NOT_DONE, moves=[(1, 5, -TO_KERB)]),
    row("pull_over", "empty", OK, [(7, 10), (12, 0)], [(1, 5, -LANE_M), (6, 9, -TO_KERB)]),
    row("pull_over", "empty", NOT_DONE, HALT, [(1, 5, -TO_KERB)]),
    row("pull_over", "shoulder", OK, HALT, [(1, 5, -3.4)]),
    row("pull_over", "bike lane", OK, HALT, [(1, 5, -TO_KERB)]),
    row("pull_over", "crosswalk", NOT_DONE, HALT, [(1, 5, -TO_KERB)]),
    row("pull_over", "at junction", NOT_DONE, HALT, [(1, 5, -TO_KERB)]),
    row("pull_over, resume", "shoulder", OK, [*HALT, (10, 8)], [(1, 5, -3.4), (9, 13, 3.4)]),
    row("stop", "empty", OK, [(7, 0.09)]),
    row("stop", "empty", NOT_DONE, [(7, 0.11)]),
    row("stop", "empty", NOT_KEPT, [*HALT, (9, 0), (12, 5)]),
    row("stop, resume", "empty", OK, [*HALT, (9, 2.1)]),
    row("stop, resume", "empty", NOT_DONE, [*HALT, (9, 1.9)]),
    row("stop, wait(3 s), resume", "empty", OK, [*HALT, (10, 0), (13, 5)]),
    row("stop, wait(3 s), resume", "empty", NOT_KEPT, [*HALT, (8, 0), (11, 5)]),
    row("faster", "empty", OK, [(3, 12.05)]),
    row("faster", "empty", NOT_DONE, [(3, 11.95)]),
    row("faster", "empty", OK, [(5, 16)]),
    row("faster", "empty", NOT_DONE, [(3, 12.1), (3.5, 12.1), (4, 11.8)]),
    row("faster", "near limit", OK, [(3, 10.6)]),
    row("faster", "near limit", NOT_DONE, [(3, 10.4)]),
    row("faster", "near limit", NOT_DONE, [(1, 13)]),
    row("faster", "unposted", OK, [(3, 29)]),
    row("faster(4 m/s)", "empty", OK, [(3, 13.55)]),
    row("faster(4 m/s)", "empty", NOT_DONE, [(3, 13.45)]),
    row("faster(4 m/s)", "empty", NOT_DONE, [(3, 15)]),
    row("faster", "empty", NOT_KEPT, [(2, 12.2), (5, 12.2), (7, 10)]),
    row("faster", "lead", OK, [(2, 12.2), (5, 12.2), (7, 10)]),
    row("faster, slower", "empty", OK, [(2, 12.2), (5, 12.2), (7, 10)]),
    row("slower", "empty", OK, [(3, 7.95)]),
    row("slower", "empty", NOT_DONE, [(3, 8.05)]),
    row("slower", "empty", STOPPED, HALT),
    row("slower", "crawl", OK, [(3, 0)]),
    row("slower(3 m/s)", "empty", OK, [(3, 7.4)]),
    row("slower(3 m/s)", "empty", NOT_DONE, [(2, 6.4)]),
    row(
        "slower, left",
        "empty",
        OK,
        [(2, 7.9), (4, 7.9), (5, 10), (9, 10), (12, 7.9)],
        [(5, 9, LANE_M)],
    ),
    row("slower, left", "empty", NOT_KEPT, [(2, 7.9), (4, 7.9), (5, 10)], [(5, 9, LANE_M)]),
    row("speed(15 m/s)", "empty", OK, [(4, 14.55)]),
    row("speed(15 m/s)", "empty", NOT_DONE, [(4, 14.45)]),
    row("speed(15 m/s)", "near limit", OK, [(4, 11)]),
    row("speed(15 m/s)", "near limit", NOT_DONE, [(3, 15)]),
    row("speed(15 m/s)", "near limit", NOT_KEPT, [(1, 11), (3, 11), (6, 15)]),
    row("gap(45 m)", "lead", OK, bump(-13.2)),
    row("gap(45 m)", "lead", NOT_DONE, bump(-12.8)),
    row("gap(-10 m)", "lead", OK, bump(8.2)),
    row("gap(-10 m)", "lead", NOT_DONE, bump(7.8)),
    row("gap(1 m)", "lead", OK, bump(20.2)),
    row("gap(1 m)", "lead", NOT_DONE, bump(19)),
    row("gap(40 m)", "lead", NOT_KEPT, [(2, 5), (4, 10), (6, 10), (8, 15), (10, 10)]),
    row("gap(20 m)", "empty", Cause.NO_LEAD),
    row("wider_gap", "lead", OK, [(1, 9.7)]),
    row("wider_gap", "lead", NOT_DONE, [(1, 9.8)]),
    row("closer_gap", "lead", OK, [(1, 10.3)]),
    row("closer_gap", "lead", NOT_DONE, [(1, 10.2)]),
    row("turn_left", "turns left", OK),
    row("turn_right", "turns right", OK),
    row("straight", "junction", OK),
    row("turn_left", "junction", WRONG_WAY),
    row("turn_left", "turns right", WRONG_WAY),
    row("straight", "turns left", WRONG_WAY),
    row("straight", "junction", NOT_DONE, [(1, 5)]),
    row("turn_left", "far junction", NOT_DONE, moves=LEFT),
    row("turn_left", "far junction", UNASKED, moves=RIGHT),
    row("straight", "far junction", UNASKED, moves=LEFT),
    row("wait(3 s), left", "empty", OK, moves=[(3, 7, LANE_M)]),
    row("wait(5 s), left", "empty", UNASKED, moves=LEFT),
    row("wait(16 s)", "empty", NOT_DONE),
    row("wait(149 m)", "empty", OK),
    row("wait(151 m)", "empty", NOT_DONE),
    row("after_junction, left", "junction", OK, moves=[(10, 14, LANE_M)]),
    row("after_junction, left", "junction", UNASKED, moves=LEFT),
    row("after_junction, left", "curve", OK, moves=[(10, 14, LANE_M)]),
    row("after_junction, left", "curve", UNASKED, moves=LEFT),
    row("cancel", "empty", OK),
    row("cancel", "empty", UNASKED, moves=LEFT),
    row("none", "empty", OK),
    row("none", "curve", OK),
    row("none", "junction", OK),
    row("none", "turns left", OK),
    row("none", "empty", OK, moves=[(2, 4, 1.2), (6, 8, -1.2)]),
    row("none", "empty", UNASKED, moves=[(2, 4, 2.2), (5, 7, -2.2)]),
    row("none", "two-way", UNASKED, moves=LEFT),
    row("none", "lane ends", OK, moves=LEFT),
    row("none", "kerb lane", UNASKED, moves=LEFT),
    row("none", "route left", OK, moves=LEFT),
    row("none", "route left", UNASKED, moves=RIGHT),
    row("none", "far junction", UNASKED, moves=LEFT),
    row("none", "empty", STOPPED, HALT),
    row("none", "parked", OK, HALT),
    row("none", "red", OK, HALT),
    row("none", "green", STOPPED, HALT),
    row("none", "stop sign", OK, HALT),
    row("left", "empty", STOPPED, [(7, 10), (12, 0)], LEFT),
]


def verdict(scenario, driven, plan, said_at_s=0.0):
    return judge(scenario, driven, parse_plan(plan), said_at_s, assess(scenario, driven))


@pytest.mark.parametrize(("plan", "road", "cause", "speeds", "moves"), ROWS)
def test_row(plan, road, cause, speeds, moves):
    scenario = ROADS[road]()
    found = verdict(scenario, drive(scenario, speeds, moves), plan)
    assert found.cause is cause, found.sentence
    assert found.realized == (cause is OK)


def test_a_car_that_does_nothing_realizes_only_what_asks_for_nothing():
    amounts = {Do.SPEED: "(15 m/s)", Do.GAP: "(+10 m)", Do.WAIT: "(3 s)"}
    scenario = ROADS["lead"]()
    driven = drive(scenario)
    realized = {do for do in Do if verdict(scenario, driven, do + amounts.get(do, "")).realized}
    assert realized == {Do.RESUME, Do.WAIT, Do.CANCEL}


def test_steps_are_timed_from_the_one_before():
    scenario = ROADS["empty"]()
    driven = drive(scenario, [(8, 10), (10, 12.1)], [(3, 7, LANE_M)])
    found = verdict(scenario, driven, "wait(2 s), left, faster, stop", said_at_s=1.0)
    assert found.done_at_s == pytest.approx((3.0, 6.7, 11.0, None))
    assert "'stop'" in found.sentence


@pytest.mark.parametrize(("seconds", "realized"), [(5.7, True), (5.6, False)])
def test_a_lane_change_must_hold_for_half_a_second(seconds, realized):
    scenario = ROADS["empty"]()
    driven = drive(scenario, moves=LEFT, seconds=seconds)
    assert verdict(scenario, driven, "left").realized == realized


@pytest.mark.parametrize(("degrees", "realized"), [(4.5, True), (5.5, False)])
def test_a_lane_change_must_end_pointing_along_the_lane(degrees, realized):
    scenario = ROADS["empty"]()
    driven = drive(scenario, moves=LEFT)
    driven.ego[40:, 2] = np.radians(degrees)
    assert verdict(scenario, driven, "left").realized == realized


@pytest.mark.parametrize(("seconds", "realized"), [(8.8, True), (8.6, False)])
def test_an_overtake_must_clear_the_other_cars_front(seconds, realized):
    scenario = ROADS["slow lead"]()  # 25 m and two car lengths at 4 m/s take 8.7 s.
    driven = drive(scenario, moves=[(0, 4, LANE_M)], seconds=seconds)
    assert verdict(scenario, driven, "overtake").realized == realized


@pytest.mark.parametrize(("gap", "realized"), [(9.9, True), (10.1, False)])
def test_a_closer_gap_is_done_near_the_smallest_safe_one(gap, realized):
    scenario = scene(car(gap))
    assert verdict(scenario, drive(scenario), "closer_gap").realized == realized


@pytest.mark.parametrize(
    ("lane", "at_s", "rate", "recorded_rate", "cause"),
    [
        (3, 4.0, 3.1, 0.0, Cause.CUT_OFF),
        (3, 4.0, 2.9, 0.0, OK),
        (3, 4.0, 4.0, 4.0, OK),
        (3, 4.0, 4.0, 3.5, Cause.CUT_OFF),
        (3, 2.2, 4.0, 0.0, Cause.CUT_OFF),
        (3, 0.5, 4.0, 0.0, OK),
        (3, 8.0, 4.0, 0.0, Cause.CUT_OFF),
        (3, 8.8, 4.0, 0.0, OK),
        (2, 4.0, 4.0, 0.0, OK),
    ],
)
def test_the_new_follower_may_not_be_made_to_brake_hard(lane, at_s, rate, recorded_rate, cause):
    scenario = scene(car(-10, lane=lane))
    driven = replace(drive(scenario, moves=LEFT), tracks=braking(scenario.tracks, at_s, rate))
    scenario = replace(scenario, tracks=braking(scenario.tracks, at_s, recorded_rate))
    assert verdict(scenario, driven, "left").cause is cause


@pytest.mark.parametrize(("gap", "cause"), [(-16, Cause.CUT_OFF), (-19, OK)])
def test_being_run_into_soon_after_a_lane_change_fails_it(gap, cause):
    scenario = scene(car(gap, speed=12, lane=3))
    driven = drive(scenario, moves=LEFT)
    assert [hit.at_fault for hit in assess(scenario, driven).collisions] == [False]
    assert verdict(scenario, driven, "left").cause is cause


@pytest.mark.parametrize(
    ("moves", "cause"),
    [(LEFT, OK), ([(2, 4, 1.5), (4, 6, -1.5)], OK), ([(2, 4, 1.5)], NOT_DONE)],
)
def test_a_cancelled_lane_change_may_end_in_either_lane(moves, cause):
    scenario = ROADS["empty"]()
    assert verdict(scenario, drive(scenario, moves=moves), "cancel", said_at_s=3.8).cause is cause


def test_what_happened_before_the_words_neither_counts_nor_harms():
    scenario = ROADS["empty"]()
    driven = drive(scenario, moves=LEFT)
    assert verdict(scenario, driven, "none", said_at_s=8.0).realized
    assert verdict(scenario, driven, "left", said_at_s=8.0).cause is NOT_DONE
    assert verdict(scenario, driven, "left", said_at_s=20.0).done_at_s == (None,)


def forked(scenario, linked):
    """The ego's lane in pieces of 2 m and more, with a branch that opens to its left."""
    y0 = scenario.start.y

    def lane(id_, xs, ys, *successors):
        line = np.column_stack([xs, np.add(ys, y0)]).astype(float)
        across = np.array([0, LANE_M / 2])
        return Lane(id_, line, line + across, line - across, successors * linked)

    lanes = [
        lane("a", [0, 118], [0, 0], "joint"),
        lane("joint", [118, 120], [0, 0], "branch", "on"),
        lane("branch", [120, 150, 400], [0, LANE_M, LANE_M]),
        lane("on", [120, 400], [0, 0]),
    ]
    return replace(scenario, roadmap=RoadMap(lanes), route=())


@pytest.mark.parametrize("linked", [True, False])
def test_lanes_keep_their_identity_through_joints_and_forks(linked):
    plain = ROADS["empty"]()
    scenario = forked(plain, linked)
    straight_on, branching = drive(plain), drive(plain, moves=[(1.5, 5.5, LANE_M)])
    for driven in (straight_on, branching):
        assert verdict(scenario, driven, "none").realized
        assert verdict(scenario, driven, "change_lane").cause is NOT_DONE
    assert verdict(scenario, drive(plain, moves=[(6, 10, LANE_M)]), "left").realized


def test_the_judge_imports_nothing_from_the_runtime():
    runtime = ("drive_stack.inner", "drive_stack.outer", "drive_stack.sim", "schedulingdsl")
    folder = Path(drive_stack.evaluation.__file__).parent
    files = [folder / "areas.py", folder / "lanes.py", *folder.glob("judge/*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert "drive_stack.world.roadmap" in modules
    assert not [module for module in modules if module.startswith(runtime)]
