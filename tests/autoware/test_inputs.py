import math

import numpy as np
import pytest
from autoware_vehicle_msgs.msg import ControlModeReport, SteeringReport
from geometry_msgs.msg import AccelWithCovarianceStamped
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import serialize_message

from drive_stack.datasets.lanelet2.document import read
from drive_stack.inner.loop import InnerLoop
from drive_stack.messages.fields import set_time, stamped
from drive_stack.ros.autoware.lights import Lights, shown_to
from drive_stack.ros.autoware.objects import to_sighting
from drive_stack.ros.autoware.route import to_route
from drive_stack.ros.autoware.scenes import Scenes
from drive_stack.world.scene import Kind, Light, Observation
from drive_stack.world.side import Turn
from planners.vehicle import PACIFICA, VehicleState
from tests.autoware import traffic
from tests.autoware.lanelet_files import LIGHT_GROUP, RIGHT_M, ROUTE, locate, place, town
from tests.autoware.traffic import Label, Lamp, Shape, lamp, pose, tracked

NORTH = math.pi / 2
NOW_S = 1_700_000_000.0


@pytest.fixture(scope="module")
def lanelet_map(tmp_path_factory):
    return read(town().save(tmp_path_factory.mktemp("map")))


def seen(*found):
    return to_sighting(serialize_message(traffic.objects(5.25, *found))).agents


def test_an_objects_twist_is_in_its_own_frame():
    agents = seen(tracked(1, pose(10, 20, NORTH, pitch=0.1, roll=0.05), twist=(8, 1)))
    assert agents.states[0] == pytest.approx([10, 20, NORTH, 4.5, 1.8, -1, 8])


def test_a_car_that_is_tracked_tail_first_is_turned_round():
    fast, parking = seen(*(tracked(1, pose(0, 0, 0), twist=(v, 0)) for v in (-8, -1))).states
    assert (fast[2], fast[5], parking[2]) == pytest.approx((math.pi, -8, 0))


def test_a_cylinder_is_as_wide_as_it_is_long():
    walker = tracked(1, pose(0, 0, 0), size=(0.6, 0.0))
    walker.shape.type = Shape.CYLINDER
    assert seen(walker).states[0, 3:5] == pytest.approx([0.6, 0.6])


def test_a_footprint_gets_the_tightest_box():
    slant = np.exp(1j * math.radians(30))
    wall = np.array([0, 20, 20 + 1j, 1j]) * slant
    agents = seen(tracked(1, pose(10, 20, NORTH), footprint=np.c_[wall.real, wall.imag]))
    centre = 10 + 20j + 1j * (10 + 0.5j) * slant
    box = [centre.real, centre.imag, math.radians(120), 20, 1]
    assert agents.states[0, :5] == pytest.approx(box, abs=1e-4)


@pytest.mark.parametrize(
    ("labels", "speed", "kinds"),
    [
        ({Label.CAR: 0.3, Label.PEDESTRIAN: 0.7}, 0, [Kind.PEDESTRIAN]),
        ({Label.ANIMAL: 1.0}, 0, [Kind.PEDESTRIAN]),
        ({Label.BICYCLE: 1.0}, 0, [Kind.BICYCLE]),
        ({Label.TRAILER: 1.0}, 0, [Kind.VEHICLE]),
        ({Label.MOTORCYCLE: 1.0}, 0, [Kind.VEHICLE]),
        ({Label.HAZARD: 1.0}, 0, [Kind.OBJECT]),
        ({Label.UNKNOWN: 1.0}, 5, [Kind.VEHICLE]),
        ({}, 0, [Kind.OBJECT]),
        ({99: 1.0}, 0, [Kind.OBJECT]),
        ({Label.OVER_DRIVABLE: 1.0}, 0, []),
        ({Label.UNDER_DRIVABLE: 1.0}, 0, []),
    ],
)
def test_labels(labels, speed, kinds):
    assert seen(tracked(1, pose(0, 0, 0), (speed, 0), labels)).kinds.tolist() == kinds


@settings(deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.lists(st.integers(0, 3), max_size=3), st.integers(0, 4)),
        max_size=4,
    )
)
def test_whatever_ros_serializes_is_stepped_through(layouts):
    found = [
        tracked(
            i,
            pose(i, 0, 0),
            (0, 0),
            dict.fromkeys(range(classes), 0.3),
            (i + 1, 2),
            [(0, 0)] * corners,
            paths,
        )
        for i, (classes, paths, corners) in enumerate(layouts)
    ]
    agents = seen(*found)
    lengths = [0 if corners else i + 1 for i, (_, _, corners) in enumerate(layouts)]
    assert agents.states[:, 0].tolist() == list(range(len(layouts)))
    assert agents.states[:, 3].tolist() == lengths
    assert len(set(agents.ids)) == len(layouts)
    assert seen(*found[::-1]).ids.tolist() == agents.ids.tolist()[::-1]


def test_objects_of_another_layout_or_frame_are_refused():
    message = traffic.objects(0.0, tracked(1, pose(0, 0, 0)))
    whole = serialize_message(message)
    message.header.frame_id = "base_link"
    for serialized, cause in [
        (whole[:-8], "shorter"),
        (whole + bytes(8), "longer"),
        (b"\0\0" + whole[2:], "little-endian"),
        (serialize_message(message), "its frame is 'base_link'"),
    ]:
        with pytest.raises(ValueError, match=cause):
            to_sighting(serialized)


@pytest.mark.parametrize(
    ("lamps", "left_straight_right"),
    [
        ([lamp(Lamp.GREEN)], "GREEN GREEN GREEN"),
        ([lamp(Lamp.AMBER, status=Lamp.FLASHING)], "AMBER AMBER AMBER"),
        ([lamp(Lamp.RED), lamp(Lamp.GREEN, Lamp.RIGHT_ARROW)], "RED RED GREEN"),
        ([lamp(Lamp.GREEN), lamp(Lamp.RED, Lamp.LEFT_ARROW)], "RED GREEN GREEN"),
        ([lamp(Lamp.GREEN, Lamp.UP_ARROW)], "RED GREEN RED"),
        ([lamp(Lamp.GREEN), lamp(Lamp.RED)], "RED RED RED"),
        ([lamp(Lamp.GREEN, status=Lamp.SOLID_OFF), lamp(Lamp.AMBER)], "AMBER AMBER AMBER"),
        ([lamp(Lamp.UNKNOWN, Lamp.UNKNOWN)], "UNKNOWN UNKNOWN UNKNOWN"),
    ],
)
def test_lamps(lamps, left_straight_right):
    shown = [shown_to(turn, lamps).name for turn in (Turn.LEFT, Turn.STRAIGHT, Turn.RIGHT)]
    assert shown == left_straight_right.split()


@pytest.mark.parametrize("unseen", [Light.RED, Light.UNKNOWN])
def test_a_green_light_outlasts_a_flicker_but_not_a_silence(lanelet_map, unseen):
    lights, (x, y, _) = Lights(lanelet_map, unseen), place(80, 0)
    assert lights.near(x, y, 0.0) == dict.fromkeys(("31", "32", "35"), unseen)
    lights.update(traffic.signals(10.0, LIGHT_GROUP, lamp(Lamp.GREEN)))
    lights.update(traffic.signals(10.5, LIGHT_GROUP, lamp(Lamp.UNKNOWN)))
    lights.update(traffic.signals(10.5, LIGHT_GROUP + 1, lamp(Lamp.AMBER)))
    shown = [lights.near(x, y, time_s)["32"] for time_s in (10.9, 11.1, 2.0)]
    assert shown == [Light.GREEN, unseen, unseen]


def feed(scenes, time_s, but=""):
    acceleration = stamped(AccelWithCovarianceStamped(), time_s)
    acceleration.accel.accel.linear.x = -0.5
    steering = SteeringReport(steering_tire_angle=0.125)
    set_time(steering.stamp, time_s)
    car = traffic.objects(time_s, tracked(1, pose(0, 0, NORTH), twist=(10, 0)))
    inputs = {"acceleration": acceleration, "steering": steering, "objects": serialize_message(car)}
    inputs["mode"] = ControlModeReport(stamp=steering.stamp, mode=ControlModeReport.MANUAL)
    for name in inputs.keys() - {but}:
        getattr(scenes, f"on_{name}")(inputs[name])


def scene_at(scenes, time_s):
    return scenes.on_odometry(traffic.odometry(time_s, pose(1, 2, -3, z=9, pitch=0.1), 7))


@pytest.fixture
def scenes(lanelet_map):
    return Scenes(Lights(lanelet_map, Light.RED), period_s=0.05)


def test_a_scene_is_at_the_odometrys_time(scenes):
    feed(scenes, NOW_S)
    scene = scene_at(scenes, NOW_S + 0.25)
    assert scene.time_s == NOW_S + 0.25
    assert scene.ego == pytest.approx((1, 2, -3, 7, -0.5, 0.125))
    assert scene.agents.states[0, :2] == pytest.approx([0, 2.5])


@pytest.mark.parametrize("silent", ["objects", "acceleration", "steering", "mode"])
def test_no_scene_is_made_of_an_old_input(scenes, silent):
    feed(scenes, NOW_S)
    feed(scenes, NOW_S + 0.4, but=silent)
    assert scene_at(scenes, NOW_S + 0.45)
    assert not scene_at(scenes, NOW_S + 0.55)
    assert scenes.missing == [silent]


@pytest.mark.parametrize("odometry_hz", [20, 40, 50])
def test_odometry_is_thinned_to_the_rate_even_after_the_clock_goes_back(scenes, odometry_hz):
    for start_s in (NOW_S, 100.0):
        times = start_s + np.arange(0, 2, 1 / odometry_hz)
        made = 0
        for time_s in times + np.random.default_rng(0).uniform(0, 0.005, len(times)):
            feed(scenes, time_s)
            made += bool(scene_at(scenes, time_s))
        assert made == 40


def test_leaving_autonomous_mode_is_an_override_for_a_moment(scenes):
    modes = ControlModeReport
    for time_s, mode, overridden in [
        (0.0, modes.MANUAL, False),
        (1.0, modes.AUTONOMOUS, False),
        (5.0, modes.AUTONOMOUS_VELOCITY_ONLY, True),
        (5.9, modes.MANUAL, True),
        (6.1, modes.MANUAL, False),
    ]:
        report = ControlModeReport(mode=mode)
        set_time(report.stamp, time_s)
        scenes.on_mode(report)
        assert scenes.overridden == overridden


def test_odometry_of_another_point_on_the_car_is_refused(scenes):
    odometry = traffic.odometry(NOW_S, pose(0, 0, 0), 0)
    odometry.child_frame_id = "gnss_link"
    with pytest.raises(ValueError, match="transform it into 'base_link'"):
        scenes.on_odometry(odometry)


@pytest.mark.parametrize(
    ("lanelets", "start_m", "goal_m"),
    [(ROUTE, 110, 160), (ROUTE[:1], 70, 109), (ROUTE[3:], 340, 390)],
)
def test_the_car_stops_at_the_goal(lanelet_map, lanelets, start_m, goal_m):
    loop = InnerLoop(*to_route(traffic.route(goal_m, lanelets), lanelet_map.roadmap, PACIFICA))
    ego = VehicleState(*place(start_m, RIGHT_M), speed=8.0)
    for tick in range(140):
        ego = PACIFICA.advance(ego, loop.step(Observation(tick / 10, ego)).control, 0.1)
    assert locate(ego.x, ego.y) == pytest.approx((goal_m, RIGHT_M), abs=0.5)
    assert ego.speed == 0


@pytest.mark.parametrize(
    ("lanelets", "cause"),
    [
        ((), "none of its lanelets"),
        ((7, 8), "none of its lanelets"),
        ((12, 7, 32, 42), "no way from lanelet 11 to 31"),
        ((12, 22, 12), "twice"),
        ((12, 22), "its goal is not on its last lanelet"),
    ],
)
def test_a_route_for_another_map_is_refused(lanelet_map, lanelets, cause):
    with pytest.raises(ValueError, match=cause):
        to_route(traffic.route(200, lanelets), lanelet_map.roadmap, PACIFICA)
