import argparse
import json

import pytest

from drive_stack.cli import run, score
from drive_stack.datasets.catalog import load_scenario
from drive_stack.errors import InputError
from tests.evaluation.driving import centres, drive

SCENE = """\
format: 1
duration: 8
road: {lanes: 2, speed_limit: 20}
ego: {lane: 1, speed: 10}
actors: [{ahead: 60}]
"""
FOLLOWED = "format: 1\nduration: 10\nego: {speed: 10}\nactors: [{ahead: -25, speed: 10}]\n"


@pytest.fixture
def command(capsys):
    def call(module, *words):
        parser = argparse.ArgumentParser()
        module.add_arguments(parser)
        module.run(parser.parse_args([str(word) for word in words]))
        return capsys.readouterr()

    return call


@pytest.fixture
def scene_file(tmp_path):
    path = tmp_path / "parked car.yaml"
    path.write_text(SCENE)
    return path


@pytest.fixture
def scored(command, scene_file, tmp_path):
    def call(document, *options):
        path = tmp_path / "trajectory.json"
        text = document if isinstance(document, str) else json.dumps(document, indent=1)
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
        return command(score, scene_file, "--trajectory", path, *options)

    return call


@pytest.fixture
def driven(scene_file):
    return drive(load_scenario(scene_file), seconds=8.0)


def rows(driven):
    poses = centres(driven).tolist()
    return [
        [t, *pose, v] for t, pose, v in zip(driven.time_s, poses, driven.ego[:, 3], strict=True)
    ]


def columns(driven):
    named = dict(zip(("x", "y", "heading"), driven.ego.T.tolist(), strict=False))
    return {"time_us": [1_600_000_000_000_000 + round(t * 1e6) for t in driven.time_s], **named}


def test_both_forms_score_alike(scored, driven):
    by_rows = json.loads(scored({"trajectory": rows(driven)}, "--json").out)
    by_columns = json.loads(scored({"ego": columns(driven)}, "--json").out)
    assert by_rows["scores"] == by_columns["scores"]
    assert by_rows["scores"]["collision_free"] == 0
    assert [(hit["time_s"], hit["at_fault"]) for hit in by_rows["collisions"]] == [(5.6, True)]


def test_a_short_trajectory_is_scored_with_a_warning(scored, driven):
    printed = scored({"trajectory": rows(driven)[:20]})
    assert "closed_loop              1" in printed.out
    assert "20 frames" in printed.err


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda d: "{", "Invalid JSON"),
        (lambda d: [], "should be an object"),
        (lambda d: {}, "holds no"),
        (lambda d: {"format": 2, "trajectory": rows(d)}, "format"),
        (lambda d: {"trajectory": rows(d)[:1]}, "two rows"),
        (lambda d: {"trajectory": rows(d)[::2]}, "0.2 s apart"),
        (lambda d: {"trajectory": [row[:4] for row in rows(d)]}, r"trajectory\[0\]"),
        (lambda d: {"trajectory": [[*row[:4], float("nan")] for row in rows(d)]}, "finite"),
        (lambda d: {"trajectory": [[t, x + 500, *rest] for t, x, *rest in rows(d)]}, "500.0 m"),
        (lambda d: {"trajectory": [[t / 10, *rows(d)[0][1:]] for t in range(99)]}, "cut it"),
        (lambda d: {"trajectory": rows(d), "ego_states": (d.ego + 1).tolist()}, "does not follow"),
        (lambda d: {"ego": columns(d) | {"vx": [1, 2]}}, "differ in length"),
        (lambda d: {"plans": {"0": [[0, 0, 0, 0], [0, 1, 0, 0]]}}, "do not increase"),
        (lambda d: {"plans": {"0": [[0, 0, 0, 0], [1, 1, 0, 0]]}}, "starts far"),
    ],
)
def test_a_bad_file_gets_one_line(scored, driven, damage, cause):
    with pytest.raises(InputError, match=cause) as caught:
        scored(damage(driven))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("traffic", ["reactive", "replay"])
def test_a_runs_own_result_scores_the_same(command, tmp_path, traffic):
    scenario, out = tmp_path / "followed.yaml", tmp_path / "run"
    scenario.write_text(FOLLOWED)
    options = "--plan", "stop", "--scheduler", "template", "--traffic", traffic, "--out", out
    result = json.loads(command(run, scenario, *options, "--json").out)
    again = json.loads(command(score, scenario, "--trajectory", out / "result.json", "--json").out)
    assert again["scores"] == result["scores"]
    assert bool(again["collisions"]) == (traffic == "replay")


def test_a_golden_file_with_its_plans(command, real_data):
    folder = real_data / "nuplan_format"
    golden = next(folder.glob("golden/*.log_replay.json"))
    answers = json.loads(golden.read_text())
    log = folder / "nuplan-v1.1/splits/mini" / f"{answers['log']}.db"
    card = json.loads(command(score, log, "--trajectory", golden, "--plans", "--json").out)
    assert card["scores"]["closed_loop"] == pytest.approx(answers["score"])
    assert card["open_loop"]["score"] == pytest.approx(1, abs=0.001)
    assert len(card["scenes"]) == 3
