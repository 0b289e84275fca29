"""The options that say which samples an action works on."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from drive_stack.cli.arguments import add_setting, bounded
from drive_stack.cli.crew import add_crew_options

if TYPE_CHECKING:
    from drive_stack.evaluation.bench.sources import Source
    from drive_stack.probes.sampling import Selection

AGENTS = "extrapolator, stack, hf:MODEL, openai:MODEL or MODULE:CLASS"


def add_selection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="scenarios or folders (default: generated scenes)")
    add("--samples", type=bounded(int, 1), default=100, metavar="N", help="at most (default: 100)")
    add("--type", action="append", default=[], help="only this nuPlan scenario type; repeatable")
    add("--filter", metavar="FILE", help="a nuplan-devkit scenario filter YAML")
    add("--maps", metavar="DIR", help="nuPlan's maps folder")


def selection_of(arguments: argparse.Namespace, speed: float | None = None) -> Selection:
    from drive_stack.probes.sampling import Selection

    types = tuple(name for given in arguments.type for name in given.split(","))
    paths, samples, seed = tuple(arguments.paths), arguments.samples, arguments.seed
    return Selection(paths, samples, seed, types, arguments.filter, arguments.maps, speed)


def add_scenes(parser: argparse.ArgumentParser, most: int) -> None:
    """For an action that takes whole scenes."""
    add = parser.add_argument
    add(
        "paths", metavar="PATH", nargs="*", help="recordings or folders (default: generated scenes)"
    )
    add_setting(parser, "--scenes", bounded(int, 1), most, "at most")
    add("--maps", metavar="DIR", help="nuPlan's maps folder")
    add_crew_options(parser)


def scenes_of(arguments: argparse.Namespace) -> list[Source]:
    from drive_stack.evaluation.bench.sources import find_sources

    return find_sources(arguments.paths, arguments.scenes, arguments.seed).announced()
