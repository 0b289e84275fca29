"""The `recorder` node, which writes a vehicle's bag. In a simulation the bridge does that."""

from __future__ import annotations

import itertools
import sys
from functools import partial
from pathlib import Path

from rclpy.node import Node

from drive_stack.options import Options
from drive_stack.recording import BAG_FOLDER
from drive_stack.recording.recorder import Recorder
from drive_stack.ros import topics
from drive_stack.ros.node import read_parameters, run_node
from drive_stack.ros.parameters import RECORDER
from drive_stack.ros.tap import Tap


def record(node: Node) -> None:
    """The launch has claimed `out`. A recorder that starts again takes a new folder inside it."""
    out = Path(read_parameters(node, Options).out or ".")
    folders = itertools.chain([out], (out / f"restart-{n}" for n in itertools.count(1)))
    folder = next(each for each in folders if not (each / BAG_FOLDER).exists())
    tap = Tap(node, Recorder(folder))
    tap.follow(topics.OUTPUT, tap.recorder.add_output)
    tap.follow(topics.ENGAGEMENT, partial(tap.recorder.add, "engagement"))
    print(f"Recording to {folder / BAG_FOLDER}", file=sys.stderr)


def main() -> int:
    return run_node(RECORDER, record)


if __name__ == "__main__":
    sys.exit(main())
