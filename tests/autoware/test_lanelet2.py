import numpy as np
import pytest

from drive_stack.datasets.lanelet2 import document
from drive_stack.datasets.lanelet2.document import Signal, read
from drive_stack.errors import InputError
from drive_stack.world.lane import LaneKind, Sign
from drive_stack.world.roadmap import Access
from drive_stack.world.side import Side, Turn
from tests.autoware.lanelet_files import DASHED, LIGHT_GROUP, SOLID, Drawing, locate, place, town


def beside(roadmap, s, d, side):
    x, y, heading = place(s, d)
    return roadmap.beside(np.array([[x, y]]), np.array([heading]), np.array([1.75]), side).access[0]


def test_a_town_is_read_whole(tmp_path):
    found = read(town().save(tmp_path / "my map"))
    roadmap, lanes = found.roadmap, found.roadmap.lanes

    assert set(lanes["22"].successors) == {"32", "35"}
    assert lanes["43"].successors == ("33",)  # Its ways are stored against its traffic.
    assert [(lanes[id_].group, lanes[id_].index) for id_ in ("11", "12")] == [("11", 0), ("11", 1)]
    assert len({lanes[id_].group for id_ in ("12", "13", "14")}) == 3
    assert lanes["14"].kind is LaneKind.SHOULDER
    assert lanes["12"].speed_limit_mps == pytest.approx(10.0)
    assert locate(*lanes["12"].centreline[-1]) == pytest.approx((110.0, -1.75))
    assert {id_ for id_, lane in lanes.items() if lane.junction} == {"31", "32", "35"}
    assert (lanes["35"].sign, round(lanes["35"].stop_line_m)) == (Sign.LIGHT, -2)
    straight = Signal(LIGHT_GROUP, Turn.STRAIGHT)
    assert found.signals == {"31": straight, "32": straight, "35": Signal(LIGHT_GROUP, Turn.RIGHT)}

    points = np.array([place(s, 0.0)[:2] for s in (132.0, 140.0)])
    assert roadmap.on_crosswalk(points).tolist() == [True, False]
    assert beside(roadmap, 50, -1.75, Side.LEFT) == Access.OPEN
    assert beside(roadmap, 120, -1.75, Side.LEFT) == Access.SOLID_LINE
    assert beside(roadmap, 50, -1.75, Side.RIGHT) == Access.SHOULDER
    assert beside(roadmap, 50, 1.75, Side.LEFT) == Access.ONCOMING
    assert roadmap.driving_side is Side.RIGHT
    assert not roadmap.leaves_map(lanes["42"])


@pytest.mark.parametrize("left_step", [1, -1])
@pytest.mark.parametrize("right_step", [1, -1])
def test_bounds_may_be_stored_either_way(tmp_path, left_step, right_step):
    drawing = Drawing()
    left, right = [(0, 3), (9, 3)], [(0, 0), (2, 0), (9, 0)]
    drawing.lanelet(1, drawing.way(left[::left_step]), drawing.way(right[::right_step]))
    lane = read(drawing.save(tmp_path)).roadmap.lanes["1"]
    assert locate(*lane.centreline[0]) == pytest.approx((0, 1.5), abs=1e-6)
    assert locate(*lane.left_edge[-1]) == pytest.approx((9, 3))


@pytest.mark.parametrize(("end_d", "middle_d"), [(1.75, 2.25), (3.0, 1.75)])
def test_a_drawn_centreline_counts_if_it_meets_the_next_lane(tmp_path, end_d, middle_d):
    drawing = Drawing()
    drawing.strip(1, 0, 10, centerline=drawing.way([(10, end_d), (5, 2.25), (0, 1.75)]))
    path = read(drawing.save(tmp_path)).roadmap.lanes["1"].path
    assert locate(*path.points[path.index(5.0)]) == pytest.approx((5, middle_d), abs=0.1)


@pytest.mark.parametrize(
    ("paint", "access"),
    [
        (DASHED, Access.OPEN),
        (DASHED | {"type": "line_thick"}, Access.OPEN),
        (SOLID | {"lane_change": "Yes"}, Access.OPEN),
        (SOLID | {"lane_change:left": "yes", "lane_change:right": "yes"}, Access.OPEN),
        (SOLID, Access.SOLID_LINE),
        ({"type": "virtual"}, Access.SOLID_LINE),
        (DASHED | {"lane_change": "no"}, Access.SOLID_LINE),
        (DASHED | {"lane_change:left": "yes"}, Access.SOLID_LINE),
        (DASHED | {"subtype": "dashed_solid"}, Access.SOLID_LINE),
    ],
)
def test_lane_change_permission(tmp_path, paint, access):
    drawing = Drawing()
    drawing.line(0, 50, 0.0, paint)
    drawing.strip(1, 0, 50)
    drawing.strip(2, 0, 50, None, 0.0, -3.5)
    assert beside(read(drawing.save(tmp_path)).roadmap, 25, -1.75, Side.LEFT) == access


@pytest.mark.parametrize(
    ("tags", "sign", "limit_kmh"),
    [
        ({"speed_limit": "30"}, None, 30),
        ({"speed_limit": "12.5 KM/H"}, None, 12.5),
        ({"speed_limit": "25mph"}, None, 40.2336),
        ({"speed_limit": "10 m/s"}, None, 36),
        ({"speed_limit": "30"}, "de274-60", 60),
        ({}, "de274_1", 30),
        ({}, None, 50),
        ({"location": "nonurban"}, None, 100),
    ],
)
def test_speed_limits(tmp_path, tags, sign, limit_kmh):
    drawing = Drawing()
    post = drawing.way([(0, -1), (0, -2)], {"type": "traffic_sign", "subtype": sign})
    rules = [drawing.rule(9, "speed_limit", refers=post)] if sign else []
    drawing.strip(1, 0, 50, tags, regulatory_element=rules)
    lane = read(drawing.save(tmp_path)).roadmap.lanes["1"]
    assert lane.speed_limit_mps == pytest.approx(limit_kmh / 3.6)


@pytest.mark.parametrize(
    ("tags", "driven"),
    [
        ({"no_drivable_lane": "yes"}, False),
        ({"participant:vehicle": "no"}, False),
        ({"subtype": "bus_lane"}, False),
        ({"subtype": "walkway"}, False),
        ({"subtype": "bicycle_lane"}, False),
        ({"subtype": "bus_lane", "participant:vehicle": "yes"}, True),
        ({"subtype": "highway"}, True),
    ],
)
def test_the_road_ends_at_a_lanelet_that_is_closed_to_cars(tmp_path, tags, driven):
    drawing = Drawing()
    drawing.strip(1, 0, 50)
    drawing.strip(2, 50, 90, tags)
    assert bool(read(drawing.save(tmp_path)).roadmap.lanes["1"].successors) == driven


@pytest.mark.parametrize(
    ("subtype", "line_m", "guarded", "sign", "station"),
    [
        ("traffic_sign", 20, "1", Sign.STOP, 20),
        ("traffic_sign", 47, "2", Sign.STOP, -3),
        ("all_way_stop", 47, "2", Sign.STOP, -3),
        ("traffic_light", None, "2", Sign.LIGHT, 0),
    ],
)
def test_a_rule_on_an_approach(tmp_path, subtype, line_m, guarded, sign, station):
    drawing = Drawing()
    post = drawing.way([(40, -1), (40, -2)], {"type": "traffic_sign", "subtype": "stop_sign"})
    slanting = [drawing.way([(line_m + 1, 3.75), (line_m - 4, -6.25)])] if line_m else []
    rule = drawing.rule(9, subtype, refers=post, ref_line=slanting)
    drawing.strip(1, 0, 50, regulatory_element=rule)
    drawing.strip(2, 50, 70, {"turn_direction": "left"})
    found = read(drawing.save(tmp_path))
    lane = found.roadmap.lanes[guarded]
    assert (lane.sign, lane.stop_line_m) == (sign, pytest.approx(station, abs=0.3))
    assert found.signals == ({"2": Signal(9, Turn.LEFT)} if sign is Sign.LIGHT else {})


def test_only_a_lane_with_the_right_of_way_need_not_give_way_in_a_junction(tmp_path):
    drawing = Drawing()
    for id_ in (1, 2, 3):
        drawing.strip(id_, 30 * id_, 30 * id_ + 20, {"turn_direction": "straight"})
    drawing.rule(9, "right_of_way", **{"right_of_way": 1, "yield": 2})
    lanes = read(drawing.save(tmp_path)).roadmap.lane_list
    assert [lane.sign for lane in lanes] == [Sign.NONE, Sign.YIELD, Sign.YIELD]


def test_what_josm_has_deleted_is_not_read(tmp_path):
    drawing = town()
    drawing.root.find("relation[@id='35']").set("action", "delete")
    assert read(drawing.save(tmp_path)).roadmap.lanes["22"].successors == ("32",)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</osm>", "", "no element found"),
        ("osm>", "html>", "its root is <html>"),
        ('k="local_x"', 'k="x"', "needs local_x and local_y"),
        ('v="3698.8', 'v="nan" was="', "not finite"),
        ('v="36"', 'v="fast"', "lanelet 11 has the speed limit 'fast'"),
        ('v="36"', 'v="0"', "has the speed limit '0'"),
        ('role="left"', 'role="port"', "lanelet 11 needs one left bound"),
        ('<node id="10000"', '<node id="1"', "lacks '10000'"),
        ('<relation id="900"', '<relation id="1"', "lacks '900'"),
        ('v="road"', 'v="walkway"', "no lanes for cars"),
    ],
)
def test_a_damaged_map_is_refused(tmp_path, old, new, cause):
    path = town().save(tmp_path) / "lanelet2_map.osm"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read(path)


def test_missing_and_oversized_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="there is no map"):
        read(tmp_path)
    (town().save(tmp_path) / "map_projector_info.yaml").unlink()
    with pytest.raises(InputError, match=r"no map_projector_info\.yaml beside it"):
        read(tmp_path)
    monkeypatch.setattr(document, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="cut it down"):
        read(tmp_path)
