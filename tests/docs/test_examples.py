"""Follows each page from top to bottom, in a folder that holds what a reader would bring."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from drive_stack.cli.launch import read_assignments
from drive_stack.cli.main import build_parser, main
from drive_stack.datasets.catalog import load_scenario
from drive_stack.datasets.synthetic.scenario_file import BUILT_IN
from drive_stack.devkit.instructions import read_instructions
from drive_stack.recording.instructions_file import amended
from drive_stack.ros.arguments import launch_arguments, vehicle_arguments
from drive_stack.ros.autoware.parameters import autoware_arguments
from drive_stack.ros.parameters import gather
from schedulingdsl import parse
from tests.datasets import commonroad_files, nuplan_files
from tests.datasets.roads import crossroads
from tests.docs.manual import PAGES, Example, code_spans, commands, examples

# The other commands take minutes, or need nodes or torch, so they are only parsed.
QUICK = {"check", "replay", "report", "run", "scenarios", "score", "understand"}
SLOW = {"--gif", "runs/bench", "runs/demo"}  # Animations, and the folders of slow commands.

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def belongings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    nuplan_files.write_data_set(folder).rename(folder / "LOG.db")
    times_s = [frame / 10 for frame in range(50)]
    ego = load_scenario(folder / "LOG.db").start
    rows = [[time_s * 1e6, ego.x + 2 * time_s, ego.y, 0] for time_s in times_s]
    columns = dict(zip(("time_us", "x", "y", "heading"), zip(*rows, strict=True), strict=True))
    (folder / "planner.json").write_text(json.dumps({"ego": columns, "plans": {0: rows}}))
    (folder / "my_car.yaml").write_text("/**: {ros__parameters: {wheelbase_m: 2.8}}")

    for name in ("data", "recordings"):
        (folder / name).mkdir()
    shutil.copy(BUILT_IN["motorway"], folder / "recordings")
    lanes = map(commonroad_files.lanelet, crossroads())
    car = commonroad_files.car("obstacle", 680, 0.1)
    commonroad_files.write(folder / "data/US101.xml", *lanes, car)
    return folder


@pytest.fixture
def reader(belongings, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(belongings, tmp_path / "reader"))


def check_arguments(words):
    arguments = build_parser().parse_args(words)
    if words[:2] == ["launch", "vehicle"]:
        gather(read_assignments(arguments.words[1:]), vehicle_arguments())
    elif offered := {"launch": launch_arguments, "autoware": autoware_arguments}.get(words[0]):
        gather(read_assignments(arguments.words), offered())


def load_yaml(text):
    """Its keys tell what kind of file it is."""
    path, content = Path("example.yaml"), yaml.safe_load(text)
    path.write_text(text)
    if "ros__parameters" in text:
        return gather({"params_file": str(path)}, launch_arguments())
    if content.keys() - {"format", "keep", "instructions"}:
        return load_scenario(path)
    if "token" in content["instructions"][0]:
        return read_instructions(path)
    return amended(load_scenario("slow_truck"), str(path))


LOADERS = {"json": json.loads, "schedulingdsl": parse, "yaml": load_yaml}


@each_page
def test_the_examples_work(page, reader, monkeypatch, capsys):
    for example in examples(page):
        if example.language == "python":
            exec(example.text, {})
        elif example.language in LOADERS:
            assert LOADERS[example.language](example.text)
        for words, stdin, shown in commands(example):
            check_arguments(words)
            if words[0] not in QUICK or SLOW.intersection(words):
                continue
            Path("stdin").write_text(stdin)
            capsys.readouterr()
            with open("stdin") as file:
                monkeypatch.setattr("sys.stdin", file)
                code = main(words)
            printed = "".join(capsys.readouterr())
            assert code == 0 if shown is None else printed == shown, f"{words}: {printed}"


@each_page
def test_the_commands_in_the_text_parse(page, reader, capsys):
    """A sentence may name a command without the arguments that it needs."""
    spans = "\n".join(span.replace("…", "") for span in code_spans(page))
    for command in commands(Example("sh", spans)):
        with suppress(SystemExit):
            check_arguments(command.words)
        error = capsys.readouterr().err
        assert not error or re.search("are required|expected one argument", error), error


def test_commands_are_found_in_every_form():
    shell = Example(
        "sh",
        "make demo\n"
        "X=1 drive-stack run a \\\n  --say 'b c'   # it's drive-stack d\n"
        "echo 'e f' | drive-stack check -\n"
        'python "$(which ros2)" launch drive_stack vehicle.launch.py g:=1\n',
    )
    assert list(commands(shell)) == [
        (["run", "a", "--say", "b c"], "", None),
        (["check", "-"], "e f\n", None),
        (["launch", "vehicle", "g:=1"], "", None),
    ]
    console = Example("console", "$ drive-stack a\nb\nc\n$ drive-stack d\n")
    assert list(commands(console)) == [(["a"], "", "b\nc\n"), (["d"], "", "")]
