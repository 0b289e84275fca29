"""Scores a model on labelled utterances."""

import argparse
import json
from dataclasses import asdict

from drive_stack.cli.model import add_model_option

EXAMPLE = "drive-stack model evaluate labelled.tsv --mistakes"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help="PLAN<TAB>UTTERANCE lines (default: the test split)"
    )
    parser.add_argument("--mistakes", action="store_true", help="list the utterances it missed")
    add_model_option(parser)


def run(arguments: argparse.Namespace) -> None:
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
