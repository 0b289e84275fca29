"""Drives a dummy vehicle through the vehicle launch in real time, while the model never rests.

Usage: python benchmarks/soak.py SECONDS [NAME:=VALUE ...]

The names are those of the vehicle launch. Everything stays on loopback. A scene's latency runs from
its stamp, taken just before it is sent, until its control is sent, until DDS has received that in
this process, and until a Python callback has it. The scene has missed its deadline if the last
takes more than a period, or if no control answers it. The dummy takes the lowest real-time
priority, so that its own waits for a core are not counted.
"""

import gc
import itertools
import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import SetBool

from drive_stack.cli.launch import read_assignments
from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.messages.fields import to_nanoseconds
from drive_stack.model.language import MAX_UTTERANCE_BYTES
from drive_stack.model.store import resolve
from drive_stack.ros import topics
from drive_stack.ros.isolation import isolate
from drive_stack.ros.vehicle.dummy import DummyVehicle
from drive_stack.ros.vehicle.parameters import Operation, Wiring
from drive_stack.ros.vehicle.priority import claim_priority
from drive_stack.sim.simulator import Traffic
from drive_stack.sim.substeps import SubstepSimulator
from drive_stack.world.scenario import FRAME_S

STARTUP_S = 120.0
SPEED_MPS = 15.0
ROUNDS = 10  # Memory is sampled between them.
AHEAD = 2  # Utterances that wait for the model, so that it always has the next.
REMARKS = ("What a lovely day it is. ", "I like this song. ", "Did you see the game? ")
# A reply waits for the next tick. Long calls make that pause a small share of the model's time.
CHAT = [remark * (MAX_UTTERANCE_BYTES // len(remark)) for remark in REMARKS]
WISHES = ("Could you move over to the left?", "Back to the right lane, please")
WISH_EVERY_S = 15.0
STAGES = ("sent", "received", "handled")


def motorway(duration_s):
    """Reactive traffic carries on past the end of its recording."""
    whole_s = duration_s + STARTUP_S
    pieces = [{"length": 1000}] * int(whole_s * SPEED_MPS / 1000 + 1)
    road = {"lanes": 3, "speed_limit": SPEED_MPS, "pieces": pieces}
    traffic = {"density": 10, "speed": 0.9 * SPEED_MPS, "lane_step": 0.5}
    scene = {"format": 1, "duration": min(whole_s, 600), "road": road, "traffic": traffic}
    return replace(from_mapping(scene, "soak"), duration_s=whole_s)


class Soak:
    def __init__(self, node):
        self.sent_ns, self.latency_ms, self.agents, self.call_s = [], {}, [], []
        self.modes, self.health, self.scripts = set(), {}, 0
        self._node, self._executor = node, SingleThreadedExecutor()
        self._executor.add_node(node)
        self._speech = topics.SPEECH.publisher(node)
        self._chat, self._wishes = itertools.cycle(CHAT), itertools.cycle(WISHES)
        self._unread, self._wish_at = 0, 0.0
        self._status = topics.Latest(node, topics.STATUS)
        topics.DIAGNOSTICS.subscribe(node, self._on_diagnostics)

    def start(self, simulator):
        """Returns once the model is loaded and the car is engaged."""
        self._await(lambda: self.health.get("outer_loop") == "model ready", "the model")
        vehicle = DummyVehicle(self._node, simulator)
        self._await(lambda: self.health.get("cabin") == "listening", "the loops")
        self._await(lambda: self.health.get("backstop") == "standing by", "the backstop")
        engage = self._node.create_client(SetBool, topics.ENGAGE)
        self._await(engage.service_is_ready, "the engage service")
        answer = engage.call_async(SetBool.Request(data=True))
        self._await(answer.done, "the engage service")
        if not answer.result().success:
            sys.exit(answer.result().message)

        topics.VEHICLE_CONTROL.subscribe(self._node, self._on_control)
        topics.ENGAGEMENT.subscribe(self._node, lambda message: self.modes.add(message.mode))
        topics.CALL.subscribe(self._node, self._on_call)
        self._await(lambda: self.latency_ms, "a control")
        send = vehicle.send

        def send_and_note(scene):
            send(scene)
            self.sent_ns.append(to_nanoseconds(scene.header.stamp))
            self.agents.append(len(scene.agent_ids))

        vehicle.send = send_and_note

    def run(self, duration_s):
        """Words come before scripts, so the passenger pauses whenever a script is owed."""
        until = time.monotonic() + duration_s
        while (now := time.monotonic()) < until:
            if now > self._wish_at:
                self._wish_at = now + WISH_EVERY_S
                self._say(next(self._wishes))
            elif not self._unread or (self._unread < AHEAD and not self._script_is_owed()):
                self._say(next(self._chat))
            self._executor.spin_once(0.05)

    def _script_is_owed(self):
        status = self._status.peek()
        return status and status.progress.needs_script

    def _say(self, text):
        self._speech.publish(String(data=text))
        self._unread += 1

    def _await(self, condition, what):
        deadline = time.monotonic() + STARTUP_S
        while not condition():
            if time.monotonic() > deadline:
                sys.exit(f"gave up waiting for {what}: {self.health}")
            self._executor.spin_once(0.05)

    def _on_control(self, control, delivery):
        stamp_ns = to_nanoseconds(control.header.stamp)
        times_ns = delivery["source_timestamp"], delivery["received_timestamp"], time.time_ns()
        self.latency_ms.setdefault(stamp_ns, [(each - stamp_ns) / 1e6 for each in times_ns])

    def _on_call(self, call):
        self.call_s.append(call.latency_s)
        if ".then(" in call.reply:
            self.scripts += 1
        else:
            self._unread -= 1

    def _on_diagnostics(self, array):
        self.health |= {each.name.rpartition(" ")[2]: each.message for each in array.status}


def memory_mb(launch):
    nodes = psutil.Process(launch.pid).children()
    return {node.cmdline()[3].rpartition(".")[2]: node.memory_info().rss / 1e6 for node in nodes}


def summarize(soak, period_s, duration_s, memory):
    answerable = soak.sent_ns[:-1]  # The last may still be on its way.
    never = [np.inf] * len(STAGES)
    latency_ms = np.array([soak.latency_ms.get(stamp, never) for stamp in answerable])
    missed = np.count_nonzero(latency_ms[:, -1] > 1e3 * period_s)
    due = round(duration_s / period_s)
    print(f"scenes            {len(soak.sent_ns)} of {due}, with {np.mean(soak.agents):.0f} agents")
    print(f"missed deadlines  {missed}, or {missed / len(latency_ms):.3%}")
    for stage, each in zip(STAGES, latency_ms.T, strict=True):
        p50, p99, worst = np.percentile(each, [50, 99, 100], method="higher")
        print(f"control {stage:10}p50 {p50:.2f} ms, p99 {p99:.2f} ms, worst {worst:.2f} ms")
    print(f"modes             {', '.join(sorted(soak.modes))}")
    busy = sum(soak.call_s) / duration_s
    print(f"model             busy {busy:.0%}, {len(soak.call_s)} calls, {soak.scripts} scripts")
    times = np.linspace(0, duration_s, len(memory))
    print(f"{'resident MB at':18}" + "".join(f"{time_s:6.0f} s" for time_s in times))
    for name in memory[0]:
        print(f"  {name:16}" + "".join(f"{sample.get(name, np.nan):8.1f}" for sample in memory))


def main(duration_s, words):
    given = read_assignments(words)
    resolve(given.get("model"))
    substeps = round(float(given.get("rate_hz", Operation.rate_hz)) * FRAME_S)
    simulator = SubstepSimulator(motorway(duration_s), Traffic.REACTIVE, substeps)
    gc.freeze()
    isolated = isolate(os.environ)
    os.environ.clear()
    os.environ.update(isolated)
    rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
    node = rclpy.create_node("soak", namespace=given.get("namespace", Wiring.namespace))
    soak = Soak(node)
    with subprocess.Popen(
        [sys.executable, "-m", "drive_stack", "launch", "vehicle", *words]
    ) as launch:
        try:
            soak.start(simulator)
            claim_priority(node, min(int(given.get("priority", Operation.priority)), 1))
            memory = [memory_mb(launch)]
            for _ in range(ROUNDS):
                soak.run(duration_s / ROUNDS)
                memory.append(memory_mb(launch))
        finally:
            launch.terminate()
    summarize(soak, simulator.period_s, duration_s, memory)


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2:])
