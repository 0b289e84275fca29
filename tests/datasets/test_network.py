from dataclasses import replace

import numpy as np
import pytest

from drive_stack.datasets.junctions import junction_lanes
from drive_stack.datasets.network import grouped, joined, with_junctions
from drive_stack.datasets.polylines import edges_along
from drive_stack.world.lane import LaneKind, Sign
from tests.datasets.roads import arc, crossroads, lane, line

EAST = lane("east", line((0, 0), (20, 0)))
JUNCTIONS = {
    "crossroads": (crossroads(), {"11", "12", "13", "14"}),
    "side road, with the far lane": (
        [EAST, lane("turn", arc((0, -8), 8, 90, 0)), lane("far", line((0, 3.5), (20, 3.5)))],
        {"east", "turn", "far"},
    ),
    "motorway fork": ([EAST, lane("exit", arc((0, -100), 100, 90, 50))], set()),
    "merge": ([EAST, lane("ramp", line((-20, -4), (20, 0)))], set()),
    "sharp bend of two lanes": (
        [lane("inner", arc((0, 0), 8, 90, 0)), lane("outer", arc((0, 0), 11.5, 90, 0))],
        set(),
    ),
    "two-way lane": ([EAST, lane("west", line((20, 0), (0, 0)))], set()),
    "cycle crossing": (
        [EAST, lane("bikes", line((10, -9), (10, 9)), kind=LaneKind.BIKE)],
        {"bikes"},
    ),
}


@pytest.mark.parametrize("title", JUNCTIONS)
def test_junctions_are_where_streams_cross_or_turn_off(title):
    lanes, expected = JUNCTIONS[title]
    assert junction_lanes(lanes) == expected


def test_a_long_lane_is_a_junction_only_where_it_is_crossed():
    through = lane("main", line((-60, 0), (60, 0)), "next", sign=Sign.STOP)
    lanes = with_junctions([through, lane("across", line((0, -9), (0, 9)))], motorway=())
    assert [(lane.id, lane.junction, lane.successors, lane.sign) for lane in lanes] == [
        ("main", False, ("main.1",), Sign.STOP),
        ("main.1", True, ("main.2",), Sign.NONE),
        ("main.2", False, ("next",), Sign.NONE),
        ("across", True, (), Sign.NONE),
    ]
    assert lanes[1].polygon.bounds == pytest.approx((-7, -1.75, 7, 1.75), abs=0.01)


def test_a_street_over_a_motorway_makes_no_junction():
    lanes = [EAST, lane("bridge", line((10, -9), (10, 9)))]
    assert not any(lane.junction for lane in with_junctions(lanes, motorway={"east"}))


def test_lanes_side_by_side_share_a_group_and_count_from_the_left():
    lanes = {lane.id: lane for lane in grouped([replace(x, group="") for x in crossroads()[::-1]])}
    assert lanes["1"].group == lanes["2"].group != lanes["7"].group
    assert lanes["11"].group == lanes["12"].group != lanes["13"].group
    assert (lanes["1"].index, lanes["2"].index) == (0, 1)


def test_slivers_are_bridged_and_jumps_dropped():
    sliver = replace(EAST, id="sliver", centreline=np.array([[20.0, 0]]), successors=("b",))
    first = replace(EAST, successors=("sliver", "far", "off the map"))
    others = [lane("b", line((20, 0), (40, 0))), lane("far", line((30, 0), (50, 0)))]
    lanes = joined([first, sliver, *others])
    assert [lane.id for lane in lanes] == ["east", "b", "far"]
    assert lanes[0].successors == ("b", "off the map")


def test_edges_stored_backwards_and_on_the_wrong_sides_are_put_right():
    turn = lane("u", arc((0, 0), 5, -90, 90))
    left, right = edges_along(turn.centreline, turn.right_edge[::-1], turn.left_edge)
    assert np.array_equal(left, turn.left_edge)
    assert np.array_equal(right, turn.right_edge)
