"""Plays Autoware and its car in a process of its own, on simulated time, and prints what happened.

Time moves on when the stack has answered, or has kept it waiting, so a busy machine only slows it.
"""

import json
import sys
import time
from collections import deque
from dataclasses import replace

import numpy as np
import rclpy
from autoware_control_msgs.msg import Control as ControlCommand
from autoware_planning_msgs.msg import Trajectory
from autoware_vehicle_msgs.msg import ControlModeReport, SteeringReport
from drive_msgs import msg
from geometry_msgs.msg import AccelWithCovarianceStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import SetBool

from drive_stack.messages.fields import set_time, stamped, to_seconds
from drive_stack.ros import topics
from drive_stack.ros.autoware.parameters import OUTPUTS
from planners.vehicle import PACIFICA, Control, VehicleState
from tests.autoware import follower, traffic
from tests.autoware.lanelet_files import LEFT_M, LIGHT_GROUP, RIGHT_M, locate, place
from tests.autoware.traffic import Label, Lamp

STEP_S, WAIT_S = 0.05, 0.25
PERCEPTION_STEPS, PERCEPTION_DELAY_S, MISSED = 2, 0.15, 0.2
# The dead times and time constants of Autoware's own simulated vehicle.
ACCEL_DELAY_STEPS, STEER_DELAY_STEPS = 2, 5
CAR = replace(PACIFICA, accel_lag_s=0.1, steer_lag_s=0.27)

START_M, PARKED_M, GOAL_M = 55.0, 112.0, 225.0
SURPRISE_M = 11.5  # From the bumper.
PARKED, ONCOMING, WALKER = 1, 2, 3
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class World:
    def __init__(self, node):
        self.node, self.log = node, []
        self.steps, self.chapter = 0, "start"
        self.car = VehicleState(*place(START_M, RIGHT_M), speed=0.0)
        self.mode, self.colour, self.perceiving = ControlModeReport.MANUAL, Lamp.RED, True
        self.walker_m = self.trajectory = None
        self.status, self.engagement = msg.Status(), msg.Engagement()
        self._wanted = Control(-1.0, 0.0)
        self._pipe = deque([self._wanted] * STEER_DELAY_STEPS, STEER_DELAY_STEPS + 1)
        self._commands, self._ticked = [], False
        self._publishers, self._random = {}, np.random.default_rng(0)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

        listen = node.create_subscription
        listen(Trajectory, "/planning/trajectory", self._on_trajectory, 1)
        listen(ControlCommand, "/control/trajectory_follower/control_cmd", self._on_control, 1)
        listen(msg.Status, "status", self._on_status, 10)
        listen(msg.Engagement, "engagement", self._on_engagement, 1)
        self._publish("/planning/route", traffic.route(GOAL_M), LATCHED)

    @property
    def time_s(self):
        return 1000 + self.steps * STEP_S

    @property
    def s(self):
        return locate(self.car.x, self.car.y)[0]

    def run(self, chapter, until, at_most_s=40.0):
        self.chapter, end_s = chapter, self.time_s + at_most_s
        while not until() and self.time_s < end_s:
            self.step()

    def step(self):
        self.steps += 1
        self._commands, self._ticked = [], False
        self._report()
        deadline = time.monotonic() + WAIT_S
        while not self._answered() and time.monotonic() < deadline:
            self._executor.spin_once(0.01)
        self._note()
        if self.trajectory is not None:
            soon = self.car
            for pending in list(self._pipe)[-STEER_DELAY_STEPS:]:
                soon = CAR.advance(soon, pending._replace(accel=soon.accel), STEP_S)
            self._wanted = follower.follow(self.trajectory, self.car, soon)
        self._pipe.append(self._wanted)
        felt = Control(self._pipe[-1 - ACCEL_DELAY_STEPS].accel, self._pipe[0].steer)
        self.car = CAR.advance(self.car, felt, STEP_S)

    def _answered(self):
        return self._ticked and (self._commands or not self.engagement.engaged)

    def _on_status(self, status):
        self.status, self._ticked = status, True
        self.log.append(
            {"status": to_seconds(status.header.stamp)}
            | {"emergency": status.emergency, "fault": status.fault}
        )

    def _on_engagement(self, engagement):
        self.engagement = engagement

    def _on_trajectory(self, message):
        self.trajectory = rows = follower.to_rows(message)
        stop_m = np.hypot(*(rows[np.flatnonzero(rows[:, 2] == 0)[0], :2] - rows[0, :2]))
        self._heard("trajectory", message.header.stamp, *rows[0, 2:], stop_m=stop_m)

    def _on_control(self, message):
        along = message.longitudinal
        self._wanted = Control(along.acceleration, message.lateral.steering_tire_angle)
        self._heard("control", message.stamp, along.velocity, along.acceleration)

    def _heard(self, kind, stamp, speed, accel, **more):
        self._commands.append(kind)
        command = {"command": to_seconds(stamp), "kind": kind, "speed": speed, "accel": accel}
        self.log.append(command | more | {"chapter": self.chapter})

    def _note(self):
        s, d = locate(self.car.x, self.car.y)
        state = {"state": self.time_s, "s": s, "d": d, "speed": self.car.speed}
        self.log.append(state | {"mode": self.engagement.mode, "chapter": self.chapter})

    def _report(self):
        car, clock = self.car, Clock()
        set_time(clock.clock, self.time_s)
        self._publish("/clock", clock)
        acceleration = stamped(AccelWithCovarianceStamped(), self.time_s)
        acceleration.accel.accel.linear.x = car.accel + self._random.normal(0, 0.05)
        self._publish("/localization/acceleration", acceleration)
        steering = SteeringReport(stamp=clock.clock, steering_tire_angle=car.steer)
        self._publish("/vehicle/status/steering_status", steering)
        mode = ControlModeReport(stamp=clock.clock, mode=self.mode)
        self._publish("/vehicle/status/control_mode", mode)
        if self.steps % PERCEPTION_STEPS == 0 and self.perceiving:
            self._perceive(self.time_s - PERCEPTION_DELAY_S)
        x, y, heading = car[:3] + self._random.normal(0, (0.01, 0.01, 0.001))
        odometry = traffic.odometry(self.time_s, traffic.pose(x, y, heading, z=19), car.speed)
        self._publish("/localization/kinematic_state", odometry)

    def _perceive(self, time_s):
        tracks = [
            self._track(PARKED, PARKED_M, RIGHT_M),
            self._track(ONCOMING, 400 - 9 * time_s % 400, 5.25, turn=np.pi, speed=9),
        ]
        tracks = [track for track in tracks if self._random.random() > MISSED]
        if self.walker_m:
            person = {"labels": {Label.PEDESTRIAN: 1.0}, "size": (0.6, 0.6)}
            tracks.append(self._track(WALKER, self.walker_m, LEFT_M, **person))
        self._publish("/perception/object_recognition/objects", traffic.objects(time_s, *tracks))
        colour = self.colour if self._random.random() > MISSED else Lamp.UNKNOWN
        signals = traffic.signals(time_s, LIGHT_GROUP, traffic.lamp(colour))
        self._publish("/perception/traffic_light_recognition/traffic_signals", signals)

    def _track(self, number, s, d, turn=0.0, speed=0.0, **looks):
        at = np.add(place(s, d), (0, 0, turn)) + self._random.normal(0, (0.1, 0.1, 0.03))
        twist = self._random.normal((speed, 0), 0.15)
        return traffic.tracked(number, traffic.pose(*at), twist, **looks)

    def _publish(self, topic, message, qos=1):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(type(message), topic, qos)
        self._publishers[topic].publish(message)


def drive(world):
    node = world.node
    engage = node.create_client(SetBool, "engage")
    plans = node.create_publisher(String, "plan", 1)

    def started():
        heard = all(node.count_subscribers(name) for name in ("plan", "instruction"))
        return heard and topics.VEHICLE_PATH.reaches(node, OUTPUTS) and world.status.planner

    def engaged():
        if world.steps % 10 == 0:
            engage.call_async(SetBool.Request(data=True))
        return world.engagement.engaged

    def standing():
        return world.car.speed == 0

    def cruising():
        return world.car.speed > 9.5

    world.run("start", started)
    world.run("shadow", lambda: False, 1.0)
    world.run("engaging", engaged)
    world.mode = ControlModeReport.AUTONOMOUS
    world.run("moving off", lambda: world.car.speed > 3)
    plans.publish(String(data="left"))
    world.run("red light", lambda: standing() and world.s > PARKED_M)
    world.run("red light", lambda: False, 1.0)
    world.colour = Lamp.GREEN
    world.run("green light", lambda: cruising() and world.steps % PERCEPTION_STEPS == 1)
    world.walker_m = world.s + CAR.axle_to_front_m + SURPRISE_M + 0.3
    world.run("emergency", standing)
    world.walker_m = None
    world.run("driving on", lambda: world.car.speed > 7)
    world.perceiving = False
    world.run("stale", standing)
    world.perceiving = True
    world.run("goal", lambda: standing() and world.s > GOAL_M - 10)
    world.mode = ControlModeReport.MANUAL
    world.run("override", lambda: not world.engagement.engaged)
    world.run("override", lambda: False, 1.0)
    world.run("released", lambda: False, 1.0)


if __name__ == "__main__":
    rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
    world = World(rclpy.create_node("vehicle", namespace="drive_stack"))
    drive(world)
    json.dump(world.log, sys.stdout)
