import json

import pytest

from drive_stack.cli.main import main
from drive_stack.datasets.catalog import load_scenario
from drive_stack.errors import InputError
from drive_stack.perf import grid, mpc, process
from drive_stack.perf.figures import Figure, Trial
from drive_stack.perf.nuplan_files import MAP_FILE, layers_of, write_log, write_map


@pytest.mark.parametrize(
    ("value", "goal", "ending"),
    [
        (2.5, {"at_most": 2.5}, "at most 2.5: met"),
        (2.6, {"at_most": 2.5}, "at most 2.5: missed"),
        (20, {"at_least": 20}, "at least 20: met"),
        (19, {"at_least": 20}, "at least 20: missed"),
        (19, {}, "19.00 ms"),
    ],
)
def test_a_figure_says_whether_it_meets_its_goal(value, goal, ending):
    assert str(Figure("tick", value, "ms", **goal)).endswith(ending)


def test_json_stands_alone_on_standard_output(capsys):
    assert main(["perf", "--only", "crowd", "--json"]) == 0
    few, many, ratio = json.loads(capsys.readouterr().out)
    assert ratio["value"] == many["value"] / few["value"]
    assert (ratio["part"], ratio["met"]) == ("crowd", ratio["value"] <= 3)


def test_one_step_of_the_mpc_drives_as_cheaply_as_ipopt(tmp_path):
    *_, extra_cost = mpc.measure(Trial(tmp_path))
    assert abs(extra_cost.value) < 1


def test_a_scenario_holds_only_its_own_part_of_a_city(tmp_path):
    lanes = grid.city(9)
    write_map(tmp_path / MAP_FILE, layers_of(lanes, 5.0))
    write_log(tmp_path / "drive.db", grid.drive(street=1, seconds=100))
    scenario = load_scenario(str(tmp_path / "drive.db"))
    assert 100 < len(scenario.roadmap.lanes) < len(lanes) / 2
    assert scenario.route
    assert len(scenario.tracks.at(0)) == grid.CARS + grid.WALKERS


def test_memory_counts_what_a_command_starts():
    child = "import time; held = b'x' * 200_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert process.python("-c", parent).megabytes > 200


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(InputError, match="no_such_file"):
        process.drive_stack("check", "no_such_file")
