"""Finds out whether a driving agent plans from what it sees, or from shortcuts."""

import argparse

from drive_stack.cli.arguments import add_commands, add_seed

EXAMPLE = "drive-stack probe causal left_hand_curve --agent extrapolator --delta 0.1"
ACTIONS = ("causal", "scheduler", "export", "tune", "planner", "linear", "scaling", "retention")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for action in add_commands(parser, __name__, ACTIONS, "action"):
        add_seed(action)
        action.add_argument("--json", action="store_true", help="print the result as JSON")
