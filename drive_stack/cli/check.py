"""Check a SchedulingDSL script's syntax, names and units.

Exits with 0 if the script is valid. Otherwise prints FILE:line:column: cause and exits with 2.
"""

import argparse
import json
import sys

from drive_stack.errors import BAD_INPUT
from drive_stack.textfile import read_text

EXAMPLE = "echo '(gap(left_rear) > 10 m).then(LeftLaneChange)' | drive-stack check -"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the script, or - for standard input")
    parser.add_argument(
        "--format", action="store_true", help="print the script in canonical form, without comments"
    )
    parser.add_argument(
        "--json", action="store_true", help="print the canonical script or the error as JSON"
    )


def run(arguments: argparse.Namespace) -> int:
    from schedulingdsl import ScriptError, format_script, parse

    name = "<stdin>" if arguments.file == "-" else arguments.file
    try:
        script = parse(read_text(arguments.file))
    except ScriptError as error:
        print(f"{name}:{error.line}:{error.column}: {error.cause}", file=sys.stderr)
        if arguments.json:
            place = {"line": error.line, "column": error.column}
            print(json.dumps({"valid": False, **place, "cause": error.cause}))
        return BAD_INPUT
    planners = [line.planner for line in script.lines]
    if arguments.json:
        print(json.dumps({"valid": True, "script": format_script(script), "planners": planners}))
    elif arguments.format:
        print(format_script(script))
    else:
        print(f"{name}: valid; selects {', '.join(planners)}")
    return 0
