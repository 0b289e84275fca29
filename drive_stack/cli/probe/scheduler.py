"""Changes the scheduler's scene in ways that do and do not matter, and compares scripts."""

import argparse
import json
from dataclasses import asdict

from drive_stack.cli.model import add_model_option
from drive_stack.cli.probe.selection import add_selection, selection_of
from drive_stack.errors import InputError
from drive_stack.options import CHOICES

EXAMPLE = "drive-stack probe scheduler recordings/ --samples 30"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument(
        "--scheduler", choices=CHOICES["scheduler"], default="model", help="(default: model)"
    )
    add_model_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.outer.template import TemplateScheduler
    from drive_stack.probes.lens import examine_scheduler
    from drive_stack.probes.sampling import draw
    from drive_stack.probes.stored import FORMAT
    from drive_stack.probes.table import format_lens
    from drive_stack.sim.assembly import load_model

    if arguments.model and arguments.scheduler != "model":
        raise InputError("--model is for --scheduler model; leave one of them out")
    scheduler = load_model(arguments.model) if arguments.scheduler == "model" else None
    findings = examine_scheduler(scheduler or TemplateScheduler(), draw(selection_of(arguments)))
    document = {"format": FORMAT, "changes": [asdict(each) for each in findings]}
    print(json.dumps(document) if arguments.json else format_lens(findings))
