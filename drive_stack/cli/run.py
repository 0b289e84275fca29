"""Drives one episode in this process, without ROS.

With none of --say, --plan and --script, the scenario's own instructions are given.
"""

from __future__ import annotations

import argparse
import sys
from contextlib import nullcontext
from dataclasses import fields

from drive_stack.cli.arguments import add_scenario_arguments
from drive_stack.options import CHOICES, Options

EXAMPLE = "drive-stack run motorway --say 'Could you move over one lane to the left?'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_arguments(parser)
    add = parser.add_argument
    add("--say", metavar="TEXT", help="what the passenger says; '' for silence")
    add("--plan", help="a typed plan, such as 'wait(3 s), left, faster'")
    add("--script", metavar="FILE", help="a SchedulingDSL script to run by itself")
    add("--at", type=float, metavar="S", help="when it is given (default: 0)")
    add("--instructions", metavar="FILE", help="timed ones in YAML, beside the scenario's own")
    add("--traffic", choices=CHOICES["traffic"], help="whether others brake (default: reactive)")
    add("--cruise", choices=CHOICES["cruise"], help="drive at the limit (default), or hold speed")
    add("--scheduler", choices=CHOICES["scheduler"], help="what writes scripts (default: model)")
    add("--model", metavar="GGUF", help="a model file in place of the shipped one")
    add("--latency", type=float, metavar="S", help="charge this for each call, not its real time")
    add("--out", metavar="DIR", help="a new or empty folder for the result, its page and the bag")
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.inner.loop import InnerLoop
    from drive_stack.inner.settings import Cruise, Settings
    from drive_stack.messages.cycles import Setup
    from drive_stack.outer.calls import SimulatedLine
    from drive_stack.recording.episode import EpisodeRecorder
    from drive_stack.recording.recorder import Recorder
    from drive_stack.sim.assembly import build_outer, build_scenario, load_model, needs_model
    from drive_stack.sim.episode import run_episode
    from drive_stack.sim.result import build_result, claim_folder, summarize, to_json, write_result
    from drive_stack.sim.simulator import Simulator, Traffic
    from drive_stack.sim.transcript import Transcript

    given = {field.name: vars(arguments).get(field.name) for field in fields(Options)}
    options = Options(**{name: value for name, value in given.items() if value is not None})
    scenario = build_scenario(options)
    if with_model := needs_model(options, scenario):
        load_model(options.model)  # If this fails, no folder has been made.
    folder = claim_folder(options.out) if options.out else None

    settings = Settings(Cruise(options.cruise))
    simulator = Simulator(scenario, Traffic(options.traffic))
    inner = InnerLoop(scenario.roadmap, scenario.route, settings)
    transcript = Transcript(None if arguments.json else print)
    with Recorder(folder) if folder else nullcontext() as bag:
        recorder = EpisodeRecorder(bag, scenario, Setup(settings)) if bag else None
        line, tell = SimulatedLine(options.latency), recorder.add_call if recorder else None
        outer = build_outer(options, line, with_model=with_model, tell=tell)
        run_episode(simulator, inner, outer, transcript, recorder)

    drive = simulator.drive()
    result = build_result(options, scenario, drive, transcript)
    if folder:
        from drive_stack.evaluation.report import write_episode_page

        write_result(folder, result)
        print(f"Wrote {write_episode_page(folder, scenario, drive, result)}", file=sys.stderr)
    print(to_json(result) if arguments.json else summarize(result))
