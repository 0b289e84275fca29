import itertools

import numpy as np
import pytest
import shapely

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.world.lane import LaneKind, Sign
from drive_stack.world.roadmap import Access, RoadMap
from drive_stack.world.scene import Light
from drive_stack.world.side import Side, Turn

BENDS = [{"length": 250}, {"radius": 150, "angle": 50}, {"length": 120, "angle": -30}]
UTM = {"origin": [664_000, 3_997_000], "heading": 205}
both_sides = pytest.mark.parametrize("kerb", list(Side))


def scene(ego=None, **road):
    return from_mapping({"format": 1, "road": road, "ego": ego or {}}, "test")


def beside(roadmap, lane, side):
    """What lies next to each part of a lane, away from its joints."""
    inner, path = slice(4, -4), lane.path
    half_width = lane.half_widths[inner, 0 if side is Side.LEFT else 1]
    found = roadmap.beside(path.points[inner], path.heading[inner], half_width, side)
    return {Access(access) for access in found.access}


def numbered(roadmap, number, way="main"):
    lanes = roadmap.lane_list
    return [lane for lane in lanes if lane.id.startswith(way) and lane.id.endswith(f".{number}")]


@both_sides
@pytest.mark.parametrize(
    ("road", "by_kerb", "by_centre"),
    [
        ({}, Access.NOTHING, Access.NOTHING),
        ({"oncoming": 2, "kerbside": "shoulder"}, Access.SHOULDER, Access.ONCOMING),
        ({"oncoming": 1, "kerbside": "bike_lane"}, Access.BIKE_LANE, Access.ONCOMING),
    ],
)
def test_lanes_count_from_the_kerb(kerb, road, by_kerb, by_centre):
    roadmap = scene(lanes=3, drive_on=kerb, pieces=BENDS, **road, **UTM).roadmap
    expected = {1: (by_kerb, Access.OPEN), 2: (Access.OPEN,) * 2, 3: (Access.OPEN, by_centre)}
    for number, (outward, inward) in expected.items():
        assert len(numbered(roadmap, number)) > 5
        for lane in numbered(roadmap, number):
            assert beside(roadmap, lane, kerb) == {outward}
            assert beside(roadmap, lane, kerb.other) == {inward}


@both_sides
def test_an_index_grows_to_the_right(kerb):
    lanes = scene(lanes=3, drive_on=kerb, kerbside="shoulder").roadmap.lane_list
    abreast = sorted(
        (lane for lane in lanes if lane.group == "main.0"), key=lambda lane: lane.index
    )
    assert np.all(np.diff([lane.centreline[0, 1] for lane in abreast]) < -3)
    assert len(abreast) == 4


def test_a_solid_line_closes_only_its_stretch():
    roadmap = scene(lanes=3, solid_lines=[{"between": [2, 1], "start": 100, "end": 300}]).roadmap
    points = np.array([[90, -3.6], [200, -3.6], [310, -3.6], [200, 0.0]])
    access = roadmap.beside(points, np.zeros(4), np.full(4, 1.8), Side.LEFT).access
    assert access.tolist() == [Access.OPEN, Access.SOLID_LINE, Access.OPEN, Access.OPEN]


@both_sides
@pytest.mark.parametrize("ending", [1, 3])
def test_one_lane_ends_and_the_others_leave_the_map(kerb, ending):
    end = {"lane": ending, "position": 300}
    roadmap = scene(lanes=3, oncoming=1, drive_on=kerb, pieces=BENDS, lane_end=end).roadmap
    merging = {lane: side for lane in roadmap.lane_list if (side := roadmap.merges_to(lane))}
    assert merging == {numbered(roadmap, ending)[-1]: kerb.other if ending == 1 else kerb}
    leaving = {lane for lane in roadmap.lane_list if roadmap.leaves_map(lane)}
    going_on = {numbered(roadmap, number)[-1] for number in {1, 2, 3} - {ending}}
    assert leaving == going_on | {numbered(roadmap, 1, "oncoming")[-1]}


@both_sides
@pytest.mark.parametrize("road", [{"oncoming": 1}, {"junctions": [{"position": 200}]}])
def test_the_driving_side_shows_in_the_geometry(kerb, road):
    roadmap = scene(lanes=4, drive_on=kerb, pieces=BENDS, **road).roadmap
    assert roadmap.driving_side is RoadMap(roadmap.lane_list).driving_side is kerb


@both_sides
@pytest.mark.parametrize("kerbside", ["shoulder", "bike_lane"])
@pytest.mark.parametrize("oncoming", [0, 2])
def test_lanes_join_up_and_overlap_only_in_junctions(kerb, kerbside, oncoming):
    junctions = [{"position": 120, "cross_lanes": 2}, {"position": 200}]
    road = {"oncoming": oncoming, "kerbside": kerbside, "junctions": junctions}
    roadmap = scene(lanes=3, drive_on=kerb, pieces=BENDS, **road, **UTM).roadmap
    paved = shapely.union_all(roadmap.intersections).buffer(0.05)
    for lane in roadmap.lane_list:
        assert lane.polygon.is_valid
        assert paved.contains(lane.polygon) == lane.junction == lane.connector
        for onward in map(roadmap.lanes.__getitem__, lane.successors):
            assert np.linalg.norm(onward.centreline[0] - lane.centreline[-1]) < 1e-6
            assert np.cos(onward.path.heading[0] - lane.path.heading[-1]) > 0.998
        if roadmap.leaves_map(lane) and lane.kind is LaneKind.ROAD:
            assert paved.distance(shapely.Point(lane.centreline[-1])) > 100
    plain = [lane.polygon for lane in roadmap.lane_list if not lane.junction]
    assert shapely.union_all(plain).area == pytest.approx(sum(shapely.area(plain)), abs=0.1)


@both_sides
def test_only_the_outer_lanes_turn(kerb):
    roadmap = scene(lanes=3, oncoming=1, drive_on=kerb, junctions=[{"position": 50}]).roadmap
    approach = [lane for lane in roadmap.lane_list if lane.group == "main.0"]
    turns = [{Turn.through(on.turn_rad) for on in roadmap.successors(lane)} for lane in approach]
    assert turns == [{Turn.LEFT, Turn.STRAIGHT}, {Turn.STRAIGHT}, {Turn.RIGHT, Turn.STRAIGHT}]


@pytest.mark.parametrize(
    ("control", "own", "cross"),
    [
        ("priority", Sign.NONE, Sign.YIELD),
        ("give_way", Sign.YIELD, Sign.NONE),
        ("stop", Sign.STOP, Sign.NONE),
        ("all_way_stop", Sign.STOP, Sign.STOP),
        ("lights", Sign.LIGHT, Sign.LIGHT),
    ],
)
def test_signs_stand_on_the_lanes_that_enter_a_junction(control, own, cross):
    scenario = scene(oncoming=1, junctions=[{"position": 200, "control": control}])
    for lane in scenario.roadmap.lane_list:
        expected = cross if lane.id.startswith("from") else own
        assert lane.sign is (expected if lane.junction else Sign.NONE)
        assert (lane.id in scenario.lights_at(0)) == (lane.sign is Sign.LIGHT)


def test_the_cross_street_has_green_inside_the_red():
    phases = {0: "green", 2: "amber", 5: "red", 15: "green", 18: "unknown"}
    lights = [{"at": at, "colour": colour} for at, colour in phases.items()]
    scenario = scene(junctions=[{"position": 200, "lights": lights}])

    def changes(lane):
        shown = [scenario.lights_at(frame)[lane] for frame in range(300)]
        runs = itertools.groupby(range(300), shown.__getitem__)
        return [(next(frames) / 10, colour) for colour, frames in runs]

    assert changes("main.left_turn_1") == [(at, Light[name.upper()]) for at, name in phases.items()]
    assert changes("from_left_1.left_turn_1") == [
        (0, Light.RED),
        (6, Light.GREEN),
        (11, Light.AMBER),
        (14, Light.RED),
        (18, Light.UNKNOWN),
    ]


def test_a_crosswalk_spans_both_directions():
    roadmap = scene(lanes=1, oncoming=1, crosswalks=[150]).roadmap
    points = np.array([[148.1, -1.7], [151.9, 5.3], [152.1, 0.0], [150.0, 5.5]])
    assert roadmap.on_crosswalk(points).tolist() == [True, True, False, False]


@both_sides
@pytest.mark.parametrize("turn", list(Turn))
def test_the_expert_gets_into_lane_and_follows_the_route(kerb, turn):
    ego = {"lane": 2, "speed": 13, "route": ["straight", turn]}
    junctions = [{"position": 130}, {"position": 260}]
    scenario = scene(ego, lanes=3, oncoming=2, drive_on=kerb, junctions=junctions)
    routed = [lane for lane in scenario.roadmap.lane_list if lane.group in scenario.route]
    area = shapely.union_all([lane.polygon for lane in routed]).buffer(0.01)
    assert area.contains(shapely.LineString(scenario.expert[:, :2]))
    assert Turn.through(scenario.expert[-1, 2]) is turn
    joins = {(a.group, b.group) for a in routed for b in scenario.roadmap.successors(a)}
    assert set(itertools.pairwise(scenario.route)) <= joins
