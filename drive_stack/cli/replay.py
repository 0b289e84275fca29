"""Runs the inner loop again on a bag's inputs, and compares its decisions with the recorded ones.

It needs no model and no ROS. The exit code is 0 if every decision matches, and otherwise 1.
To drive a bag again in closed loop, give it to 'drive-stack run' or to the launch as bag:=BAG.
"""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

from drive_stack.errors import InputError
from drive_stack.terminal import printable

if TYPE_CHECKING:
    from drive_stack.recording.replay import Replay

EXAMPLE = "drive-stack replay runs/first/bag"
DIFFERS = 1
MOST_LINES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bag", metavar="BAG", help="a run's folder, a rosbag2 folder, or an .mcap or .db3 file")
    add(
        "--tolerance",
        type=float,
        default=1e-6,
        metavar="X",
        help="how far a number may differ, in SI units (default: %(default)g)",
    )
    add("--json", action="store_true", help="print the comparison as JSON")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from drive_stack.recording.reader import Bag
    from drive_stack.recording.replay import replay

    if not arguments.tolerance > 0:
        raise InputError(f"the tolerance must be a positive number, not {arguments.tolerance}")
    bag = Bag(arguments.bag)
    with tqdm(bag.ticks(), unit=" ticks", delay=2, leave=False, disable=None) as ticks:
        result = replay(ticks, arguments.tolerance)
    if not (result.matched or result.difference):
        raise InputError(
            f"{bag.path} lacks the inner loop's first tick; start recording before the loop runs"
        )
    if bag.unfinished:
        print(
            f"The run did not finish {bag.path}, so it is read as far as it goes.", file=sys.stderr
        )
    if arguments.json:
        about = {"format": 1, "release": bag.release, "unfinished": bag.unfinished}
        print(json.dumps({**about, "matches": result.matches, **asdict(result)}))
    else:
        print("\n".join(_lines(result, bag.release)))
    return 0 if result.matches else DIFFERS


def _lines(result: Replay, release: str) -> list[str]:
    if not (found := result.difference):
        sentences = {
            "The decisions match at {} ticks.": result.matched,
            "{} earlier ones were skipped, as their loop began before the bag.": result.skipped,
            "{} more cannot be replayed, as the bag lacks ticks before them.": result.after_gap,
        }
        return [" ".join(text.format(count) for text, count in sentences.items() if count)]
    lines = [
        f"  {each.field}: recorded {json.dumps(each.recorded)}, now {json.dumps(each.replayed)}"
        for each in found.changes
    ]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"  and {len(lines) - MOST_LINES} more, which --json lists"]
    heading = f"Tick {found.tick}, at {found.time_s:.2f} s, is the first that differs"
    return [f"{heading} from what release {printable(release)} recorded:", *lines]
