"""One vehicle launch with a dummy vehicle on it, shared by tests that each begin by engaging."""

import os
import threading
import time
from contextlib import suppress

from drive_msgs.action import Instruct
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.ros import topics
from drive_stack.ros.vehicle.dummy import DummyVehicle
from drive_stack.sim.simulator import Traffic
from drive_stack.sim.substeps import SubstepSimulator
from planners.vehicle import Control
from tests.ros.launching import Launch, is_gone, wait_until

SPEED_MPS = 4.0
ARGUMENTS = {
    "namespace": "car",
    "remap": "control:=/actuators/command",
    "max_speed_mps": SPEED_MPS,
    "use_sim_time": "true",
    "command_timeout_s": 1,
    "model": "none",
    "view": "true",
    "out": "drive",
}
ROAD = {
    "format": 1,
    "duration": 600,
    "road": {"lanes": 2, "speed_limit": 10, "pieces": [{"radius": 1500, "angle": 120}]},
    "ego": {"lane": 1, "position": 50, "speed": SPEED_MPS},
    "actors": [{"ahead": 30, "lane": 2, "speed": SPEED_MPS}],
}


class Garage:
    def __init__(self, ros, folder):
        self.said, self.health = [], {}
        self.controls, self.paths, self.shadow_controls = [], [], []
        self.status = self.engagement = None
        remap = ["--ros-args", "-r", ARGUMENTS["remap"]]
        node = self.node = ros.create_node("dummy", namespace="car", cli_args=remap)
        topics.REPLY.subscribe(node, self.said.append)
        topics.VEHICLE_CONTROL.subscribe(node, self.controls.append)
        topics.VEHICLE_PATH.subscribe(node, self.paths.append)
        topics.STATUS.subscribe(node, lambda status: setattr(self, "status", status))
        topics.ENGAGEMENT.subscribe(node, lambda message: setattr(self, "engagement", message))
        topics.DIAGNOSTICS.subscribe(node, self._on_diagnostics)
        shadow = topics.VEHICLE_CONTROL
        node.create_subscription(shadow.type, "inner_loop/control", self.shadow_controls.append, 1)
        self._override = topics.OVERRIDE.best_effort().publisher(node)
        self._engage = node.create_client(SetBool, topics.ENGAGE)
        self._action = ActionClient(node, Instruct, topics.INSTRUCT)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._spinner = threading.Thread(target=self._spin, daemon=True)
        self._spinner.start()
        self.launch = Launch(folder, ARGUMENTS, "vehicle")

    def start_vehicle(self):
        simulator = SubstepSimulator(from_mapping(ROAD, "test"), Traffic.REPLAY, substeps=2)
        self.vehicle = DummyVehicle(self.node, simulator, use_sim_time=True)
        self.vehicle.clock_offset_s, self._send = 1000.0, self.vehicle.send

    def close(self):
        self.launch.process.terminate()
        self._executor.shutdown()
        self._spinner.join()
        self._action.destroy()
        self.node.destroy_node()

    @property
    def speed(self):
        return self.vehicle.simulator.ego.speed

    @property
    def in_lane(self):
        simulator = self.vehicle.simulator
        ego, lanes = simulator.ego, simulator.scenario.roadmap.lane_list
        return min(abs(lane.path.locate(ego.x, ego.y, ego.heading)[1]) for lane in lanes) < 0.3

    def priorities(self):
        """Those of the threads of each node that has any in real time."""
        found = {
            name: {os.sched_getparam(thread.id).sched_priority for thread in process.threads()}
            for name, process in self.launch.nodes().items()
        }
        return {name: each for name, each in found.items() if each != {0}}

    def engage(self, engaged=True):
        """Asks again if the request went to a node that has died."""
        while True:
            self._engage.wait_for_service()
            future, asked = self._engage.call_async(SetBool.Request(data=engaged)), time.monotonic()
            wait_until(
                lambda future=future, asked=asked: future.done() or time.monotonic() > asked + 2
            )
            if future.done():
                return future.result()

    def drive(self):
        """Engaged afresh and at speed, with every node answering."""
        self.restore_scenes()
        self.override(False)
        self.engage(False)
        wait_until(lambda: self.engage().success or time.sleep(0.1))
        simulator = self.vehicle.simulator
        simulator.ego = simulator.ego._replace(speed=SPEED_MPS, accel=0.0)
        self.vehicle.control = Control(0.0, simulator.ego.steer)
        wait_until(lambda: self.engagement.mode == "driving" and not self.status.fault)
        self.said.clear()

    def restore_scenes(self):
        self.vehicle.send = self._send

    def tamper(self, change):
        self.vehicle.send = lambda scene: self._send(change(scene))

    def override(self, overriding):
        self._override.publish(Bool(data=overriding))

    def instruct(self, feedback=None, **goal):
        """Returns the goal's handle."""
        self._action.wait_for_server()
        return self.ask(self._action.send_goal_async, Instruct.Goal(**goal), feedback)

    def result_of(self, handle):
        return self.ask(handle.get_result_async)

    def ask(self, request, *arguments):
        """On the executor's thread, since rclpy drops an answer that overtakes its request."""
        futures = []
        self._executor.create_task(lambda: futures.append(request(*arguments)))
        wait_until(lambda: futures and futures[0].done())
        return futures[0].result()

    def await_said(self, text):
        wait_until(lambda: any(text in reply.text for reply in list(self.said)))

    def await_health(self, name, text):
        """Returns the values of a report that is made from now on."""
        self.health.pop(name, None)
        wait_until(lambda: name in self.health and text in self.health[name].message)
        return {pair.key: pair.value for pair in self.health[name].values}

    def await_scenes(self, count):
        simulator = self.vehicle.simulator
        until_s = simulator.observe().time_s + count * simulator.period_s
        wait_until(lambda: simulator.observe().time_s >= until_s)

    def await_rest(self):
        wait_until(lambda: self.speed == 0)
        assert self.in_lane

    def kill(self, name):
        process = self.launch.nodes()[name]
        process.kill()
        wait_until(lambda: is_gone(process))
        self.launch.await_text(f"{name} has died (signal 9, Killed); starting it again")

    def _spin(self):
        """A real vehicle's scenes do not wait for a core while nodes restart."""
        with suppress(PermissionError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        self._executor.spin()

    def _on_diagnostics(self, array):
        self.health |= {each.name.removeprefix("drive_stack: "): each for each in array.status}
