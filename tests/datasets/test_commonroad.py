import math

import numpy as np
import pytest

from drive_stack.datasets.catalog import load_recording
from drive_stack.errors import InputError
from drive_stack.world.lane import LaneKind, Sign
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import Kind, Light
from drive_stack.world.side import Side
from tests.datasets.commonroad_files import car, fields, lanelet, points, state, tag, write
from tests.datasets.roads import crossroads, lane, line


def light(id_, direction, offset=0, **phases):
    cycle = [tag("cycleElement", fields(duration=n, color=c)) for c, n in phases.items()]
    return tag(
        "trafficLight",
        tag("cycle", *cycle, fields(timeOffset=offset)),
        fields(direction=direction),
        id=id_,
    )


def sign(id_, **values):
    return tag("trafficSign", tag("trafficSignElement", fields(**values)), id=id_)


def static(id_, type_, shape, *pose):
    return tag(
        "staticObstacle",
        fields(type=type_, shape=shape),
        state("initialState", 0, *pose, 0),
        id=id_,
    )


@pytest.fixture(scope="module")
def modern(tmp_path_factory):
    lights = tag("trafficLightRef", ref=50), tag("trafficLightRef", ref=51)
    extras = {
        "1": [tag("stopLine", points([(-12, 0), (-12, -3.5)]), *lights)],
        "5": [tag("trafficSignRef", ref=60), tag("trafficSignRef", ref=61)],
    }
    path = write(
        tmp_path_factory.mktemp("commonroad") / "town.xml",
        *(lanelet(lane, *extras.get(lane.id, ())) for lane in crossroads()),
        lanelet(lane("20", line((10, -8), (100, -8)), width=2), fields(laneletType="bicycleLane")),
        lanelet(lane("21", line((12, -9), (12, 9))), fields(laneletType="crosswalk")),
        light(50, "all", green=10, yellow=5, red=10),
        light(51, "left", offset=5, red=10, green=10),
        sign(60, trafficSignID="274", additionalValue="8.33"),
        sign(61, trafficSignID="206"),
        car("dynamicObstacle", 70, 0.2),
        car("dynamicObstacle", 71, 0.2, first_step=10),
        static(80, "parkedVehicle", tag("rectangle", fields(length=4, width=2)), 50, -5, 0.1),
        static(
            81,
            "constructionZone",
            tag("polygon", points([(0, 0), (6, 0), (6, 2)])),
            9,
            9,
            math.pi / 2,
        ),
        static(82, "unknown", tag("circle", fields(radius=0.5)), 30, 30, 0),
        version="2020a",
        step_s=0.2,
        country="GBR",
    )
    return load_recording(path)


def test_the_old_format_has_roles_and_limits_in_place(tmp_path):
    lanelets = [lanelet(lane, fields(speedLimit=13.4)) for lane in crossroads()]
    path = write(tmp_path / "old.xml", *lanelets, car("obstacle", 7, 0.1, fields(role="dynamic")))
    scenario = load_recording(path).scenario()
    assert scenario.start[2:4] == pytest.approx((math.pi / 2, 4))
    assert scenario.roadmap.lanes["1"].speed_limit_mps == 13.4
    assert {lane.id for lane in scenario.roadmap.lane_list if lane.junction} == {
        "11",
        "12",
        "13",
        "14",
    }


def test_obstacles_are_resampled_with_map_frame_velocities(modern):
    assert modern.tracks.frames == 121
    assert modern.span_s("71") == (2.0, 12.0)
    assert modern.tracks.states[5, 0] == pytest.approx([1.75, -98, math.pi / 2, 4.5, 1.8, 0, 4])


def test_static_obstacles_stay_throughout_as_boxes(modern):
    agents = modern.tracks.at(120).take(np.arange(1, 4))
    assert agents.kinds.tolist() == [Kind.VEHICLE, Kind.BARRIER, Kind.OBJECT]
    expected = [
        [50, -5, 0.1, 4, 2, 0, 0],
        [8, 12, math.pi / 2, 6, 2, 0, 0],
        [30, 30, 0, 1, 1, 0, 0],
    ]
    assert agents.states == pytest.approx(np.array(expected))


def test_signs_move_to_the_lane_being_entered(modern):
    lanes = modern.roadmap.lanes
    signs = {
        id_: (lane.sign, round(lane.stop_line_m, 2)) for id_, lane in lanes.items() if lane.sign
    }
    assert signs == {"11": (Sign.LIGHT, -2), "13": (Sign.LIGHT, -2), "14": (Sign.STOP, 0)}
    assert (lanes["5"].speed_limit_mps, lanes["1"].speed_limit_mps) == (8.33, None)


@pytest.mark.parametrize(
    ("frame", "straight", "left"),
    [
        (0, "GREEN", "GREEN"),
        (19, "GREEN", "RED"),
        (20, "AMBER", "RED"),
        (30, "RED", "GREEN"),
        (250, "GREEN", "RED"),
    ],
)
def test_each_way_follows_its_own_light_round_the_cycle(modern, frame, straight, left):
    assert modern.lights[frame] == {"11": Light[straight], "13": Light[left]}


def test_lanelet_types_and_the_country_are_read(modern):
    roadmap = modern.roadmap
    assert roadmap.lanes["20"].kind is LaneKind.BIKE
    assert "21" not in roadmap.lanes
    assert roadmap.on_crosswalk(np.array([[12.0, 0], [20, 0]])).tolist() == [True, False]
    assert roadmap.driving_side is Side.LEFT


@pytest.mark.parametrize(
    ("marking", "adjacent", "access"),
    [
        ("dashed", True, Access.OPEN),
        ("solid", True, Access.SOLID_LINE),
        ("dashed", False, Access.SOLID_LINE),
    ],
)
def test_a_lane_change_needs_declared_neighbours_and_no_solid_line(
    tmp_path, marking, adjacent, access
):
    inner, outer = crossroads()[:2]
    right, left = tag("adjacentRight", ref=2) * adjacent, tag("adjacentLeft", ref=1) * adjacent
    path = write(
        tmp_path / "a.xml", lanelet(inner, right, right_marking=marking), lanelet(outer, left)
    )
    pose = np.array([[-50, -1.75]]), np.zeros(1), np.array([1.75])
    assert load_recording(path).roadmap.beside(*pose, Side.RIGHT).access == access


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2018b", "2017a", "CommonRoad 2017a; convert it"),
        ('timeStepSize="0.1"', 'timeStepSize="0"', "time step is 0"),
        ('timeStepSize="0.1"', 'timeStepSize="1e9"', r"time step is 1e\+09 s"),
        ("<exact>100</exact>", "<exact>1000000000</exact>", "too many to hold"),
        ("<length>4.5", "<length>NaN", "not a finite number"),
        ("<x>-100.0<", "<x>-1e9<", "over 100 km long"),
        ("trajectory>", "occupancySet>", "occupancy sets"),
        ("lanelet", "road", "no lanes"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, old, new, message):
    path = write(tmp_path / "bad.xml")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_recording(path)
