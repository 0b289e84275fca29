"""Arguments that several commands share."""

import argparse
import math
from collections.abc import Callable


def add_scenario_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds `scenario`, `token`, `ego`, `start` and `maps`. An option that is left out is None."""
    parser.add_argument(
        "scenario",
        metavar="SCENARIO",
        help="a built-in name, a scenario YAML, a nuPlan .db, a ScenarioNet .pkl, "
        "a CommonRoad .xml or a bag",
    )
    parser.add_argument("--token", help="which of a nuPlan log's scenarios (default: the first)")
    parser.add_argument("--ego", metavar="ID", help="the recorded vehicle whose place to take")
    parser.add_argument(
        "--start", metavar="S", type=float, help="seconds into the recording to start (default: 0)"
    )
    parser.add_argument(
        "--maps",
        metavar="DIR",
        help="nuPlan's maps (default: NUPLAN_MAPS_ROOT, or a maps folder above the log)",
    )


def bounded(
    kind: Callable[[str], float], least: float, most: float = math.inf
) -> Callable[[str], float]:
    """An argument's type, for a finite number in a range."""

    def number(text: str) -> float:
        if not (least <= kind(text) <= most and math.isfinite(kind(text))):
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return kind(text)

    return number
