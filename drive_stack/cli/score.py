"""Scores any planner's trajectory with nuPlan's closed-loop metrics.

FILE is JSON at 10 Hz from the scenario's first frame, in map coordinates. It holds one of:
  "ego"         columns time_us, x, y and heading of the rear axle; optionally vx, vy, ax, ay
                (body frame), steering_angle, yaw_rate and yaw_acceleration
  "trajectory"  rows of [t_s, x, y, heading, speed] of the box centre, as in a run's result.json
For --plans it also, or only, holds:
  "plans"       by frame number, rows of [time_us, x, y, heading] of the rear axle from then on

A result.json also supplies the token, ego and start that are not given, and its kind of traffic.
"""

import argparse
import json
import sys
from pathlib import Path

from drive_stack.cli.arguments import add_scenario_arguments

EXAMPLE = "drive-stack score motorway --trajectory runs/first/result.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_arguments(parser)
    add = parser.add_argument
    add(
        "--trajectory", metavar="FILE", required=True, help="the JSON file, or - for standard input"
    )
    add("--plans", action="store_true", help="add its plans' open-loop errors, PDMS and EPDMS")
    add("--json", action="store_true", help="print the scores as JSON")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.datasets.catalog import load_scenario
    from drive_stack.evaluation.scores import scorecard
    from drive_stack.evaluation.scores.trajectory_file import read_trajectory
    from drive_stack.sim.simulator import redrive

    trajectory = read_trajectory(arguments.trajectory)
    setting, motion, states = trajectory.setting, trajectory.motion, trajectory.states
    is_log = Path(arguments.scenario).suffix.lower() == ".db"
    scenario = load_scenario(
        arguments.scenario,
        token=arguments.token or (setting.token if is_log else None),
        ego=arguments.ego or setting.ego,
        start_s=setting.start if arguments.start is None else arguments.start,
        maps=arguments.maps,
    )
    doubts = scorecard.check_fit(scenario, trajectory)

    card = {"format": 1, "scenario": scenario.name}
    if motion is not None and states is not None:
        reactive = setting.traffic == "reactive"
        tracks = redrive(scenario, states, setting.traffic).tracks if reactive else scenario.tracks
        card |= scorecard.drive_card(scenario, motion, tracks)
    if arguments.plans or motion is None:
        card |= scorecard.plans_card(scenario, trajectory)
    for doubt in doubts:
        print(f"drive-stack: {doubt}", file=sys.stderr)
    print(json.dumps(card) if arguments.json else scorecard.as_text(card))
