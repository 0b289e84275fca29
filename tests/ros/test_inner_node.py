"""The inner loop's node by itself, with this process in the place of a vehicle."""

import subprocess

import pytest
from drive_msgs import msg

from drive_stack.datasets.catalog import load_scenario
from drive_stack.messages.driving import scene_msg
from drive_stack.messages.roadmap import map_msg
from drive_stack.ros import topics
from drive_stack.ros.description import describe
from drive_stack.sim.simulator import Simulator
from tests.ros.launching import wait_until


@pytest.fixture
def vehicle(ros):
    """A node in the namespace of a running inner loop."""
    (inner,) = (process for process in describe({}) if process.name == "inner_loop")
    node = ros.create_node("vehicle", cli_args=inner.command)
    with subprocess.Popen(inner.command, env=inner.environment) as process:
        yield node
        process.terminate()
    node.destroy_node()


def test_bad_messages_are_dropped_and_silence_ends_in_a_stop(ros, vehicle):
    def spin_until(condition):
        wait_until(lambda: ros.spin_once(vehicle, timeout_sec=0) or condition())

    scenario, statuses, controls, paths = load_scenario("motorway"), [], [], []
    topics.STATUS.subscribe(vehicle, statuses.append)
    topics.CONTROL.subscribe(vehicle, controls.append)
    topics.PATH.subscribe(vehicle, paths.append)
    scenes = topics.SCENE.publisher(vehicle)
    topics.MAP.publisher(vehicle).publish(map_msg(msg, scenario.roadmap, scenario.route))
    spin_until(lambda: topics.SCENE.reaches(vehicle, "inner_loop"))

    scenes.publish(scene_msg(msg, Simulator(scenario).observe()))
    spin_until(lambda: statuses and paths)
    assert not statuses[0].fault
    assert paths[0].points

    scenes.publish(msg.Scene(agent_ids=[1]))
    topics.ORDER.publisher(vehicle).publish(msg.Order(task=1, plan=[msg.Step(action="fly")]))
    spin_until(lambda: statuses[-1].fault and controls[-1].accel < -1)
    assert statuses[-1].fault == "the scene has stopped arriving"
    assert (statuses[-1].planner, statuses[-1].progress.task) == ("Stop", 0)
