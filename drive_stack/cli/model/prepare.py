"""Downloads and builds a model unless it is cached, checks that it loads, and prints its path."""

import argparse
import json

from drive_stack.cli.model import add_model_option

EXAMPLE = "drive-stack model prepare"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.model.llama import Network
    from drive_stack.model.store import resolve

    path = Network(resolve(arguments.model)).path
    print(json.dumps({"path": str(path)}) if arguments.json else path)
