from dataclasses import replace

import numpy as np
import pytest

from drive_stack.world.lane import LaneKind
from drive_stack.world.roadmap import Access, RoadMap
from drive_stack.world.side import Side
from tests.datasets.roads import arc, lane, line


def east(id_, y, *successors, start=0, end=100, **fields):
    return lane(id_, line((start, y), (end, y)), *successors, **fields)


def west(id_, y):
    return lane(id_, line((100, y), (0, y)))


NEIGHBOURS = {
    "a lane": ([east("b", 3.5)], [], Access.OPEN),
    "a solid line": ([east("b", 3.5)], [line((0, 1.75), (100, 1.75))], Access.SOLID_LINE),
    "a solid line on its far side": ([east("b", 3.5)], [line((0, 5.25), (100, 5.25))], Access.OPEN),
    "oncoming traffic": ([west("b", 3.5)], [], Access.ONCOMING),
    "a two-way centre lane": ([east("b", 3.5), west("c", 3.6)], [], Access.ONCOMING),
    "oncoming traffic beyond it": ([east("b", 3.5), west("c", 7)], [], Access.OPEN),
    "a median": ([west("b", 5)], [], Access.NOTHING),
    "a verge": ([east("b", 5)], [], Access.NOTHING),
    "a bike lane": ([east("b", 2.5, width=1.5, kind=LaneKind.BIKE)], [], Access.BIKE_LANE),
    "a shoulder": ([east("b", 3, width=2.5, kind=LaneKind.SHOULDER)], [], Access.SHOULDER),
    "a fork that has barely parted": ([east("b", 1.5)], [], Access.NOTHING),
    "a lane that has ended": ([east("b", 3.5, end=45)], [], Access.NOTHING),
    "a crossing street": ([lane("b", line((50, -20), (50, 20)))], [], Access.NOTHING),
}


@pytest.mark.parametrize("title", NEIGHBOURS)
@pytest.mark.parametrize("side", Side)
def test_what_lies_beside_a_lane(title, side):
    others, solid_lines, expected = NEIGHBOURS[title]
    mirror = np.array([1, side.sign])
    mirrored = [
        replace(
            x,
            centreline=x.centreline * mirror,
            left_edge=x.left_edge * mirror,
            right_edge=x.right_edge * mirror,
        )
        for x in others
    ]
    roadmap = RoadMap([east("a", 0), *mirrored], solid_lines=[s * mirror for s in solid_lines])
    pose = np.array([[50.0, 0]]), np.zeros(1), np.array([1.75])
    assert roadmap.beside(*pose, side).access == expected
    assert roadmap.beside(*pose, side.other).access == Access.NOTHING


def test_a_neighbour_is_measured_all_round_a_bend():
    inner, outer = lane("in", arc((0, 0), 20, 0, 90)), lane("out", arc((0, 0), 23.5, 0, 90))
    path = inner.path
    beside = RoadMap([inner, outer]).beside(
        path.points, path.heading, inner.half_widths[:, 1], Side.RIGHT
    )
    assert set(beside.access) == {Access.OPEN}
    assert beside.centre_m == pytest.approx(3.5, abs=0.02)
    assert beside.far_edge_m == pytest.approx(5.25, abs=0.02)


def test_a_pose_matches_the_lane_that_heads_its_way():
    roadmap = RoadMap([east("a", 0), west("b", 3.5)])
    match = roadmap.match(np.array([[30, 2.5], [30, 2.5]]), np.array([0, np.pi]))
    assert match.lane.tolist() == [0, 1]
    assert match.s == pytest.approx([30, 70])
    assert match.d == pytest.approx([2.5, 1])


def test_a_lane_that_ends_beside_a_longer_one_merges_and_the_longer_one_leaves_the_map():
    main, more, ending = east("a", 0, "b"), east("b", 0, start=100, end=200), east("c", -3.5)
    roadmap = RoadMap([main, more, ending])
    assert [roadmap.merges_to(x) for x in roadmap.lane_list] == [None, None, Side.LEFT]
    assert [roadmap.leaves_map(x) for x in roadmap.lane_list] == [False, True, False]
    assert not RoadMap([main, more], clipped=False).leaves_map(more)


@pytest.mark.parametrize("cut", [east("c", -3.5, end=90), east("c", -3.5, "beyond", end=50)])
def test_a_lane_cut_short_by_the_edge_of_the_map_does_not_merge(cut):
    assert RoadMap([east("a", 0), cut]).leaves_map(cut)


@pytest.mark.parametrize(
    ("lanes", "side"),
    [([west("b", 3.5)], Side.RIGHT), ([west("b", -12)], Side.LEFT), ([east("b", 3.5)], Side.RIGHT)],
)
def test_the_driving_side_is_away_from_oncoming_traffic(lanes, side):
    assert RoadMap([east("a", 0), *lanes]).driving_side is side
