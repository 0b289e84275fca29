"""Turn utterances into plans, one a line, without driving.

The outcome is planned, no_action, or unclear when the car would ask back.
"""

import argparse
import json

from drive_stack.cli.model import add_model_option
from drive_stack.terminal import printable
from drive_stack.textfile import read_text, unfenced

EXAMPLE = "echo 'Can we get around this truck?' | drive-stack understand -"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the utterances, or - for standard input")
    add_model_option(parser)
    parser.add_argument(
        "--json", action="store_true", help="print text, plan and outcome as one object a line"
    )


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.model.language import LanguageModel
    from drive_stack.model.store import resolve
    from drive_stack.world.plan import Outcome, format_plan

    text = unfenced(read_text(arguments.file)).rstrip()
    model = LanguageModel(resolve(arguments.model))
    # A blank line between others gets its answer too, so that the lines in and out stay in step.
    for line in map(str.strip, text.split("\n")) if text else []:
        understanding = model.understand(line)
        plan, question = understanding.plan, understanding.question
        outcome = Outcome.UNCLEAR if question else "planned" if plan else Outcome.NO_ACTION
        if arguments.json:
            answer = {"text": line, "plan": [step.to_json() for step in plan], "outcome": outcome}
            print(json.dumps(answer | ({"question": question} if question else {})), flush=True)
        else:
            print(f"{printable(line)}\n  {outcome}: {question or format_plan(plan)}", flush=True)
