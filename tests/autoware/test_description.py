import pytest

from drive_stack.cli.main import main
from drive_stack.ros.autoware import description
from drive_stack.ros.autoware.description import describe_autoware
from drive_stack.ros.autoware.parameters import Adapter
from drive_stack.world.side import Side
from tests.autoware.lanelet_files import town


@pytest.fixture(scope="module")
def map_path(tmp_path_factory):
    return str(town().save(tmp_path_factory.mktemp("map")))


def test_every_node_gets_the_parameters_that_it_needs(map_path, tmp_path):
    file = tmp_path / "my car.yaml"
    file.write_text("/**:\n  ros__parameters:\n    output: Control\n    wheelbase_m: 2.79\n")
    arguments = {"map_path": map_path, "params_file": str(file), "namespace": "/car"}
    commands = {each.name: set(each.command) for each in describe_autoware(arguments)}
    for name in ("inner_loop", "backstop", "autoware_inputs", "autoware_outputs"):
        assert {"wheelbase_m:=2.79", "steer_lag_s:=0.4", "__ns:=/car"} <= commands[name]
    assert 'output:="control"' in commands["autoware_outputs"]


def test_the_driving_side_may_be_given(map_path):
    assert description.read_map(Adapter(map_path)).roadmap.driving_side is Side.RIGHT
    left = Adapter(map_path, driving_side="Left")
    assert description.read_map(left).roadmap.driving_side is Side.LEFT


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("map_path:=", "give Autoware's map folder"),
        ("map_path:=nowhere", "there is no map at nowhere"),
        ("output:=both", "output is trajectory or control"),
        ("control_topic:=/control/command/control_cmd", "bypass Autoware's command gate"),
        ("route_topic:=my route", "route_topic is a full name"),
        ("route_topic:=/planning/trajectory", "the same name"),
        ("ouput:=control", "did you mean 'output'"),
        ("view:=false", "autoware_absent_msgs is not installed"),
    ],
)
def test_bad_input_starts_no_node(map_path, monkeypatch, capsys, word, cause):
    monkeypatch.setattr(description, "MESSAGES", ["autoware_absent_msgs"])
    assert main(["autoware", f"map_path:={map_path}", word]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
