"""Small runs to report on."""

from dataclasses import replace

import yaml

from drive_stack.datasets.synthetic.scenario_file import from_mapping
from drive_stack.evaluation.report import write_episode_page
from drive_stack.inner.loop import InnerLoop
from drive_stack.options import Options
from drive_stack.outer.calls import SimulatedLine
from drive_stack.outer.loop import OuterLoop
from drive_stack.outer.scheduler import Understanding
from drive_stack.outer.template import TemplateScheduler
from drive_stack.sim.episode import run_episode
from drive_stack.sim.result import build_result, write_result
from drive_stack.sim.simulator import Simulator, Traffic
from drive_stack.sim.transcript import Transcript
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction

CLOSING = """\
format: 1
duration: 5
road: {lanes: 2, speed_limit: 25}
ego: {lane: 1, speed: 15}
actors: [{name: lead, ahead: 80, speed: 10}]
"""
SCRIPT = """\
# A comment, which is not a line.
(speed(ego) > 1 m_s).for(1 s).then(Cruise)

(gap(front) < 60 m | speed(left_front) > 1 m_s).then(Decelerate)
is_stopped.then(Cruise)
"""
HOSTILE = '</script><script>alert(1)</script><img src=x onerror="alert(2)"><!-- {{ 7*7 }} &amp; é'


class Hears:
    def __init__(self, plan):
        self.plan = parse_plan(plan)

    def understand(self, text):
        return Understanding(self.plan)


def store(folder, scene=CLOSING, words="", understood="none", meant=None, name="scene"):
    """Drives a scene with the words said at 0.5 s, and returns the path of its page."""
    said = (Instruction(0.5, words, meant and parse_plan(meant)),) if words else ()
    scenario = replace(from_mapping(yaml.safe_load(scene), name), instructions=said)
    simulator, transcript = Simulator(scenario, Traffic.REPLAY), Transcript()
    outer = OuterLoop(Hears(understood), TemplateScheduler(), SimulatedLine(0.0))
    run_episode(simulator, InnerLoop(scenario.roadmap, scenario.route), outer, transcript)
    result = build_result(Options(), scenario, simulator.drive(), transcript)
    write_result(folder, result)
    return write_episode_page(folder, scenario, simulator.drive(), result)
