"""Writes samples with ground-truth reasoning, as a Hugging Face image folder."""

import argparse
import json

from drive_stack.cli.probe.selection import add_selection, selection_of

EXAMPLE = "drive-stack probe export --samples 1000 --out data/generated"
SAMPLES_A_SCENE = 2
SEEDS_APART = 50_000  # So another seed exports other scenes.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--out", metavar="DIR", required=True, help="a new or empty folder")


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from drive_stack.evaluation.bench.sources import FIRST_SEED
    from drive_stack.probes.dataset import export
    from drive_stack.probes.sampling import draw
    from drive_stack.sim.result import claim_folder

    if not (arguments.paths or arguments.type or arguments.filter):
        # Not the scenes that the other actions default to, which are kept for testing.
        scenes = arguments.samples // SAMPLES_A_SCENE + 1
        first = arguments.seed * SEEDS_APART % FIRST_SEED
        arguments.paths = [f"generated:{first + i}" for i in range(scenes)]
    folder = claim_folder(arguments.out)
    types = export(tqdm(draw(selection_of(arguments)), unit="sample", disable=None), folder)
    if arguments.json:
        print(json.dumps({"path": str(folder), "samples": types.total(), "types": types}))
    else:
        print(f"{types.total()} samples in {folder}")
        print("\n".join(f"{count:6}  {kind}" for kind, count in types.most_common()))
