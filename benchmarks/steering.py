"""Changes lane in a car whose steering is not as quick, or not as slow, as `steer_lag_s` says.

Usage: python benchmarks/steering.py [RATE_HZ]

Each cell has the overshoot past the new lane's centre in m, and the greatest lateral acceleration
in the last 3 s of 12, in m/s2, which is near 0 unless the car weaves. Both are the worst of
three speeds.
"""

import sys
from collections import deque
from dataclasses import replace

import numpy as np

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.inner.interface import Order
from drive_stack.inner.loop import InnerLoop
from drive_stack.inner.settings import Cruise, Settings
from drive_stack.sim.simulator import Traffic
from drive_stack.sim.substeps import SubstepSimulator
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import FRAME_S
from planners.vehicle import PACIFICA

SPEEDS_MPS = (8.0, 15.0, 28.0)
ASSUMED_S = (0.05, 0.2, 0.4)
ACTUATORS_S = ((0.0, 0.0), (0.1, 0.0), (0.1, 0.15), (0.25, 0.27))  # Dead time and time constant.
LANE_M = 3.6


def change_lane(speed, assumed_s, dead_s, lag_s, rate_hz):
    road = {"lanes": 3, "speed_limit": speed, "pieces": [{"length": 600}]}
    scene = {"format": 1, "duration": 12, "road": road, "ego": {"lane": 2, "speed": speed}}
    scenario, car = from_mapping(scene, "steering"), replace(PACIFICA, steer_lag_s=lag_s)
    simulator = SubstepSimulator(scenario, Traffic.REPLAY, round(rate_hz * FRAME_S), car)
    settings = Settings(Cruise.HOLD, period_s=simulator.period_s)
    loop = InnerLoop(scenario.roadmap, (), settings, replace(car, steer_lag_s=assumed_s))
    orders = [Order(1, parse_plan("left"), script="true.then(LeftLaneChange)")]
    pending = deque([0.0] * round(dead_s * rate_hz))
    while not simulator.finished:
        control, orders = loop.step(simulator.observe(), orders).control, []
        pending.append(control.steer)
        simulator.advance(control._replace(steer=pending.popleft()))
    _, y, _, speeds, _, steer = simulator.drive().ego.T
    lateral = speeds**2 * np.tan(steer) / car.wheelbase_m
    return y.max() - y[0] - LANE_M, np.abs(lateral[-30:]).max()


def main(rate_hz=20.0):
    print(f"{'steer_lag_s':16}" + "".join(f"{each:14}" for each in ASSUMED_S))
    for actuator in ACTUATORS_S:
        print("{:.2f} s + {:.2f} s ".format(*actuator), end="")
        for assumed_s in ASSUMED_S:
            runs = [change_lane(speed, assumed_s, *actuator, rate_hz) for speed in SPEEDS_MPS]
            print("{:8.2f}{:6.1f}".format(*np.max(runs, axis=0)), end="", flush=True)
        print()


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
