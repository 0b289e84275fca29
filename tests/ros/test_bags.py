"""The bags of launches. Those of `drive-stack run` are tested in tests/recording."""

import json
import time

from drive_msgs import msg
from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader
from std_msgs.msg import String

from drive_stack.recording.reader import Bag
from tests.recording.bags import SCENE, TEMPLATE, drive_of
from tests.ros.garage import Garage
from tests.ros.launching import command, wait_until, write_road

TYPED = {"scheduler": "template", "latency": 0.25, "model": "none", "view": "false", "out": "out"}


def read_by_ros(folder):
    """Each topic's messages and their times, decoded by rclpy's compiled types."""
    topics = {}
    with Reader(folder / "bag") as bag:
        for connection, time_ns, data in bag.messages():
            message = deserialize_message(data, getattr(msg, connection.msgtype.split("/")[-1]))
            if connection.topic == "/status":
                message.tick_ms = 0.0
            topics.setdefault(connection.topic, []).append((time_ns, message))
    return topics


def replayed(folder):
    ended = command("replay", folder, "--json")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return json.loads(ended.stdout)


def test_a_bag_played_in_lockstep_is_recorded_as_run_records_it(launch, tmp_path):
    (tmp_path / "pass.yaml").write_text(SCENE)
    (tmp_path / "more.yaml").write_text("instructions: [{at: 6, plan: slower}]")
    first, second, more = tmp_path / "first", tmp_path / "second", tmp_path / "more.yaml"
    command("run", tmp_path / "pass.yaml", *TEMPLATE, "--out", first, check=True)
    command("run", first, *TEMPLATE, "--instructions", more, "--out", second, check=True)
    nodes = launch(bag=first / "bag", instructions=more, realtime="false", **TYPED)
    assert nodes.finish() == 0, nodes.output
    assert [each["at_s"] for each in nodes.result["instructions"]] == [0.5, 6, 8.5]
    assert drive_of(nodes.folder / "out") == drive_of(second)
    assert replayed(nodes.folder / "out")["matched"] == 91

    ours, theirs = read_by_ros(second), read_by_ros(nodes.folder / "out")
    assert ours.keys() == theirs.keys()
    for topic in ours.keys() - {"/call", "/reply"}:
        assert ours[topic] == theirs[topic], topic
    for topic in ("/call", "/reply"):  # These may overtake their tick.
        assert [each for _, each in ours[topic]] == [each for _, each in theirs[topic]]


def test_a_probe_leaves_traces_in_the_bag_and_changes_no_driving(launch, tmp_path):
    scene, alone = tmp_path / "pass.yaml", tmp_path / "alone"
    scene.write_text(SCENE)
    command("run", scene, *TEMPLATE, "--out", alone, check=True)
    nodes = launch(scenario=scene, probe="extrapolator", realtime="false", **TYPED)
    assert nodes.finish() == 0, nodes.output
    out = nodes.folder / "out"
    assert drive_of(out) == drive_of(alone)
    assert replayed(out)["matched"] == 91

    with Reader(out / "bag") as bag:
        probed = bag.messages(bag.topics["/probe"].connections)
        traces = [deserialize_message(data, String).data for *_, data in probed]
    assert traces == (out / "probe/traces.jsonl").read_text().splitlines()
    assert json.loads(traces[0])["agent"] == "extrapolator"


def test_a_killed_launch_replays_with_its_late_scenes_and_orders(launch, tmp_path):
    nodes = launch(scenario=write_road(tmp_path, 600), **TYPED)
    namespace, out = nodes.await_driving(), nodes.folder / "out"
    bridge = nodes.nodes()["bridge"]
    assert command("say", "--to", namespace, "--plan", "slower").returncode == 0
    bridge.suspend()
    time.sleep(1)
    bridge.resume()
    wait_until(lambda: any(tick.decision.status.fault for tick in Bag(out).ticks()))
    bridge.kill()
    nodes.finish()

    ticks, found = list(Bag(out).ticks()), replayed(out)
    assert (found["matched"], found["unfinished"]) == (len(ticks), True)
    assert any(tick.intake.now_s for tick in ticks)
    assert any(tick.intake.orders for tick in ticks)
    assert [each.plan[0].do for each in Bag(out).instructions()] == ["slower"]


def test_a_vehicle_is_recorded_through_restarts(ros, tmp_path):
    car, out = Garage(ros, tmp_path), tmp_path / "drive"
    try:
        car.launch.await_text("Recording to")
        car.start_vehicle()
        car.await_health("cabin", "listening")
        car.drive()
        car.result_of(car.instruct(plan="wait(1 s)"))
        car.await_scenes(30)
        car.kill("recorder")
        car.launch.await_text("restart-1")
        car.drive()
        car.await_scenes(30)
    finally:
        car.close()
    car.launch.finish()

    assert replayed(out)["unfinished"]
    assert not replayed(out / "restart-1")["unfinished"]
    assert "driving" in {each.mode for _, each in read_by_ros(out / "restart-1")["/engagement"]}
    again = json.loads(command("run", out, *TEMPLATE, "--json", check=True).stdout)
    assert (again["plan"], again["outcome"]) == ([{"do": "wait", "seconds": 1}], "done")
