"""Speaks to a running launch, and prints its answers until the outcome.

With neither TEXT nor --plan, it takes one utterance a line from the terminal or a pipe.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from drive_stack.errors import InputError

if TYPE_CHECKING:
    from drive_stack.outer.replies import Reply

EXAMPLE = "drive-stack say 'We are in no hurry, you can ease off a bit'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("text", nargs="*", default=[], metavar="TEXT", help="the passenger's words")
    what.add_argument("--plan", help="a typed plan, such as 'wait(3 s), left, faster'")
    parser.add_argument("--to", metavar="NAMESPACE", help="which launch, if several are running")
    parser.add_argument(
        "--vehicle", action="store_true", help="speak to a vehicle on the shell's ROS network"
    )
    parser.add_argument("--json", action="store_true", help="print each answer as a line of JSON")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.ros.isolation import isolate, require_ros

    require_ros()
    if not arguments.vehicle:
        isolated = isolate(os.environ)
        os.environ.clear()
        os.environ.update(isolated)

    from drive_stack.ros.passenger import board
    from drive_stack.world.plan import parse_plan
    from drive_stack.world.scenario import Instruction

    plan = None if arguments.plan is None else parse_plan(arguments.plan)
    with board(arguments.to, _print_json if arguments.json else _print_lines) as passenger:
        if plan is not None or arguments.text:
            passenger.say(Instruction(text=_readable(" ".join(arguments.text)), plan=plan))
        else:
            for line in _lines():
                passenger.say(Instruction(text=_readable(line)))
                if not sys.stdin.isatty():  # A person may interrupt; a file should not.
                    passenger.await_outcomes()
        passenger.await_outcomes()


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        print("Type what the passenger says, then Enter. Ctrl-D leaves.", file=sys.stderr)
    lines = (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)
    return filter(None, lines)


def _readable(text: str) -> str:
    """A message can hold neither a NUL nor the bytes of an argument that is not UTF-8."""
    from drive_stack.outer.loop import MAX_CHARACTERS, TOO_LONG

    if len(text) > MAX_CHARACTERS:  # Megabytes would hold up every node that they reach.
        raise InputError(f"{TOO_LONG}; shorten it")
    return text.replace("\0", " ").encode(errors="replace").decode()


def _print_lines(reply: Reply) -> None:
    from drive_stack.sim.transcript import Event

    print(Event(reply.time_s, "reply", reply.text), flush=True)
    if reply.outcome:
        print(Event(reply.time_s, "outcome", reply.outcome), flush=True)


def _print_json(reply: Reply) -> None:
    print(json.dumps(asdict(reply)), flush=True)
