"""List the built-in scenarios, or those in a file or a tree of folders.

A nuPlan log shows its tagged scenarios; --type unknown shows every untagged frame.
"""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from typing import Any

from drive_stack.errors import InputError
from drive_stack.terminal import printable

EXAMPLE = "drive-stack scenarios ~/nuplan/dataset/nuplan-v1.1/splits/mini --type changing_lane"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="a .db, .pkl, .xml or .yaml file, or a folder"
    )
    parser.add_argument(
        "--type", action="append", default=[], help="only this nuPlan scenario type; repeatable"
    )
    parser.add_argument("--filter", metavar="FILE", help="a nuplan-devkit scenario filter YAML")
    parser.add_argument(
        "--vehicles", action="store_true", help="also list each recording's choices for --ego"
    )
    parser.add_argument("--maps", metavar="DIR", help="nuPlan's maps folder, for --vehicles")
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(arguments: argparse.Namespace) -> None:
    from drive_stack.datasets.catalog import RECORDED, load_recording
    from drive_stack.datasets.listing import list_built_in, list_scenarios

    if arguments.path:
        types = [name for given in arguments.type for name in given.split(",")]
        listing = list_scenarios(arguments.path, types=types, filter_file=arguments.filter)
    elif arguments.type or arguments.filter:
        raise InputError("--type and --filter select from nuPlan logs; give a log or its folder")
    else:
        listing = list_built_in()
    for reason in listing.skipped:
        print(f"skipped: {reason}", file=sys.stderr)

    rows = []
    width = max(len(entry.source) for entry in listing.entries)
    for entry in listing.entries:
        row = asdict(entry)
        if arguments.vehicles and entry.format in RECORDED:
            recording = load_recording(entry.source, token=entry.token, maps=arguments.maps)
            row["vehicles"] = {name: recording.span_s(name) for name in recording.vehicles}
        rows.append(row)
        if not arguments.json:
            _print(row, width)
    if arguments.json:
        print(json.dumps(rows))


def _print(row: dict[str, Any], width: int) -> None:
    details = [row[key] for key in ("token", "type", "map", "description") if row[key]]
    columns = [row["format"].ljust(11), row["source"].ljust(width), *details]
    print(printable("  ".join(columns)).rstrip())
    for name, (first_s, last_s) in row.get("vehicles", {}).items():
        print(f"    {printable(name)}  {first_s:.1f} to {last_s:.1f} s")
