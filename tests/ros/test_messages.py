from dataclasses import fields

import numpy as np
import pytest
import shapely
from drive_msgs import msg
from rclpy.serialization import deserialize_message, serialize_message

from drive_stack.datasets.catalog import load_scenario
from drive_stack.errors import InputError
from drive_stack.inner.interface import Decision, Order, Progress, Status
from drive_stack.inner.situation import Car, Situation
from drive_stack.messages import dialogue, driving
from drive_stack.messages.fields import stamped, to_rows, to_seconds
from drive_stack.messages.roadmap import map_msg, to_roadmap
from drive_stack.outer.loop import Heard, Output
from drive_stack.outer.replies import Reply
from drive_stack.world.lane import Lane, LaneKind, Sign
from drive_stack.world.plan import Outcome, parse_plan
from drive_stack.world.roadmap import RoadMap
from drive_stack.world.scenario import FRAME_S, Instruction
from drive_stack.world.scene import Agents, Kind, Light, Observation
from drive_stack.world.side import Side
from planners.vehicle import Control, VehicleState
from schedulingdsl import Flag, Planner

FAR = 4_000_000.123456789  # A UTM northing, which float32 would round to a quarter of a metre.
PLAN = parse_plan("wait(0 s), wait(40 m), overtake(left), gap(-5 m), speed(50 km/h), faster, stop")


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


def assert_map_survives(roadmap, route):
    message = sent(map_msg(msg, roadmap, route))
    back = to_roadmap(message)
    assert tuple(message.route) == route
    assert (back.driving_side, back.clipped) == (roadmap.driving_side, roadmap.clipped)
    for lane, again in zip(roadmap.lane_list, back.lane_list, strict=True):
        for field in fields(Lane):
            np.testing.assert_equal(getattr(again, field.name), getattr(lane, field.name))
    np.testing.assert_equal(back.solid_lines, roadmap.solid_lines)
    for layer in ("drivable", "intersections", "crosswalks"):
        assert [a.wkb for a in getattr(back, layer)] == [a.wkb for a in getattr(roadmap, layer)]


def test_a_map_with_every_field_set():
    line = np.array([[0.0, FAR], [50.0, FAR]])
    edges = line + np.array([0, 1.7]), line - np.array([0, 1.7])
    ring = shapely.box(0, 0, 9, 9).difference(shapely.box(3, 3, 5, 5))
    plain = Lane("plain", line, *edges)
    outline = np.vstack([edges[0], edges[1][::-1]])
    full = Lane(
        "é", line, *edges, ("plain",), 8.9, LaneKind.BIKE, "g", -1, True, True, Sign.YIELD, -2.5,
        outline,
    )  # fmt: skip
    areas = {"drivable": [ring], "intersections": [ring.envelope], "crosswalks": [ring.buffer(1)]}
    roadmap = RoadMap(
        [plain, full], solid_lines=edges, driving_side=Side.LEFT, clipped=False, **areas
    )
    assert_map_survives(roadmap, ("g", "plain"))


@pytest.mark.parametrize("name", ["motorway", "city_junction", "left_hand_curve"])
def test_a_built_in_map(name):
    scenario = load_scenario(name)
    assert_map_survives(scenario.roadmap, scenario.route)


def test_recorded_maps(real_data):
    paths = [path for suffix in ("db", "pkl") for path in real_data.rglob(f"*.{suffix}")]
    assert paths
    for path in paths:
        scenario = load_scenario(path)
        assert_map_survives(scenario.roadmap, scenario.route)


def test_every_frame_of_an_hour_keeps_its_time_to_the_bit():
    times = [round(frame * FRAME_S, 6) for frame in range(36_000)]
    assert [to_seconds(stamped(msg.Tick(), time_s).header.stamp) for time_s in times] == times


@pytest.mark.parametrize("count", [0, 200])
def test_a_scene(count):
    random = np.random.default_rng(0)
    kinds = random.integers(len(Kind), size=count)
    agents = Agents(np.arange(count) + 2**40, kinds, FAR * random.normal(size=(count, 7)))
    ego = VehicleState(FAR, -FAR, 0.1, 13.3, -0.7, 0.02)
    scene = Observation(12.3, ego, agents, {"a": Light.RED, "b": Light.UNKNOWN})
    back = driving.to_observation(sent(driving.scene_msg(msg, scene)))
    assert (back.time_s, back.ego, back.lights) == (scene.time_s, ego, scene.lights)
    np.testing.assert_equal(vars(back.agents), vars(agents))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"agent_ids": [1], "agent_kinds": [0], "agent_states": [0.0] * 14}, "7 numbers"),
        ({"agent_ids": [1], "agent_states": [0.0] * 7}, "a kind"),
        ({"agent_ids": [1], "agent_kinds": [7], "agent_states": [0.0] * 7}, "not a kind"),
        ({"light_lanes": ["a"]}, "shorter"),
        ({"light_lanes": ["a"], "light_states": [4]}, "not a valid Light"),
    ],
)
def test_a_malformed_scene_is_not_misread(arrays, cause):
    with pytest.raises(ValueError, match=cause):
        driving.to_observation(msg.Scene(**arrays))


BUSY = Status(
    7.3,
    Progress(3, 1, Outcome.GAVE_UP, True, Side.LEFT, "true.then(Stop)\n", 2, "no gap"),
    Situation(9.1, 13.4, (Car(2**40, -1, -7.1, 2.2, 8.3),), frozenset(Flag), Side.LEFT),
    Planner.PULL_OVER,
    Planner.DECELERATE,
    "a red light",
    "a pedestrian",
    "the scene is late",
)


@pytest.mark.parametrize("status", [Status(0.0), BUSY])
def test_a_decision(status):
    decision = Decision(Control(-1 / 3, 0.01), status, FAR * np.arange(21.0).reshape(3, 7))
    assert driving.to_status(sent(driving.status_msg(msg, status, 1.5))) == status
    assert driving.to_control(sent(driving.control_msg(msg, decision))) == decision.control
    np.testing.assert_equal(to_rows(sent(driving.path_msg(msg, decision)).points, 7), decision.path)


def test_an_output():
    instructions = [
        Instruction(0.3, 'Über "links": $(x)\n🚗'),
        Instruction(0.3, "Nice day", plan=()),
        Instruction(0.3, plan=PLAN),
        Instruction(0.3, script="true.then(Stop)"),
    ]
    output = Output(
        [Heard(task, each) for task, each in enumerate(instructions, start=1)],
        [Order(3, PLAN, 2, "true.then(Cruise)", 0.3), Order(4)],
        [Reply(0.3, 0, "Driving on."), *(Reply(0.3, 2, "So.", outcome) for outcome in Outcome)],
    )
    message = sent(dialogue.output_msg(msg, output, 0.3, dict(enumerate("abcd", start=1))))
    assert dialogue.to_output(message) == output
    assert [heard.instruction.id for heard in message.heard] == list("abcd")
    assert [reply.instruction_id for reply in message.replies[:2]] == ["", "b"]


def test_a_plan_that_could_not_be_typed_is_refused():
    with pytest.raises(InputError, match="did you mean 'left'"):
        dialogue.to_instruction(msg.Instruction(plan=[msg.Step(action="lefft")]))


@pytest.mark.parametrize("kind", [Lane, Order, Progress, Situation, Status, Instruction, Reply])
def test_no_field_is_left_out_of_its_message(kind):
    carried = getattr(msg, kind.__name__).get_fields_and_field_types()
    assert {field.name for field in fields(kind)} - {"time_s"} <= carried.keys()


@pytest.mark.parametrize(
    ("message", "prefix", "enum"),
    [
        (msg.Lane, "KIND_", LaneKind),
        (msg.Lane, "SIGN_", Sign),
        (msg.Scene, "KIND_", Kind),
        (msg.Scene, "LIGHT_", Light),
        (msg.Reply, "OUTCOME_", Outcome),
    ],
)
def test_constants_match_their_enum(message, prefix, enum):
    constants = {name: getattr(message, name) for name in dir(message) if name.startswith(prefix)}
    assert constants == {prefix + member.name: member.value for member in enum}
