import subprocess
import sys

import pytest
import shapely

from drive_stack.datasets.catalog import load_scenario
from drive_stack.evaluation.bench import pool as rules
from drive_stack.evaluation.bench.pool import pool
from drive_stack.world.plan import parse_plan
from tests.bench.highway import LENGTH_M, Car, recording
from tests.datasets.roads import line

EGO = Car(0, 10)


def ahead(gap_m, speed, lane=0):
    return Car(gap_m + LENGTH_M, speed, lane)


def queue(speed, lane):
    """Too close together for anyone to fit between."""
    return [Car(x, speed, lane) for x in range(-196, 400, 14)]


def first_start(scene):
    return next((each for each in pool(scene) if (each.ego, each.start_s) == ("0", 0)), None)


STARTS = {
    "2 m/s": (recording(Car(0, 2.0)), recording(Car(0, 1.9))),
    "the limit": (recording(Car(0, 20.0)), recording(Car(0, 20.1))),
    "no posted limit": (recording(Car(0, 29), limit=None), recording(Car(0, 29.1), limit=None)),
    "centred": (recording(Car(0, 10, offset=0.7)), recording(Car(0, 10, offset=-0.8))),
    "10 s of road": (recording(EGO, length_m=101), recording(EGO, length_m=99)),
    "front gap": (recording(EGO, ahead(7.1, 10)), recording(EGO, ahead(6.9, 10))),
    "time to collision": (recording(EGO, ahead(15.1, 0)), recording(EGO, ahead(14.9, 0))),
}


@pytest.mark.parametrize("rule", STARTS)
def test_each_start_rule_from_both_sides(rule):
    allowed, barred = STARTS[rule]
    assert first_start(allowed)
    assert not first_start(barred)


def test_starts_are_every_half_second():
    assert [start.start_s for start in pool(recording(EGO, seconds=1.7))] == [0, 0.5, 1, 1.5]


SOLID = {"solid_lines": [line((-200, 1.75), (600, 1.75))]}
CROSSWALK = {"crosswalks": [shapely.box(10, -2, 400, 2)]}
IMPOSSIBLE, UNWITNESSED, WITNESSED = "impossible", "unwitnessed", "witnessed"
PLANS = [
    ("left", recording(EGO), WITNESSED),
    ("right", recording(EGO), IMPOSSIBLE),
    ("left", recording(EGO, **SOLID), IMPOSSIBLE),
    ("left", recording(EGO, Car(0, 10, 1)), WITNESSED),
    ("left", recording(EGO, *queue(10, 1)), UNWITNESSED),
    # The gap in a slow queue is in reach at once, but not after 4 s of delay.
    ("left", recording(EGO, *(c for c in queue(1, 1) if not -10 < c.x < 35)), UNWITNESSED),
    ("left", recording(EGO, *(c for c in queue(1, 1) if not -10 < c.x < 75)), WITNESSED),
    ("overtake", recording(EGO, ahead(25, 7)), WITNESSED),
    ("overtake", recording(Car(0, 10, 1), ahead(25, 7, 1)), WITNESSED),
    ("overtake", recording(EGO, ahead(41, 7)), IMPOSSIBLE),
    ("overtake", recording(EGO, ahead(25, 10.1)), IMPOSSIBLE),
    ("overtake", recording(EGO, ahead(25, 7), count=1), IMPOSSIBLE),
    ("overtake", recording(EGO, ahead(25, 9.5), limit=11), UNWITNESSED),
    ("overtake", recording(EGO, ahead(25, 7), ahead(25, 7, 1)), UNWITNESSED),
    ("pull_over", recording(Car(0, 10, 1), count=3), WITNESSED),
    ("pull_over", recording(Car(0, 10, 2), count=3), IMPOSSIBLE),
    ("pull_over", recording(Car(0, 10, 1), *queue(0, 0)), UNWITNESSED),
    ("pull_over", recording(EGO, **CROSSWALK), UNWITNESSED),
    ("pull_over", recording(Car(0, 23), limit=None), UNWITNESSED),
    ("pull_over", recording(EGO, Car(-12, 10)), WITNESSED),  # A real follower would brake.
    ("faster", recording(Car(0, 18)), WITNESSED),
    ("faster", recording(Car(0, 18.1)), IMPOSSIBLE),
    ("faster", recording(EGO, ahead(9, 10)), UNWITNESSED),
    ("faster", recording(EGO, ahead(14, 10)), WITNESSED),
    ("slower", recording(Car(0, 3)), WITNESSED),
    ("slower", recording(Car(0, 2.9)), IMPOSSIBLE),
    ("left, faster", recording(EGO, ahead(9, 10)), WITNESSED),
    ("faster, left", recording(EGO, ahead(9, 10)), UNWITNESSED),
    ("left, left", recording(EGO), IMPOSSIBLE),
    ("left, left", recording(EGO, count=3), WITNESSED),
    ("fast_lane, slow_lane", recording(EGO), WITNESSED),
    ("wait(7 s), left", recording(EGO), WITNESSED),
    ("wait(8 s), left", recording(EGO), UNWITNESSED),
    ("wait(60 m), left", recording(EGO), WITNESSED),
    ("wait(60 m), left", recording(EGO, length_m=130), WITNESSED),
    ("wait(70 m), left", recording(EGO, length_m=130), UNWITNESSED),
    ("wait(1 km), left", recording(EGO), IMPOSSIBLE),
]


@pytest.mark.parametrize(("typed", "scene", "expected"), PLANS)
def test_what_may_be_asked(typed, scene, expected, monkeypatch):
    plan = parse_plan(typed)
    monkeypatch.setattr(rules, "phrases", lambda: [plan])
    start = first_start(scene)
    found = WITNESSED if start.witnessed else UNWITNESSED if start.possible else IMPOSSIBLE
    assert found == expected


def test_a_made_up_scene_offers_its_own_car():
    [start] = pool(load_scenario("slow_truck"))
    assert (start.ego, start.start_s) == (None, 0)
    assert parse_plan("left") in start.witnessed
    assert parse_plan("right") not in start.possible


def test_drawing_knows_nothing_of_the_driver():
    code = "import sys, drive_stack.evaluation.bench.draw; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [m for m in modules if m.startswith(("drive_stack.inner", "drive_stack.outer"))]
