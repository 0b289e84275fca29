import json
import shutil
import socket
import subprocess
import sys

import pytest

from drive_stack.cli.main import main
from drive_stack.evaluation.bench.folder import open_folder
from drive_stack.evaluation.bench.options import BenchOptions
from tests.bench import highway

WITHOUT_MODEL = ["--scheduler", "template", "--no-words", "--latency", "0.3"]


def bench(*arguments):
    """In a process of its own, as Ray changes the one that it starts in."""
    command = [sys.executable, "-m", "drive_stack", "bench", "--json", *map(str, arguments)]
    return json.loads(subprocess.check_output(command))


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two roads")
    highway.write(folder / "a.xml", *highway.OPEN_ROAD)
    highway.write(folder / "b.xml", *highway.OPEN_ROAD[1:], length_m=4.01)
    (folder / "cut short.xml").write_text("<commonRoad timeStepSize='0.1'><lane")
    return [str(folder), "--pairs", "5", *WITHOUT_MODEL]


@pytest.fixture(scope="module")
def finished(arguments, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    return out, bench(*arguments, "--workers", 1, "--out", out)


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "out")


def refusal(capsys, *arguments):
    assert main(["bench", *map(str, arguments)]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    return printed.err


def test_a_run_fills_its_folder_despite_a_bad_file(finished):
    out, summary = finished
    assert (summary["pairs"], summary["realization"]) == (5, None)
    assert summary["realization_given_plan"] >= 0.8
    assert summary["scores"]["collision_free"] == 1
    assert sum(each["drawn"] for each in summary["classes"]) == 5
    assert "cut short.xml" in summary["notes"][0]
    assert json.loads((out / "summary.json").read_text()) == summary
    assert (out / "report.html").is_file()
    rows = [json.loads(line) for line in (out / "rows.jsonl").read_text().splitlines()]
    assert [(row["format"], row["index"]) for row in rows] == [(1, i) for i in range(5)]
    assert any(row["pair"]["plan"] in ([{"do": "left"}], [{"do": "right"}]) for row in rows)


def test_an_interrupted_run_resumes_on_other_workers(finished, arguments, out):
    lines = (out / "rows.jsonl").read_text().splitlines(keepends=True)
    kept = lines[0].replace('"sentence":"', '"sentence":"Kept. ')
    (out / "rows.jsonl").write_text(kept + lines[1] + lines[2][:90])
    assert bench(*arguments, "--workers", 2, "--out", out) == finished[1]
    assert sorted((out / "rows.jsonl").read_text().splitlines(True)) == sorted([kept, *lines[1:]])


def test_ray_gives_the_same_result(finished, arguments):
    pytest.importorskip("ray")
    assert bench(*arguments, "--ray", "local", "--workers", 2) == finished[1]


def test_a_folder_that_is_not_this_runs_is_refused(arguments, out, tmp_path, capsys):
    assert "seed 0, not 1" in refusal(capsys, *arguments, "--seed", 1, "--out", out)
    assert "neither empty" in refusal(capsys, *arguments, "--out", tmp_path)
    with open_folder(out, BenchOptions()):
        assert "another run" in refusal(capsys, *arguments, "--out", out)
    (out / "rows.jsonl").write_text('{"format": 2}\n')
    assert "format 2" in refusal(capsys, *arguments, "--out", out)
    (out / "rows.jsonl").write_text("[]\n")
    assert "rows.jsonl:1 is damaged" in refusal(capsys, *arguments, "--out", out)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (["--pairs", 0], "pairs is"),
        (["--pairs", 10**9], "pairs is"),
        (["--seed", -1], "seed is"),
        (["--workers", 0], "workers is"),
        (["--latency", "nan"], "latency is"),
        (["nowhere"], "no file or folder"),
        (["--type", "stopping"], "nuPlan logs"),
        (["--scheduler", "model", "--model", "nothing.gguf"], "no model"),
    ],
)
def test_bad_options_get_one_line(given, named, capsys):
    assert named in refusal(capsys, *WITHOUT_MODEL, *given)


def test_a_ray_address_with_nobody_there_is_refused_at_once(capsys):
    pytest.importorskip("ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "no Ray cluster answers" in refusal(capsys, *WITHOUT_MODEL, "--ray", address)


def test_with_no_instruction_each_scene_is_driven_once(arguments, capsys):
    assert main(["bench", arguments[0], "--no-instruction", "--workers", "1"]) == 0
    assert "pairs: 2, recordings: 2" in capsys.readouterr().out


def test_with_no_paths_scenes_are_generated(tmp_path):
    summary = bench("--pairs", 2, "--driver", "idm", "--workers", 1, "--out", tmp_path)
    assert (summary["realization"], summary["understood"]) == (0, None)
    failure = summary["failures"][0]
    assert failure["pair"]["source"].startswith("generated:")
    assert main(["report", str(tmp_path / failure["episode"]["folder"])]) == 0
