"""The `bridge` node: plays a scenario to the loops, tells what happens, and records it."""

from __future__ import annotations

import itertools
import math
import sys
import time
from collections import deque
from pathlib import Path

from drive_msgs import msg
from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from drive_stack.errors import INTERRUPTED
from drive_stack.evaluation.report import write_episode_page
from drive_stack.messages.dialogue import instruction_msg, to_output
from drive_stack.messages.driving import scene_msg, to_control, to_status
from drive_stack.messages.fields import to_seconds
from drive_stack.messages.roadmap import map_msg
from drive_stack.options import Options
from drive_stack.recording import BAG_FOLDER
from drive_stack.recording.recorder import Recorder
from drive_stack.ros import topics
from drive_stack.ros.attendance import Attendance
from drive_stack.ros.node import every, read_parameters, run_node
from drive_stack.ros.parameters import BRIDGE, INNER_LOOP, Probing, Timing
from drive_stack.ros.reception import receive_instructions
from drive_stack.ros.tap import Tap
from drive_stack.ros.understudy import Understudy
from drive_stack.sim.assembly import build_scenario
from drive_stack.sim.result import build_result, claim_folder, summarize, write_result
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from drive_stack.world.scenario import FRAME_S
from planners.vehicle import Control

OLDEST_CONTROL_S = 1.0  # Even in real time, the world does not drive on with an older one.
LAST_CYCLE_S = 1.0  # How long the end waits for the record of the last tick.


class BridgeNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._options, timing = read_parameters(node, Options), read_parameters(node, Timing)
        self._realtime = timing.realtime
        scenario = build_scenario(self._options)
        self._simulator = Simulator(scenario, Traffic(self._options.traffic))
        probing, self._probe = read_parameters(node, Probing), None
        if probing.probe:  # Other launches should not pay for the import.
            from drive_stack.probes.live import LiveProbe

            self._probe = LiveProbe(probing.examination(), scenario)
        self._transcript = Transcript(lambda event: print(event, flush=True))
        self._folder: Path | None = None  # Claimed when the scenario starts.
        self._ended_at: float | None = None  # On the steady clock.

        # The times of the present scene, and of the latest answers to it.
        self._now_s, self._control_s, self._output_s = 0.0, -math.inf, -math.inf
        self._control = Control(0.0, 0.0)
        self._early_outputs: deque[msg.Output] = deque()  # Each waits for the status it answers.
        self._next_tick = msg.Tick()
        self._numbers = itertools.count(1)
        self._understudy, self._outer_lost = Understudy(), False

        self._clock = topics.CLOCK.publisher(node)
        self._scene = topics.SCENE.publisher(node)
        self._replies = topics.REPLY.publisher(node)
        if self._realtime:
            self._instructions = topics.INSTRUCTION.publisher(node)
        else:
            self._tick = topics.TICK.publisher(node)
            receive_instructions(node, self._instruct, self._replies, lambda: self._now_s)
        topics.CONTROL.subscribe(node, self._on_control)
        topics.STATUS.subscribe(node, self._on_status)
        self._attendance = Attendance(node, topics.OUTPUT.subscribe(node, self._on_output), timing)
        topics.MAP.publisher(node).publish(map_msg(msg, scenario.roadmap, scenario.route))
        every(node, FRAME_S, self._on_timer)

    def _on_timer(self) -> None:
        if self._folder is None:
            if self._attendance.ready(FRAME_S):
                self._start()
            return
        self._outer_lost |= not self._attendance.outer_present
        if self._control_s < self._now_s:
            self._attendance.wait_for(INNER_LOOP, FRAME_S)
        self._catch_up()
        fresh = self._now_s - self._control_s <= OLDEST_CONTROL_S
        if self._realtime and fresh and self._transcript.statuses:
            self._advance(self._folder)

    def _on_control(self, message: msg.Control) -> None:
        self._control, self._control_s = to_control(message), to_seconds(message.header.stamp)
        self._attendance.satisfied()
        self._catch_up()

    def _on_status(self, message: msg.Status) -> None:
        self._transcript.add_status(to_status(message), message.tick_ms)
        self._catch_up()

    def _on_output(self, message: msg.Output) -> None:
        if not self._outer_lost:
            self._early_outputs.append(message)
            self._catch_up()

    def _catch_up(self) -> None:
        """Takes the loops' answers in the order of `run_episode`, however they arrived."""
        if not (self._folder and self._transcript.statuses):
            return
        status, outputs = self._transcript.statuses[-1], self._early_outputs
        while outputs and to_seconds(outputs[0].header.stamp) <= status.time_s:
            self._take(outputs.popleft())
        if self._outer_lost and self._output_s < status.time_s:
            self._stand_in(self._understudy.answer(status))
        if not self._realtime and self._control_s == self._output_s == self._now_s:
            self._advance(self._folder)

    def _take(self, output: msg.Output) -> None:
        self._output_s = to_seconds(output.header.stamp)
        self._next_tick.orders.extend(output.orders)
        self._understudy.follow(output)
        if output.heard or output.orders or output.replies:
            self._tap.add_output(output)
        self._transcript.add_output(to_output(output))

    def _stand_in(self, output: msg.Output) -> None:
        self._take(output)
        for reply in output.replies:
            self._replies.publish(reply)

    def _instruct(self, instruction: msg.Instruction) -> None:
        self._next_tick.instructions.append(instruction)

    def _start(self) -> None:
        namespace = self._node.get_namespace()
        fresh = f"runs/{time.strftime('%Y%m%d-%H%M%S')}-{namespace.strip('/')}"
        self._folder = claim_folder(self._options.out or fresh)
        self._tap = Tap(self._node, Recorder(self._folder))
        self._tap.recorder.add_scenario(self._simulator.scenario)
        if self._probe:
            self._probe.begin(self._folder, self._tap.recorder.add_trace)
        mode = "real time" if self._realtime else "lockstep"
        print(
            f"Driving {self._simulator.scenario.name} in {mode} as {namespace}. "
            "To speak to it: drive-stack say",
            file=sys.stderr,
        )
        self._publish()

    def _advance(self, folder: Path) -> None:
        if not self._simulator.finished:
            self._simulator.advance(self._control)
            self._publish()
            return
        self._ended_at = self._ended_at or time.monotonic()
        recorded = self._tap.ticks >= len(self._transcript.statuses)
        if recorded or time.monotonic() - self._ended_at > LAST_CYCLE_S:
            self._finish(folder)

    def _publish(self) -> None:
        observation = self._simulator.observe()
        self._now_s, scene = observation.time_s, scene_msg(msg, observation)
        for instruction in self._simulator.instructions():
            self._instruct(instruction_msg(msg, instruction, f"scenario-{next(self._numbers)}"))
        tick, self._next_tick = self._next_tick, msg.Tick()
        for message in tick.instructions:
            self._understudy.expect(message)
            if self._realtime:
                self._instructions.publish(message)
        if not self._realtime:
            tick.header = scene.header
            self._tick.publish(tick)
        self._clock.publish(Clock(clock=scene.header.stamp))
        self._scene.publish(scene)
        if self._probe:
            self._probe.observe(observation)

    def _finish(self, folder: Path) -> None:
        simulator, transcript = self._simulator, self._transcript
        self._stand_in(self._understudy.close(transcript.statuses[-1]))
        if self._probe:
            self._probe.finish()
        self._tap.recorder.close()
        scenario, drive = simulator.scenario, simulator.drive()
        result = build_result(self._options, scenario, drive, transcript)
        path = write_result(folder, result)
        page = write_episode_page(folder, scenario, drive, result)
        print(summarize(result), flush=True)
        print(f"Wrote {path}, {page.name} and {BAG_FOLDER}", file=sys.stderr)
        self._replies.wait_for_all_acked(Duration(seconds=1))
        raise SystemExit(0)


def main() -> int:
    return run_node(BRIDGE, BridgeNode, interrupted=INTERRUPTED)


if __name__ == "__main__":
    sys.exit(main())
