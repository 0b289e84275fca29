"""Finds the moments in whatever a user names, and draws from them with square-root weights."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from drive_stack import recording
from drive_stack.datasets.catalog import SUFFIXES
from drive_stack.datasets.recording import Recording
from drive_stack.errors import InputError
from drive_stack.evaluation.bench.pairs import open_source
from drive_stack.evaluation.bench.sources import Source, find_sources, scenes_to_pool
from drive_stack.evaluation.skipping import over_readable
from drive_stack.probes.cameras import find_images
from drive_stack.probes.moment import HORIZON_S, Moment, recorded_moments
from drive_stack.probes.sample import Sample, photograph, sample_of, type_of
from drive_stack.world.scenario import FRAME_S

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
KEPT_SOURCES = 50  # With more, each is read once to count its moments and again for its samples.


@dataclass(frozen=True)
class Selection:
    """Equal selections of equal files give equal samples."""

    paths: tuple[str, ...]
    samples: int = 100
    seed: int = 0
    types: tuple[str, ...] = ()
    filter: str | None = None
    maps: str | None = None
    speed: float | None = None  # Given if and only if the paths are photographs.


class _Candidate(NamedTuple):
    moment: Moment
    time_us: int | None = None  # On a nuPlan log's clock, by which its images are found.


def allocate(sizes: Mapping[str, int], total: int) -> Counter[str]:
    """The paper's equation 1 in whole numbers. What a type cannot fill goes to the others."""
    turns = [((i + 0.5) / math.sqrt(n), kind) for kind, n in sizes.items() for i in range(n)]
    return Counter(kind for _, kind in sorted(turns)[:total])


def draw(selection: Selection) -> Iterator[Sample]:
    """In order of source and time."""
    if selection.speed is not None:
        yield from _photographs(selection, selection.speed)
        return
    candidates_in = lru_cache(KEPT_SOURCES)(partial(_candidates_in, maps=selection.maps))
    pool, random = _pool(selection, candidates_in), Random(selection.seed)
    shares = allocate({kind: len(found) for kind, found in pool.items()}, selection.samples)
    drawn = [each for kind, n in shares.items() for each in random.sample(pool[kind], n)]
    for _, source, i in sorted(drawn):
        moment, time_us = candidates_in(source)[i]
        images = None if time_us is None else find_images(Path(source.path), time_us)
        yield sample_of(":".join(filter(None, source)), moment, images)


def _pool(
    selection: Selection, candidates_in: Callable[[Source], list[_Candidate]]
) -> dict[str, list[tuple[int, Source, int]]]:
    """By type: the place of a source among the others, the source, and a sample's place in it."""

    def types_in(source: Source) -> list[str]:
        return [type_of(candidate.moment) for candidate in candidates_in(source)]

    named = [Source(path) for path in selection.paths]
    readable = over_readable(types_in, _sources(selection), required=named)
    pool = defaultdict(list)
    for place, (source, types) in enumerate(readable):
        for i, kind in enumerate(types):
            pool[kind].append((place, source, i))
    return pool


def _sources(selection: Selection) -> list[Source]:
    if photographs := [path for path in selection.paths if _holds_only_images(path)]:
        raise InputError(f"{photographs[0]} has no motion in it; give the car's --speed in m/s")
    named = [path for path in dict.fromkeys(selection.paths) if _is_one_scenario(path)]
    listed = [path for path in selection.paths if path not in named]
    sources = [Source(path) for path in named]
    if listed or not named or selection.types or selection.filter:
        most = scenes_to_pool(selection.samples, generated=False)
        found = find_sources(listed, most, selection.seed, selection.types, selection.filter)
        sources += found.announced()
    return sources


def _is_one_scenario(name: str) -> bool:
    """A built-in or generated scene, or a bag. The catalog says what is wrong with other names."""
    path = Path(name).expanduser()
    inside = (path, *path.glob("*"), *path.glob(f"{recording.BAG_FOLDER}/*"))
    return not path.exists() or any(each.suffix in recording.SUFFIXES for each in inside)


def _candidates_in(source: Source, maps: str | None) -> list[_Candidate]:
    scene = open_source(source.path, source.token, maps)
    moments = recorded_moments(scene.scenario() if isinstance(scene, Recording) else scene)
    if not moments:
        raise InputError(
            f"{source.path} has no drive of {2 * HORIZON_S:g} s to take a history and a future "
            "from; give a longer one"
        )
    if not (isinstance(scene, Recording) and source.token):
        return [_Candidate(moment) for moment in moments]
    frames = [round(moment.scene.time_s / FRAME_S) for moment in moments]
    return list(map(_Candidate, moments, scene.time_us[frames].tolist()))


def _photographs(selection: Selection, speed: float) -> list[Sample]:
    if not selection.paths or not all(map(_image_files, selection.paths)):
        raise InputError("--speed is for photographs; give .jpg or .png files, or leave it out")
    files = sorted({file for path in selection.paths for file in _image_files(path)})
    chosen = Random(selection.seed).sample(files, min(selection.samples, len(files)))
    return [photograph(file, speed) for file in sorted(chosen)]


def _holds_only_images(name: str) -> bool:
    scenarios = (file for file in Path(name).expanduser().rglob("*") if file.suffix in SUFFIXES)
    return bool(_image_files(name)) and not any(scenarios)


def _image_files(name: str) -> Sequence[Path]:
    path = Path(name).expanduser()
    files = (path, *path.glob("[!.]*"))
    return [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES and file.is_file()]
