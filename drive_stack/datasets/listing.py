"""Lists the scenarios in a file or a tree of folders, without loading them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from drive_stack.datasets.catalog import SUFFIXES, Format, load_recording
from drive_stack.datasets.nuplan.scenario_filter import ScenarioFilter
from drive_stack.datasets.nuplan.scenarios import UNTAGGED, Anchor, read_anchors
from drive_stack.errors import InputError
from drive_stack.yamlfile import read_yaml

HEAD_BYTES = 4096
SIGNATURES = {Format.COMMONROAD: rb"<commonRoad\b", Format.SCENARIONET: rb"\A\x80"}
SCENARIONET_INDEXES = ("dataset_summary.pkl", "dataset_mapping.pkl")


@dataclass(frozen=True)
class Entry:
    """`source` and `token` are what the catalog loads. Only nuPlan has token, type and map."""

    source: str
    format: Format
    token: str | None = None
    type: str | None = None
    map: str | None = None
    description: str | None = None


@dataclass(frozen=True)
class Listing:
    entries: Sequence[Entry]
    skipped: Sequence[str] = ()  # For each file in a folder that could not be listed, why.


def list_built_in() -> Listing:
    from drive_stack.datasets.synthetic.scenario_file import BUILT_IN, describe

    return Listing(
        [Entry(name, Format.BUILT_IN, description=describe(f)) for name, f in BUILT_IN.items()]
    )


def list_scenarios(
    *paths: str | Path, types: Sequence[str] = (), filter_file: str | Path | None = None
) -> Listing:
    """Every file, and each log's tagged scenarios. Types or a filter select from logs alone."""
    wanted = read_yaml(filter_file, ScenarioFilter) if filter_file else ScenarioFilter()
    if types:
        wanted = replace(wanted, scenario_types=tuple(name.strip().lower() for name in types))
    selecting = bool(types or filter_file)
    anchors: list[Anchor] = []
    others, skipped = [], []
    for file, named in _files(Path(path).expanduser() for path in paths):
        format_ = SUFFIXES[file.suffix.lower()]
        try:
            if format_ is Format.NUPLAN and wanted.wants_log(file):
                found = read_anchors(file, wanted.scenario_types)
                anchors += [anchor for anchor in found if selecting or anchor.type != UNTAGGED]
            elif format_ is not Format.NUPLAN and not selecting:
                others.append(_entry(file, format_, named=named))
        except (InputError, OSError) as error:
            if named:
                raise
            skipped.append(str(error))
    logged = [
        Entry(str(anchor.log), Format.NUPLAN, anchor.token, anchor.type, anchor.map_name)
        for anchor in wanted.select(anchors)
    ]
    if not logged and not others:
        remedy = "give .db, .pkl, .xml or .yaml files, or --type unknown for a log without tags"
        if selecting:
            remedy = "list them without --type and --filter, which select from nuPlan logs"
        cause = skipped[0] if skipped else remedy
        raise InputError(f"no scenarios found in {', '.join(map(str, paths))}; {cause}")
    return Listing(sorted(logged + others, key=lambda entry: entry.source), skipped)


def _files(paths: Iterable[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file once, and whether the user named it."""
    seen = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}; check the path")
        if path.is_file() and path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} holds no scenarios; give a .db, .pkl, .xml or .yaml file")
        for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
            is_index = file != path and file.name in SCENARIONET_INDEXES
            usable = file.suffix.lower() in SUFFIXES and file.is_file() and not is_index
            if usable and file.resolve() not in seen:
                seen.add(file.resolve())
                yield file, file == path


def _entry(file: Path, format_: Format, *, named: bool) -> Entry:
    """A folder may hold a whole data set, so its recordings are told by their first bytes alone."""
    if format_ is Format.YAML:
        from drive_stack.datasets.synthetic.scenario_file import describe

        return Entry(str(file), format_, description=describe(file))
    if named:
        load_recording(file)
    else:
        with file.open("rb") as stream:
            if not re.search(SIGNATURES[format_], stream.read(HEAD_BYTES)):
                raise InputError(f"{file} is not a {format_} file; move it out of the folder")
    return Entry(str(file), format_)
