"""Prepare, show, remove and evaluate language models.

Models are cached under DRIVE_STACK_CACHE, or else XDG_CACHE_HOME/drive_stack.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict

EXAMPLE = "drive-stack model prepare"


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a GGUF file, or an adapter's folder (default: the shipped adapter)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(
        name: str, action: Callable[[argparse.Namespace], None], example: str = ""
    ) -> argparse.ArgumentParser:
        epilog = f"example: drive-stack model {name} {example}"
        command = actions.add_parser(
            name, help=action.__doc__, description=action.__doc__, epilog=epilog
        )
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.set_defaults(action=action)
        return command

    add_model_option(add("prepare", _prepare))
    add("show", _show, "--json")
    add("remove", _remove)
    evaluate = add("evaluate", _evaluate, "labelled.tsv --mistakes")
    evaluate.add_argument(
        "file", metavar="FILE", nargs="?", help="PLAN<TAB>UTTERANCE lines (default: the test split)"
    )
    evaluate.add_argument("--mistakes", action="store_true", help="list the utterances it missed")
    add_model_option(evaluate)


def run(arguments: argparse.Namespace) -> None:
    arguments.action(arguments)


def _prepare(arguments: argparse.Namespace) -> None:
    """Download and build a model unless it is cached, check that it loads, and print its path."""
    from drive_stack.model.llama import Network
    from drive_stack.model.store import resolve

    path = Network(resolve(arguments.model)).path
    print(json.dumps({"path": str(path)}) if arguments.json else path)


def _show(arguments: argparse.Namespace) -> None:
    """List the cached models."""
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


def _remove(arguments: argparse.Namespace) -> None:
    """Delete the cached models. Downloads stay in Hugging Face's own cache."""
    from drive_stack.model.store import remove_cached

    removed = [str(path) for path in remove_cached()]
    lines = [f"Removed {path}" for path in removed] or ["Nothing to remove."]
    print(json.dumps({"removed": removed}) if arguments.json else "\n".join(lines))


def _evaluate(arguments: argparse.Namespace) -> None:
    """Score a model on labelled utterances."""
    from tqdm import tqdm

    from drive_stack.corpus.utterances import TEST, read_utterances
    from drive_stack.model.evaluation import Report, run_trials
    from drive_stack.model.language import LanguageModel
    from drive_stack.model.store import resolve

    utterances = read_utterances(arguments.file or TEST)
    model = LanguageModel(resolve(arguments.model))
    trials = run_trials(model, tqdm(utterances, unit="line", disable=None, leave=False))
    report = Report.of(trials, list_mistakes=arguments.mistakes)
    print(json.dumps(asdict(report)) if arguments.json else report)
