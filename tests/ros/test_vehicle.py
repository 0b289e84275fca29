"""The vehicle launch against a dummy vehicle, while its input fails and its nodes die."""

import math
import re
from http.client import HTTPConnection

import pytest
from action_msgs.msg import GoalStatus
from drive_msgs import msg
from std_msgs.msg import String

from drive_stack.messages.fields import to_rows
from drive_stack.messages.roadmap import map_msg
from drive_stack.ros import topics
from planners import lqr
from tests.ros.garage import SPEED_MPS, Garage
from tests.ros.launching import command, joined, wait_until


@pytest.fixture(scope="module")
def garage(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, joined(patch) as ros:
        garage = Garage(ros, tmp_path_factory.mktemp("vehicle"))
        try:
            garage.early_answer = garage.engage()
            garage.await_health("backstop", "waiting for the map")
            garage.early_priorities = garage.priorities()
            garage.start_vehicle()
            garage.await_health("cabin", "listening")
            garage.await_health("backstop", "standing by")
            garage.early_commands = len(garage.controls) + len(garage.paths)
            yield garage
        finally:
            garage.close()
        assert garage.launch.finish() == 143


@pytest.fixture
def car(garage):
    garage.drive()
    return garage


def test_nothing_is_commanded_until_it_is_engaged(garage):
    assert not garage.early_answer.success
    assert garage.early_answer.message == "cannot engage: waiting for the map"
    assert garage.shadow_controls
    assert not garage.early_commands

    garage.drive()
    garage.await_scenes(20)
    assert garage.controls
    assert to_rows(garage.paths[-1].points, 7)[:, lqr.SPEED].max() < SPEED_MPS + 0.2
    values = garage.await_health("inner_loop", "")
    assert values["mode"] == "driving"
    assert float(values["tick_ms_p99"]) > 0


def test_only_the_nodes_that_drive_run_in_real_time_once_they_have_loaded(car):
    assert not car.early_priorities
    refused = "priority 40 is not permitted" in car.launch.output
    assert car.priorities() == ({} if refused else {"inner_loop": {40}, "backstop": {41}})


def test_an_override_disengages_until_it_is_engaged_again(car):
    car.override(True)
    car.await_said("Disengaged: the driver has taken over.")
    assert car.engage().message == "cannot engage: the driver is overriding"
    car.override(False)
    commands = len(car.controls)
    car.await_scenes(30)  # The backstop would have stepped in by now.
    assert len(car.controls) == commands
    assert (car.engagement.engaged, car.engagement.mode) == (False, "released")


def test_a_silent_scene_topic_and_a_frozen_clock(car):
    car.vehicle.send = lambda _: None
    car.await_said("Holding the car: the scene has stopped arriving.")
    car.await_rest()
    assert to_rows(car.paths[-1].points, 7)[-1, lqr.SPEED] == 0
    assert "stopped arriving" in car.engage().message
    car.restore_scenes()
    wait_until(lambda: car.status.fault == "I must be engaged again")
    assert car.result_of(car.instruct(plan="resume")).result.outcome == "refused"
    assert car.speed == 0


def test_a_scene_and_a_clock_that_repeat(car):
    first = []
    car.tamper(lambda scene: first.append(scene) or first[0])
    car.await_said("I am stopping: the scene has stopped arriving.")
    car.await_rest()


def test_scenes_from_another_clock(car):
    def misdate(scene):
        scene.header.stamp.sec += 3600
        car.vehicle.scenes.publish(scene)

    car.vehicle.send = misdate
    car.await_health("inner_loop", "ahead of the clock; check its source, and use_sim_time")
    wait_until(lambda: car.engagement.mode == "holding")


def test_scenes_in_another_frame(car):
    car.tamper(lambda scene: setattr(scene.header, "frame_id", "odom") or scene)
    car.await_health("inner_loop", "stopped arriving; dropped a scene: its frame is 'odom'")
    assert car.engagement.mode == "holding"


def test_a_clock_that_is_set_back(car):
    car.vehicle.clock_offset_s -= 500
    car.await_said("Holding the car: the clock was set back.")
    car.await_rest()
    car.drive()
    assert car.result_of(car.instruct(plan="wait(0.2 s)")).result.outcome == "done"


def test_the_same_map_changes_nothing_and_another_stops_the_car(car):
    scenario = car.vehicle.simulator.scenario
    same = map_msg(msg, scenario.roadmap, scenario.route)
    same.header.stamp.sec = 77
    car.vehicle.maps.publish(same)
    car.await_scenes(10)
    assert car.engagement.mode == "driving"

    car.vehicle.maps.publish(map_msg(msg, scenario.roadmap, ()))
    car.await_said("Holding the car: the map or the route has changed.")
    assert car.engage().message == "cannot engage: the car must stop for the new map"
    car.await_rest()


def test_a_broken_map_is_dropped(car):
    scenario = car.vehicle.simulator.scenario
    broken = map_msg(msg, scenario.roadmap, ())
    broken.lanes[0].centreline.xy[0] = math.nan
    car.engage(False)
    car.vehicle.maps.publish(broken)
    car.launch.await_text("dropped a map: each line of lane")
    car.drive()
    car.vehicle.maps.publish(map_msg(msg, scenario.roadmap, ()))  # For the nodes that restart.


def test_the_inner_loop_is_killed(car):
    handle = car.instruct(plan="wait(99 s)")
    car.await_said("I will wait")
    car.await_health("backstop", "armed")
    car.kill("inner_loop")
    car.await_said("Holding the car: the inner loop has stopped commanding it.")
    car.await_rest()
    car.await_said("In shadow mode: the inner loop has started.")
    assert car.result_of(handle).status == GoalStatus.STATUS_ABORTED
    assert (car.speed, car.engagement.mode) == (0, "shadow")
    assert car.controls[-1].accel < 0

    wait_until(lambda: car.engage().success)
    wait_until(lambda: car.speed > 0.5)


def test_the_inner_loop_freezes_and_does_not_wake_up_driving(car):
    inner = car.launch.nodes()["inner_loop"]
    inner.suspend()
    try:
        car.await_said("Holding the car: the inner loop has stopped commanding it.")
    finally:
        inner.resume()
    car.await_said("In shadow mode: the inner loop stalled")
    wait_until(lambda: car.speed < SPEED_MPS - 1)
    car.override(True)
    car.await_health("backstop", "standing by")


def test_a_stop_needs_no_outer_loop(car):
    outer = car.launch.nodes()["outer_loop"]
    outer.suspend()  # A killed one would be back too soon to prove it.
    try:
        ended = car.result_of(car.instruct(plan="stop"))
        assert (ended.status, ended.result.outcome) == (GoalStatus.STATUS_SUCCEEDED, "done")
        assert car.speed < 0.1
        car.await_health("cabin", "the outer loop is silent")
    finally:
        car.kill("outer_loop")
    car.await_health("cabin", "listening")
    said = command("say", "--vehicle", "--plan", "resume")
    assert said.stdout.splitlines()[-1].endswith("outcome  done")


def test_the_other_nodes_are_killed_and_the_car_drives_on(car):
    for name in ("cabin", "backstop", "live_view", "recorder"):
        car.kill(name)
    car.await_health("backstop", "armed")
    car.await_health("cabin", "listening")
    assert car.engagement.mode == "driving"
    assert car.speed > SPEED_MPS - 0.5
    replayed = command("replay", car.launch.folder / "drive/bag")
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr


def test_a_flood_of_instructions_does_not_drown_a_stop(car):
    flood, plans = topics.INSTRUCTION.publisher(car.node), topics.PLAN.publisher(car.node)
    wait_until(lambda: flood.get_subscription_count() > 1 and plans.get_subscription_count())
    for number in range(3000):
        flood.publish(msg.Instruction(id=f"flood-{number}", text="Faster!"))
        if number == 1500:
            plans.publish(String(data="stop"))
    car.await_said("too many instructions are waiting")
    car.await_rest()
    assert car.engagement.mode == "driving"
    wait_until(lambda: car.await_health("cabin", "listening")["open_instructions"] == "0")


def test_the_action_gives_feedback_and_can_be_cancelled(car):
    feedback = []
    handle = car.instruct(
        lambda each: feedback.append(each.feedback), plan="wait(0.3 s), wait(99 s)"
    )
    wait_until(lambda: any(each.progress.step == 1 for each in feedback))
    assert "I will wait 0.3 s, then wait 99 s." in [each.text for each in feedback]
    car.ask(handle.cancel_goal_async)
    ended = car.result_of(handle)
    assert (ended.status, ended.result.outcome) == (GoalStatus.STATUS_CANCELED, "cancelled")


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"plan": "fly"}, "there is no step 'fly'"),
        ({"script": "true.then(Fly)"}, "the script is invalid"),
        ({"plan": "left", "text": "Right"}, "only one of them"),
        ({"text": "Left"}, "No language model is loaded"),
    ],
)
def test_a_goal_that_cannot_be_acted_on(garage, goal, cause):
    garage.drive()
    ended = garage.result_of(garage.instruct(**goal))
    assert ended.status == GoalStatus.STATUS_ABORTED
    assert cause in ended.result.text


def test_speech_is_answered(car):
    speech = topics.SPEECH.publisher(car.node)
    wait_until(speech.get_subscription_count)
    speech.publish(String(data="Could you go left?"))
    car.await_said("Could you type a plan?")


def test_markers_and_the_transform_follow_the_car(car):
    seen = {}
    for topic in (topics.MARKERS, topics.LANE_MARKERS, topics.TF):
        topic.subscribe(car.node, lambda message, name=topic.name: seen.update({name: message}))
    wait_until(lambda: len(seen) == 3 and "driving" in seen["markers"].markers[1].text)
    ego, markers = car.vehicle.simulator.ego, {each.ns: each for each in seen["markers"].markers}
    (transform,) = seen["tf"].transforms
    assert (transform.header.frame_id, transform.child_frame_id) == ("map", "base_link")
    for place in (transform.transform.translation, markers["ego"].pose.position):
        assert (place.x, place.y) == pytest.approx((ego.x, ego.y), abs=6)
    assert len(markers["path"].points) == 40
    assert {each.ns for each in seen["lane_markers"].markers if each.points} >= {"edges", "dashes"}


def test_the_page_draws_the_car_for_this_computer_only(car, browser):
    car.launch.await_text("Watch /car at")
    url, port = re.findall(r"Watch /car at (http://127.0.0.1:(\d+)/)", car.launch.output)[-1]
    connection = HTTPConnection("127.0.0.1", int(port))
    connection.request("GET", "/now", headers={"Host": "elsewhere.example"})
    assert connection.getresponse().status == 403

    page = browser.new_page()
    page.goto(url)
    page.wait_for_selector(".actor.ego")
    assert page.locator("#scenery .road").get_attribute("d")
    assert "km/h" in page.inner_text("#caption")
    assert "outer_loop: model absent" in page.inner_text("#health")
    page.close()
