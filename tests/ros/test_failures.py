"""Nodes that die, launches that are stopped, and input that only a node can find wrong."""

import shutil
import signal

import pytest

from drive_stack.model.store import resolve
from tests.ros.launching import WITHOUT_MODEL, command, is_gone, wait_until, write_road


@pytest.mark.parametrize(("realtime", "duration_s"), [("true", 7), ("false", 60)])
def test_the_car_cruises_on_when_the_outer_loop_is_killed_mid_reply(
    launch, tmp_path, realtime, duration_s
):
    resolve(None)
    road = write_road(tmp_path, duration_s)
    # With this latency, the reply is still to come whenever the signal lands.
    run = launch(scenario=road, instruction="Move left", latency=999, realtime=realtime)
    run.await_driving()
    run.nodes()["outer_loop"].kill()

    assert run.finish() == 0
    assert "outer_loop has died (signal 9" in run.output
    assert "I can no longer take instructions" in run.output
    result = run.result
    assert [(each["text"], each["outcome"]) for each in result["instructions"]] == [
        ("Move left", "gave_up")
    ]
    time_s, _, y, _, speed = zip(*result["trajectory"], strict=True)
    assert time_s[-1] == duration_s
    assert max(y) - min(y) < 0.2
    assert speed[-1] > 9
    assert result["scores"]["collision_free"] == result["scores"]["drivable"] == 1


def test_a_dead_inner_loop_ends_the_launch(launch, tmp_path):
    run = launch(scenario=write_road(tmp_path, 600), **WITHOUT_MODEL)
    run.await_driving()
    run.nodes()["inner_loop"].kill()
    assert run.finish() == 1
    assert "inner_loop has died" in run.lines[-1]
    assert not list(run.folder.glob("**/result.json"))


def test_a_frozen_inner_loop_ends_the_launch(launch, tmp_path):
    road = write_road(tmp_path, 600)
    run = launch(scenario=road, realtime="false", patience_s=5, **WITHOUT_MODEL)
    run.await_driving()
    run.nodes()["inner_loop"].suspend()
    assert run.finish() == 1
    assert "inner_loop has not answered for 5 s" in run.output


@pytest.mark.parametrize(
    ("number", "exit_code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_launch_leaves_no_process(launch, tmp_path, number, exit_code):
    # The latency keeps a thread of the outer loop busy, which must not keep its process alive.
    run = launch(scenario=write_road(tmp_path, 600), latency=999, **WITHOUT_MODEL)
    run.await_text("I will move")
    nodes = run.nodes()
    assert nodes.keys() == {"bridge", "inner_loop", "outer_loop", "cabin"}
    run.process.send_signal(number)
    assert run.finish() == exit_code
    wait_until(lambda: all(map(is_gone, nodes.values())))


def assert_refused(run, cause):
    assert run.finish() == 2
    (line,) = run.lines
    assert cause in line
    assert not list(run.folder.iterdir())


def test_a_missing_scenario(launch):
    assert_refused(launch(scenario="absent.db", **WITHOUT_MODEL), "no file absent.db; check")


def test_an_absent_model(launch):
    assert_refused(launch(model="absent.gguf"), "there is no model at")


def test_a_bad_script(launch, tmp_path):
    script = tmp_path / "bad.dsl"
    script.write_text("(gap(front) > 3 s).then(Stop)")
    assert_refused(launch(script=script, scheduler="template"), "bad.dsl:1:")


def test_a_wrong_map_folder(launch, tmp_path, real_data):
    log = shutil.copy(next(real_data.rglob("*.db")), tmp_path)
    assert_refused(launch(scenario=log, maps=tmp_path, **WITHOUT_MODEL), "map")


def test_an_earlier_run_is_not_overwritten(launch, tmp_path):
    earlier = tmp_path / "out/result.json"
    earlier.parent.mkdir()
    earlier.write_text("mine")
    assert_refused(launch(out=earlier.parent, **WITHOUT_MODEL), "not an empty folder")
    assert earlier.read_text() == "mine"


def test_a_typed_stop_waits_for_no_model_and_needs_no_outer_loop(launch, tmp_path):
    resolve(None)
    road = tmp_path / "lane.yaml"
    road.write_text(
        "format: 1\nduration: 600\nroad: {lanes: 1, speed_limit: 3, pieces: [length: 2000]}"
    )
    # With this latency, the first call to the model never ends.
    run = launch(scenario=road, instruction="Move left", latency=999)
    run.await_text("words    Move left")
    assert command("say", "--plan", "stop").stdout.splitlines()[-1].endswith("outcome  done")
    run.await_text("Cruise -> Stop")

    run.nodes()["outer_loop"].kill()
    said = command("say", "--plan", "pull_over").stdout.splitlines()
    assert "I will pull over." in said[0]
    assert said[-1].endswith("outcome  done")
    run.await_text("PullOver")
