import json
import shutil
import subprocess
import sys
from argparse import ArgumentParser

import pytest

from drive_stack.cli import scenarios
from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.listing import list_scenarios
from drive_stack.errors import InputError
from tests.datasets import commonroad_files, nuplan_files, scenarionet_files

FILES = ["nuplan-v1.1/splits/mini/drive.db", "other sets/Town.XML", "other sets/scene.pkl"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    nuplan_files.write_data_set(root)
    (root / "other sets").mkdir()
    commonroad_files.write(root / FILES[1])
    scenarionet_files.write(root / FILES[2])
    scenarionet_files.write(root / "other sets/dataset_summary.pkl", {})
    (root / "package.xml").write_text("<package/>")
    return root


def command(capsys, *words):
    parser = ArgumentParser()
    scenarios.add_arguments(parser)
    scenarios.run(parser.parse_args(map(str, words)))
    return capsys.readouterr()


def frames(listing):
    return [int(entry.token, 16) for entry in listing.entries]


def test_everything_listed_in_a_folder_loads_and_foreign_files_are_reported(root, capsys):
    printed = command(capsys, root, "--json")
    rows = json.loads(printed.out)
    assert [(row["format"], row["type"]) for row in rows] == [
        ("nuplan", "starting_left_turn"),
        ("nuplan", "changing_lane"),
        ("commonroad", None),
        ("scenarionet", None),
    ]
    for row in rows:
        assert load_scenario(row["source"], token=row["token"], maps=root / "maps").route
    assert "package.xml is not a commonroad file" in printed.err


def test_vehicles_are_listed_with_their_times(root, capsys):
    assert "70  0.0 to 10.0 s" in command(capsys, root / FILES[1], "--vehicles").out


def test_without_a_path_the_built_in_scenarios_are_listed(capsys):
    rows = json.loads(command(capsys, "--json").out)
    assert load_scenario(rows[0]["source"].upper()).roadmap.lanes


def test_a_seed_gives_one_scene():
    assert load_scenario("generated:7").start == load_scenario("Generated: 7").start


def test_a_type_matches_any_of_a_frame_s_tags(root):
    assert frames(list_scenarios(root, types=["Changing_Lane"])) == [400, 500]
    with pytest.raises(InputError, match="no scenarios found"):
        list_scenarios(root, types=["stationary"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("scenario_tokens: [0000000000000190, '00000000000001F4']", [400, 500]),
        (
            "\ufeff_target_: x\r\nscenario_types:\r\n- starting_left_turn\r\nlog_names: null\r\n",
            [400],
        ),
        ("scenario_types: changing_lane\nremove_invalid_goals: true", [400]),
        ("num_scenarios_per_type: 2\nmap_names: [us-ma-boston]", [320, 400, 500, 561]),
        ("limit_total_scenarios: 3\nlog_names: [drive]", [320, 400, 500]),
        ("limit_total_scenarios: 0.001", [400]),
        ("scenario_types: [unknown]\ntimestamp_threshold_s: 10", [320, 520, 720]),
    ],
)
def test_a_devkit_filter_selects_scenarios(root, tmp_path, text, expected):
    (tmp_path / "filter.yaml").write_text(text, encoding="utf-8")
    assert frames(list_scenarios(root, filter_file=tmp_path / "filter.yaml")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scenario_type: [a]", "did you mean 'scenario_types'"),
        ("ego_displacement_minimum_m: 5", "not supported; set it to null"),
        ("num_scenarios_per_type: many", "num_scenarios_per_type: should be"),
        ("limit_total_scenarios: 2.5", "or a share below 1"),
        ("log_names: [other]", "no scenarios found"),
        ("map_names: [other]", "no scenarios found"),
        ("log_names: [a]\nlog_names: [b]", "given twice"),
        ("a: [", "line 1"),
        ("", "expected keys"),
    ],
)
def test_a_filter_that_cannot_be_followed_is_refused(root, tmp_path, text, message):
    (tmp_path / "filter.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        list_scenarios(root, filter_file=tmp_path / "filter.yaml")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["empty", "truncated", "text", *FILES])
def test_a_damaged_or_foreign_file_gets_one_line(root, tmp_path, name, damage):
    whole, path = (root / name).read_bytes(), tmp_path / (root / name).name
    if damage in FILES:
        shutil.copy(root / (damage if damage != name else "package.xml"), path)
    else:
        path.write_bytes(
            {"empty": b"", "truncated": whole[: len(whole) // 2], "text": b"hi\n"}[damage]
        )
    for opener in (load_scenario, list_scenarios):
        with pytest.raises(InputError, match=rf"\A.*{path.name} is damaged or is not .*\Z"):
            opener(path)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("absent.db", {}, "there is no file absent.db"),
        ("absent.yaml", {}, "there is no file absent.yaml"),
        ("nowhere", {}, "is not a scenario; give"),
        ("generated:x", {}, "no usable seed"),
        ("generated:1", {"ego": "3"}, "not a recording"),
        ("other sets", {}, "is a folder"),
        (FILES[1], {"token": "ab"}, "leave out the token"),
    ],
)
def test_a_source_that_makes_no_sense_is_refused(root, monkeypatch, source, options, message):
    monkeypatch.chdir(root)
    with pytest.raises(InputError, match=message):
        load_scenario(source, **options)


def test_importing_the_catalog_imports_no_reader(request):
    code = "import sys, drive_stack.datasets.catalog; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=request.config.rootpath, check=True)
