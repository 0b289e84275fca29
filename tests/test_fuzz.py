"""Whatever is done to a valid input, its reader gives a usable result or one printable line."""

import copy
import json
import math
import pickle
from functools import reduce
from operator import getitem
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.lanelet2 import document as lanelet2
from drive_stack.errors import InputError
from drive_stack.evaluation.scores.trajectory_file import read_trajectory
from drive_stack.model.labels import LABEL, plan_of
from drive_stack.outer.replies import promise
from drive_stack.world.plan import format_plan, parse_plan
from tests.autoware import lanelet_files
from tests.datasets import commonroad_files, scenarionet_files
from tests.datasets.roads import crossroads

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FLOATS = [0.001, 1e9, -1e300, math.nan, math.inf]
NUMBERS = [0, -1, 1, 3, 500, 10**400, *FLOATS]
WORDS = ["", "x", "none", "left", "1,5", "\x1b[2J\n"]
VALUES = [*NUMBERS, *WORDS, None, True, [], [[]], [0, 0], {}, {"x": 1}]
ARRAYS = [np.zeros(0), np.zeros((1, 2)), np.zeros((50, 2)), np.full((50, 3), np.nan)]
PIECES = st.text(max_size=2) | st.text("[]{}(),:;=!&*#|>'\"\\-+.e \t\n019", max_size=4)

PLANS = [
    "wait(3 s), overtake(side=left), gap(+10 m), speed(50 km/h)",
    '[{"do": "wait", "seconds": 3}, {"do": "overtake", "side": "left"}]',
]
SCENE = """\
format: 1
duration: 1
road:
  lanes: 2
  oncoming: 1
  speed_limit: 50 km/h
  pieces: [{length: 120}, {radius: 90, angle: 40}]
  solid_lines: [{between: [1, 2], start: 5, end: 20}]
  crosswalks: [45]
  junctions: [{position: 60, lights: [{colour: red, at: 0}]}]
ego: {lane: 1, position: 20, speed: 8, offset: 0, route: [left]}
actors: [{ahead: 15, speed: 5, length: 4, actions: [{at: 0, speed: 2, lane: 2, over: 3}]}]
pedestrians: [{ahead: 25, at: 0, speed: 1}]
junction_cars: [{comes_from: left, at: 1, speed: 8, junction: 1}]
traffic: {density: 3, speed: 9, waves: 0, seed: 1}
instructions: [{at: 0, say: Go left, plan: left}, {script: true.then(Stop)}]
"""
TRAJECTORIES = [
    {"trajectory": [[i / 10, i, 0, 0, 10] for i in range(3)], "options": {"start": 0}},
    {
        "ego": {"time_us": [0, 1e5, 2e5], "x": [0, 1, 2], "y": [0] * 3, "heading": [0] * 3},
        "plans": {"0": [[0, 0, 0, 0], [1e5, 1, 0, 0]]},
    },
]


def examples(count):
    return settings(
        derandomize=True,
        deadline=None,
        max_examples=count,
        suppress_health_check=[HealthCheck.too_slow],
    )


@st.composite
def mistyped(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(PIECES) + text[start + draw(st.integers(0, 6)) :]
    return text


def places(data, place=()):
    """The keys that lead to each part of nested dictionaries and lists."""
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in list(keys)[: None if isinstance(data, dict) else 3]:
        yield (*place, key)
        yield from places(data[key], (*place, key))


@st.composite
def altered(draw, original, values=VALUES):
    """With one part dropped or replaced, or one number of an array changed."""
    data = copy.deepcopy(original)
    *parents, key = draw(st.sampled_from(list(places(data))))
    parent, kind = reduce(getitem, parents, data), draw(st.integers(0, 5))
    if kind == 5:
        del parent[key]
    elif isinstance(parent[key], np.ndarray) and kind < 3:
        parent[key] = array = parent[key].astype(float)
        array.flat[draw(st.integers(0, array.size - 1))] = draw(st.sampled_from(FLOATS))
    else:
        parent[key] = draw(st.sampled_from(values))
    return data


@st.composite
def altered_xml(draw, original):
    """With one element dropped or doubled, or its text or an attribute changed."""
    root = copy.deepcopy(original)
    pairs = [(parent, child) for parent in root.iter() for child in parent]
    kinds = [(parent.tag, child.tag, child.get("k", "")) for parent, child in pairs]
    kind = draw(st.sampled_from(sorted(set(kinds))))
    parent, child = draw(
        st.sampled_from([p for p, k in zip(pairs, kinds, strict=True) if k == kind])
    )
    value = str(draw(st.sampled_from([*NUMBERS, *WORDS[:-1], 12, 13])))
    match draw(st.sampled_from(["text", "drop", "double", *child.attrib])):
        case "text":
            child.text = value
        case "drop":
            parent.remove(child)
        case "double":
            parent.append(child)
        case attribute:
            child.set(attribute, value)
    return ElementTree.tostring(root)


def attempt(read, source):
    """None if it is refused."""
    try:
        return read(source)
    except InputError as error:
        refusal = str(error)
    assert refusal.isprintable()
    return None


def check_map(roadmap):
    for lane in roadmap.lane_list:
        assert np.isfinite([*lane.path.points, *lane.left_edge, *lane.right_edge]).all()
        assert lane.speed_limit_mps is None or 0 < lane.speed_limit_mps < math.inf
        assert math.isfinite(lane.stop_line_m)


def check_scenario(path, content):
    path.write_bytes(content)
    if scenario := attempt(load_scenario, path):
        check_map(scenario.roadmap)
        assert np.isfinite(scenario.start).all()
        assert np.isfinite(scenario.tracks.states).all()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.fixture(scope="module")
def commonroad(folder):
    tag, fields = commonroad_files.tag, commonroad_files.fields
    phase = tag("cycleElement", fields(duration=5, color="red"))
    rules = fields(speedLimit=10), tag("trafficLightRef", ref=80)
    path = commonroad_files.write(
        folder / "whole.xml",
        *(commonroad_files.lanelet(lane, *rules) for lane in crossroads()),
        tag("trafficLight", tag("cycle", phase, fields(timeOffset=1)), id=80),
        commonroad_files.car("obstacle", 70, step_s=1.0),
        step_s=1.0,
    )
    return ElementTree.parse(path).getroot()


@pytest.fixture(scope="module")
def town(folder):
    drawing = lanelet_files.town()
    drawing.save(folder)
    return drawing.root


@examples(300)
@given(mistyped(PLANS) | altered(json.loads(PLANS[1])).map(json.dumps))
def test_plans(text):
    if plan := attempt(parse_plan, text):
        assert promise(plan).isprintable()
        assert [step.do for step in parse_plan(format_plan(plan))] == [step.do for step in plan]


@examples(100)
@given(st.from_regex(LABEL, fullmatch=True))
def test_every_label_that_the_model_can_write_is_a_plan_or_a_question(label):
    if plan := plan_of(label):
        assert [step.do for step in plan] == [step.split("(")[0] for step in label.split(", ")]


@examples(150)
@given(mistyped([SCENE]) | altered(yaml.safe_load(SCENE)).map(yaml.safe_dump))
def test_scenario_files(folder, text):
    check_scenario(folder / "scene.yaml", text.encode())


@examples(25)
@given(st.data())
def test_commonroad_files(folder, commonroad, data):
    check_scenario(folder / "scene.xml", data.draw(altered_xml(commonroad)))


@examples(30)
@given(st.data())
def test_lanelet2_maps(folder, town, data):
    (folder / lanelet2.MAP_FILE).write_bytes(data.draw(altered_xml(town)))
    if found := attempt(lanelet2.read, folder):
        check_map(found.roadmap)


@examples(40)
@given(altered(scenarionet_files.scene(), VALUES + ARRAYS))
def test_pickles(folder, scene):
    check_scenario(folder / "scene.pkl", pickle.dumps(scene))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("map_features", "14", "speed_limit_kmh"), math.inf),
        (("metadata", "ts", 9), math.inf),
        (("tracks", 9, "state", "position", (20, 0)), math.inf),
        (("tracks", 9, "state", "heading", 20), 1e300),
    ],
)
def test_pickles_with_wild_numbers(folder, place, value):
    scene = scenarionet_files.scene()
    reduce(getitem, place[:-1], scene)[place[-1]] = value
    check_scenario(folder / "scene.pkl", pickle.dumps(scene))


def test_a_pickle_cannot_make_an_array_of_raw_pointers(folder):
    class Forged:
        def __reduce__(self):
            return np.ndarray, ((1,), np.dtype(object), bytes(8))

    scenarionet_files.write(folder / "scene.pkl", scenarionet_files.scene() | {"id": Forged()})
    with pytest.raises(InputError, match="is damaged"):
        load_scenario(folder / "scene.pkl")


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [(".//duration", "0", "cycle of no length"), (".//speedLimit", "-1", "negative speed limit")],
)
def test_commonroad_rules_that_make_no_sense(folder, commonroad, path, text, cause):
    root = copy.deepcopy(commonroad)
    root.find(path).text = text
    ElementTree.ElementTree(root).write(folder / "scene.xml")
    with pytest.raises(InputError, match=cause):
        load_scenario(folder / "scene.xml")


@examples(100)
@given(st.sampled_from(TRAJECTORIES).flatmap(altered))
def test_trajectories(folder, document):
    (folder / "driven.json").write_text(json.dumps(document))
    trajectory = attempt(read_trajectory, str(folder / "driven.json"))
    if trajectory and trajectory.motion is not None:
        assert np.isfinite(trajectory.states).all()
