"""Parses the command line, runs one subcommand, and turns bad input into one line and exit 2."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from drive_stack.cli.arguments import add_commands
from drive_stack.errors import BAD_INPUT, INTERRUPTED, InputError

COMMANDS = (
    "launch",
    "autoware",
    "say",
    "run",
    "understand",
    "check",
    "scenarios",
    "score",
    "bench",
    "stress",
    "replay",
    "report",
    "perf",
    "model",
    "train",
    "probe",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}; see '{self.prog} --help'\n")


def build_parser(commands: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="drive-stack",
        description="Talk to a self-driving car.",
        epilog="example: drive-stack run motorway --say 'Could you move over to the left?'",
    )
    add_commands(parser, "drive_stack.cli", commands, "command")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    named = [word for word in argv[:1] if word in COMMANDS]  # The others need not be imported.
    arguments = build_parser(named or COMMANDS).parse_args(argv)
    try:
        return int(arguments.run(arguments) or 0)
    except (InputError, OSError) as error:
        print(f"drive-stack: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
