"""Parses the command line, runs one subcommand, and turns bad input into one line and exit 2."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from drive_stack.errors import InputError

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
    "model",
    "train",
    "probe",
)
BAD_INPUT, INTERRUPTED = 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}; see '{self.prog} --help'\n")


def build_parser() -> argparse.ArgumentParser:
    """A command's module gives its help as a docstring, `EXAMPLE`, `add_arguments` and `run`."""
    parser = _Parser(
        prog="drive-stack",
        description="Talk to a self-driving car.",
        epilog="example: drive-stack run motorway --say 'Could you move over to the left?'",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"drive_stack.cli.{name}")
        command = commands.add_parser(
            name,
            help=str(module.__doc__).splitlines()[0],
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return int(arguments.run(arguments) or 0)
    except (InputError, OSError) as error:
        print(f"drive-stack: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
