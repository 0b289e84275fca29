"""Lists the cached models."""

import argparse
import json
from dataclasses import asdict

EXAMPLE = "drive-stack model show --json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the options that all the actions share."""


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.model.store import cache_folder, cache_path, cached_models

    models, default = cached_models(), cache_path()
    if arguments.json:
        listed = [asdict(model) | {"default": model.path == default} for model in models]
        print(json.dumps({"cache": cache_folder(), "models": listed}, default=str))
        return
    for model in models:
        adapter = "the shipped adapter" if model.path == default else model.adapter
        print(f"{model.path}  {model.size_bytes / 1e6:.0f} MB  {model.base} with {adapter}")
    if not models:
        print(f"No models in {cache_folder()}; 'drive-stack model prepare' builds the default.")
