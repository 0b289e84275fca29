"""Prepares, shows, removes and evaluates language models.

Models are cached under DRIVE_STACK_CACHE, or else XDG_CACHE_HOME/drive_stack.
"""

import argparse

from drive_stack.cli.arguments import add_commands

EXAMPLE = "drive-stack model prepare"
ACTIONS = ("prepare", "show", "remove", "evaluate")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for action in add_commands(parser, __name__, ACTIONS, "action"):
        action.add_argument("--json", action="store_true", help="print the result as JSON")


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a GGUF file, or an adapter's folder (default: the shipped adapter)"
    )
