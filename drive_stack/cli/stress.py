"""Drives reckless scripts in recorded traffic, and lists every incident.

Half of the scripts ask for a lane change with no condition, and half are drawn from the grammar.
"""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict

from drive_stack.cli.arguments import add_seed, add_setting, bounded

EXAMPLE = "drive-stack stress recordings/ --episodes 200"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="recordings, or folders of them")
    add_setting(parser, "--episodes", bounded(int, 1), 1000, "how many")
    add_seed(parser)
    add("--no-script", action="store_true", help="just drive, to count emergency brakes")
    add("--maps", metavar="DIR", help="the folder of nuPlan's maps")
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from drive_stack.evaluation.stress import stress

    trials = stress(
        arguments.paths,
        arguments.episodes,
        arguments.seed,
        scripted=not arguments.no_script,
        maps=arguments.maps,
    )
    findings = list(tqdm(trials, total=arguments.episodes, unit="episode", disable=None))
    incidents = [finding for finding in findings if finding.incident]
    counts = {
        "episodes": len(findings),
        "incidents": len(incidents),
        "unavoidable": sum(bool(finding.excuse) for finding in incidents),
        "with_emergency_brake": sum(finding.emergency_brakes > 0 for finding in findings),
    }
    if arguments.json:
        noted = [asdict(each) for each in findings if each.incident or each.emergency_brakes]
        print(json.dumps({"format": 1, **counts, "findings": noted}))
        return
    for finding in incidents:
        print(finding.trial)
        print(f"  {finding.incident}" + (f"; {finding.excuse}" if finding.excuse else ""))
    print(", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in counts.items()))
