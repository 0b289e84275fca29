import numpy as np
import pytest

from drive_stack.datasets.synthetic.scenario_file import BUILT_IN, describe, from_mapping, load
from drive_stack.errors import InputError
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction

CLEAN = """\
format: 1
road:
  speed_limit: 25
  kerbside: bike_lane
ego:
  speed: 10
actors:
  - {ahead: 30, speed: 5}
"""
STRAIGHT, CORNER = {"length": 200}, {"radius": 50, "angle": 90}
TWO = [{"position": 150}, {"position": 300}]
JUNCTION = {"junctions": [{"position": 200}]}


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "my scene.yaml"
        path.write_bytes(text.encode())
        return load(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("  ", "\t"),
        CLEAN.upper(),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("_", " "),
        CLEAN.replace("25", "90km/h").replace("10", "36 KPH").replace("30", "0.03 km"),
        CLEAN + "pedestrians:\n",
        f"```yaml\n{CLEAN}```\n",
        CLEAN.replace("30", "30 Metres").replace("10", "10*m / s"),
    ],
)
def test_a_file_as_people_type_it_reads_like_the_clean_one(read, text):
    clean, typed = read(CLEAN), read(text)
    assert typed.name == "my scene"
    assert typed.start == pytest.approx(clean.start)
    assert typed.tracks.states == pytest.approx(clean.tracks.states)
    assert [lane.kind for lane in typed.roadmap.lane_list] == [
        lane.kind for lane in clean.roadmap.lane_list
    ]
    assert typed.roadmap.lane_list[0].speed_limit_mps == pytest.approx(25)


@pytest.mark.parametrize("words", ["no", "50", "010", "1:30", "null", "Yes", "2024-01-02", "1.50"])
def test_words_stay_as_typed(read, words):
    assert read(f"format: 1\ninstructions:\n  - say: {words}\n").instructions[0].text == words


def test_instructions_come_in_order_of_time():
    given = [
        {"at": 9, "script": "true.then(Stop)"},
        {"at": "2 s", "plan": "wait(3 s), left"},
        {"say": 50, "plan": "none"},
    ]
    assert from_mapping({"format": 1, "instructions": given}, "test").instructions == (
        Instruction(0, "50", ()),
        Instruction(2, plan=parse_plan("wait(3 s), left")),
        Instruction(9, script="true.then(Stop)"),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected keys with values"),
        ("duration: 5", "format: this key is required"),
        ("format: 2\nweather: rain", "has format 2"),
        ("format: 1\nroad: [", "line 2"),
        ("format: 1\nego: {lane: 1}\nEgo: {lane: 2}", "line 3: 'ego' is given twice"),
        ("format: 1\nego: \0", "cannot be read as YAML"),
        ("format: 1\nego: " + "[" * 3000, "cannot be read as YAML"),
        ("format: 1\nego: {speed: 1,5}", "line 2: '5' stands alone .* numbers without one"),
        ("format: 1\ninstructions: [{say: Left, please}]", "'please' stands alone .* in quotes"),
        ("format: 1\ninstructions:\n- script: ! is_stopped.then(Stop)", "line 3: .* in quotes"),
        ("format: 1\nego: !!bool x", "for a tag"),
        ("```\nformat: 1\nego:\n\tlane: 1\n    speed: 3", "line 5: .* or with tabs, not both"),
        ('format: 1\n"a\\e[2J": 1', r"a \[2j: there is no such key"),
        ("#" * 200_001, "over 200,000 characters"),
    ],
    ids=lambda text: text[:30].replace("\0", ""),
)
def test_a_bad_file_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"actors": [{"ahed": 5}]}, "actors, entry 1, ahed: .* did you mean 'ahead'"),
        ({"traffic": {"weather": 1}}, "the keys are density, speed"),
        ({"ego": {"speed": "50 m"}}, "ego, speed: cannot read '50 m'.*km/h"),
        ({"ego": {"speed": "1,5"}}, "cannot read '1,5'"),
        ({"ego": {"speed": float("nan")}}, "cannot read 'nan'"),
        ({"ego": {"speed": 100}}, "100 m/s is out of range"),
        ({"ego": {"lane": 3}}, "no lane 3 for the ego"),
        ({"ego": {"position": 2000}}, "on a road of 1000 m"),
        ({"ego": {"offset": 2}}, "out of its lane"),
        ({"ego": {"route": ["left"]}}, "0 junctions ahead"),
        ({"road": {"drive_on": "up"}}, "'left' or 'right'"),
        ({"road": {"pieces": []}}, "give it pieces"),
        ({"road": {"pieces": [{"radius": 50}]}}, "a radius and an angle"),
        ({"road": {"pieces": [{"radius": 4, "angle": 90}]}}, "too tight"),
        ({"road": {"pieces": [{"radius": 400, "angle": 90}], **JUNCTION}}, "fit on a straight"),
        ({"road": {"junctions": [{"position": 200}, {"position": 210}]}}, "too near"),
        ({"road": {"lanes": 3, "lane_end": {"lane": 2, "position": 300}}}, "cannot end"),
        ({"road": {"lane_end": {"lane": 1, "position": 150}, **JUNCTION}}, "after the last"),
        ({"road": {"solid_lines": [{"between": [2, 3]}]}}, "not neighbours"),
        ({"road": {"solid_lines": [{"between": [1, 2], "start": 9, "end": 5}]}}, "forwards"),
        ({"road": {"pieces": [STRAIGHT, {"radius": 50, "angle": 270}, STRAIGHT]}}, "comes round"),
        ({"road": {"pieces": [STRAIGHT, CORNER, STRAIGHT], "junctions": TWO}}, "into each other"),
        ({"road": {"crosswalks": [5000]}}, "beyond the road"),
        ({"actors": [{"ahead": 5, "oncoming": True}]}, "needs an oncoming lane"),
        ({"actors": [{"ahead": 5000}]}, "car_1 is never on the map"),
        ({"actors": [{"ahead": 9, "kind": "cone", "speed": 1}]}, "cannot move"),
        ({"actors": [{"ahead": 9, "actions": [{"lane": 2}]}]}, "give it a speed"),
        ({"actors": [{"ahead": 9, "name": "a"}, {"ahead": 19, "name": "a"}]}, "already in use"),
        ({"pedestrians": [{"ahead": -500}]}, "beyond an end"),
        ({"junction_cars": [{"comes_from": "left", "at": 1}]}, "needs junction 1"),
        ({"instructions": [{"at": 1}]}, "give 'say'"),
        ({"instructions": [{"plan": "lefft"}]}, "did you mean 'left'"),
        ({"instructions": [{"script": "true.then(Stopp)"}]}, "entry 1: line 1, .* mean Stop"),
        ({"instructions": [{"at": 30, "say": "hi"}]}, "after the end"),
        ({"duration": 600, "traffic": {"density": 99}, "road": {"lanes": 8}}, "up to 333 road"),
    ],
)
def test_a_mistake_is_named_in_one_line(keys, message):
    with pytest.raises(InputError, match=f"^test.*{message}.*$"):
        from_mapping({"format": 1, **keys}, "test")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_has_labelled_words_and_road_to_the_end(name):
    scenario = load(BUILT_IN[name])
    (instruction,) = scenario.instructions
    assert instruction.text
    assert instruction.plan
    assert describe(BUILT_IN[name])
    match = scenario.roadmap.match(scenario.expert[:, :2], scenario.expert[:, 2])
    assert np.all(match.overshoot < 0.5)
