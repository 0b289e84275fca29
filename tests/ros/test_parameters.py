import sys

import pytest
import rclpy
import yaml
from rclpy.node import Node

from drive_stack.cli.main import main
from drive_stack.inner.settings import Settings
from drive_stack.options import Options
from drive_stack.ros.arguments import (
    DEFAULTS_FILE,
    PARAMS_FILE,
    VEHICLE_FILE,
    launch_arguments,
    vehicle_arguments,
)
from drive_stack.ros.description import describe
from drive_stack.ros.node import read_parameters
from drive_stack.ros.parameters import GROUPS, Timing, gather, names_of, values_of

HEAD = "/**:\n  ros__parameters:\n"


@pytest.fixture
def params_file(tmp_path):
    def write(text):
        path = tmp_path / "my params.yaml"
        path.write_bytes(text.encode())
        return str(path)

    return write


def test_the_files_hold_the_defaults_of_the_code():
    simulation, vehicle = (
        yaml.safe_load(path.read_text())["/**"]["ros__parameters"]
        for path in (DEFAULTS_FILE, VEHICLE_FILE)
    )
    assert simulation | vehicle == dict(
        item for kind in GROUPS for item in values_of(kind()).items()
    )


def test_the_files_describe_every_parameter():
    names = {name for kind in GROUPS for name in names_of(kind)}
    described = launch_arguments() + vehicle_arguments()
    assert {argument.name for argument in described} == names | {PARAMS_FILE}


def test_arguments_override_the_users_file_which_overrides_ours(params_file):
    path = params_file(HEAD + "    headway_s: 2\n    latency: 1\n    realtime: false\n")
    given = gather({"params_file": path, "latency": "3", "cruise": "hold"}, launch_arguments())
    options, settings, timing = map(given.group, (Options, Settings, Timing))
    assert options == Options(latency=3.0, cruise="hold")
    assert settings == Settings(cruise="hold", headway_s=2.0)
    assert timing == Timing(realtime=False)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff/**:\r\n  ros__parameters:\r\n    headway_s: 2\r\n    traffic: replay\r\n",
        "/**:\n\tros__parameters:\n\t\tHeadway_S: '2.0'\n\t\ttraffic: Replay\n",
        "/**/inner_loop: {ros__parameters: {headway_s: 2}}\n"
        "bridge: {ros__parameters: {traffic: replay}}",
    ],
)
def test_a_file_as_people_save_it(params_file, text):
    given = gather({"params_file": params_file(text)}, launch_arguments())
    assert (given.group(Options).traffic, given.group(Settings).headway_s) == ("replay", 2.0)


def refusal(capsys, *words):
    assert main(["launch", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "    headway: 2\n", "no parameter 'headway'; did you mean 'headway_s'?"),
        (HEAD + "    headway_s: wide\n", "my params.yaml, headway_s: should be a valid number"),
        (HEAD + "    headway_s: [1]\n", "headway_s: expected text"),
        (HEAD + "    headway_s: -1\n", "headway_s must be a positive number"),
        ("headway_s: 2\n", "start it with the lines '/**:'"),
        ("/**:\n  ros_parameters:\n    headway_s: 2\n", "may hold only 'ros__parameters'"),
        ("inner_lop:\n  ros__parameters:\n    headway_s: 2\n", "no node 'inner_lop'"),
        ("- a list\n", "not a ROS parameter file"),
    ],
)
def test_a_bad_file(capsys, params_file, text, cause):
    assert cause in refusal(capsys, f"params_file:={params_file(text)}")


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("scenaro:=motorway", "did you mean 'scenario'?"),
        ("say:=Left", "did you mean 'instruction'?"),
        ("scenario=motorway", "write NAME:=VALUE"),
        ("realtime:=maybe", "realtime: should be a valid boolean"),
        ("traffic:=heavy", "reactive or replay"),
        ("params_file:=absent.yaml", "cannot read absent.yaml"),
        ("instruction:=caf\udce9", "not UTF-8"),
        pytest.param("instruction:=" + "a" * 10_001, "shorten it", id="long"),
    ],
)
def test_a_bad_argument(capsys, word, cause):
    assert cause in refusal(capsys, word)


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("scenario:=motorway", "no parameter 'scenario'"),
        ("rate_hz:=51", "rate_hz is from 10 to 50"),
        ("width_m:=1850", "width_m is from 1 to 2.6"),
        ("max_brake_mps2:=nan", "max_brake_mps2 is from 6"),
        ("wheelbase_m:=4.5", "more than length_m"),
        ("namespace:=my car", "a ROS name"),
        ("remap:=scenes:=/fused", "cannot remap 'scenes:=/fused'"),
        ("model:=absent.gguf", "there is no model at"),
    ],
)
def test_a_bad_argument_for_a_vehicle(capsys, word, cause):
    assert cause in refusal(capsys, "vehicle", word)


@pytest.mark.parametrize("words", [["launch"], ["say", "Left"]])
def test_without_ros_the_remedy_is_named(capsys, monkeypatch, words):
    monkeypatch.setitem(sys.modules, "drive_msgs", None)
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "pip install the folder ros2_ws/src/drive_msgs" in line


@pytest.mark.parametrize(
    "text",
    [
        *["no", "50", "1e3", "null", "", " ", "[left]", "a: b # c", "x:=y", "--", "-p"],
        *["$(x) ${HOME} `y`", """It's "fine" \\n""", "two\nlines\t", "Über 🚗\x7f\x85\u2028"],
        pytest.param("word " * 2000, id="long"),
    ],
)
@pytest.mark.usefixtures("ros")
def test_text_reaches_a_node_as_it_was_typed(text):
    bridge = describe({"instruction": text, "ego": "007", "latency": "1e-05"})[0]
    node = Node(
        bridge.name, cli_args=bridge.command, automatically_declare_parameters_from_overrides=True
    )
    assert read_parameters(node, Options) == Options(say=text, ego="007", latency=1e-5)
    (changed,) = node.set_parameters([rclpy.Parameter("instruction", value="other")])
    assert not changed.successful
    node.destroy_node()
