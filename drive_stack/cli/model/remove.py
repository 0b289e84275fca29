"""Deletes the cached models. Downloads stay in Hugging Face's own cache."""

import argparse
import json

EXAMPLE = "drive-stack model remove"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the options that all the actions share."""


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.model.store import remove_cached

    removed = [str(path) for path in remove_cached()]
    lines = [f"Removed {path}" for path in removed] or ["Nothing to remove."]
    print(json.dumps({"removed": removed}) if arguments.json else "\n".join(lines))
