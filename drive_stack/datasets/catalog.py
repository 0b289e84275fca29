"""Opens whatever a user calls a scenario. Each reader is imported only when it is needed."""

from __future__ import annotations

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from drive_stack import recording
from drive_stack.errors import InputError

if TYPE_CHECKING:
    from drive_stack.datasets.recording import Recording
    from drive_stack.world.scenario import Scenario


class Format(StrEnum):
    BUILT_IN = "built-in"
    YAML = "yaml"
    NUPLAN = "nuplan"
    SCENARIONET = "scenarionet"
    COMMONROAD = "commonroad"


SUFFIXES = {
    ".yaml": Format.YAML,
    ".yml": Format.YAML,
    ".db": Format.NUPLAN,
    ".pkl": Format.SCENARIONET,
    ".xml": Format.COMMONROAD,
}
RECORDED = (Format.NUPLAN, Format.SCENARIONET, Format.COMMONROAD)


def load_scenario(
    source: str | Path,
    *,
    token: str | None = None,
    ego: str | None = None,
    start_s: float = 0.0,
    maps: str | Path | None = None,
) -> Scenario:
    """From a built-in name, `generated:SEED`, a scenario YAML, a recording or a bag."""
    if SUFFIXES.get(Path(source).suffix.lower()) in RECORDED:
        return load_recording(source, token=token, maps=maps).scenario(ego or None, start_s)
    if _is_bag(source):
        return load_bag(source, token=token, ego=ego, start_s=start_s)
    scenario = _synthetic(str(source))
    if token or ego or start_s:
        raise InputError(f"{source} is not a recording; leave out the token, ego and start")
    return scenario


def load_bag(
    source: str | Path, *, token: str | None = None, ego: str | None = None, start_s: float = 0.0
) -> Scenario:
    if token or ego:
        raise InputError(f"{source} is a bag of one car's drive; leave out the token and ego")
    from drive_stack.recording import playback

    return playback.load(source, start_s)


def load_recording(
    source: str | Path, *, token: str | None = None, maps: str | Path | None = None
) -> Recording:
    """From a nuPlan `.db`, a ScenarioNet `.pkl` or a CommonRoad `.xml`."""
    path = _file(source)
    format_ = SUFFIXES.get(path.suffix.lower())
    if format_ not in RECORDED:
        raise InputError(f"{path} is not a recording; give a .db, .pkl or .xml file")
    if format_ is Format.NUPLAN:
        from drive_stack.datasets.nuplan import log

        return log.read(path, token or None, maps)
    if token:
        raise InputError(f"{path} holds one scenario; leave out the token, which is for nuPlan")
    if format_ is Format.SCENARIONET:
        from drive_stack.datasets.scenarionet import scene

        return scene.read(path)
    from drive_stack.datasets.commonroad import document

    return document.read(path)


def _is_bag(source: str | Path) -> bool:
    """A run's folder that shares a built-in scenario's name does not hide it."""
    from drive_stack.datasets.synthetic.scenario_file import BUILT_IN

    path = Path(source).expanduser()
    paths = (path, *path.glob("*"), *path.glob(f"{recording.BAG_FOLDER}/*"))
    return source not in BUILT_IN and any(each.suffix in recording.SUFFIXES for each in paths)


def _synthetic(source: str) -> Scenario:
    name = source.strip().lower()
    if name.startswith("generated:"):
        if not (seed := re.fullmatch(r"generated:\s*(\d{1,18})", name)):
            raise InputError(f"{source!r} has no usable seed; give a whole number: generated:7")
        from drive_stack.datasets.synthetic.generator import generate

        return generate(int(seed[1]))
    from drive_stack.datasets.synthetic.scenario_file import BUILT_IN, load

    if built_in := BUILT_IN.get(re.sub("[ -]", "_", name)):
        return load(built_in)
    if SUFFIXES.get(Path(name).suffix) is Format.YAML or Path(source).expanduser().is_dir():
        return load(_file(source))
    raise InputError(
        f"{source!r} is not a scenario; give a .yaml, .db, .pkl or .xml file, a bag, "
        f"generated:SEED, or one of {', '.join(BUILT_IN)}"
    )


def _file(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder; pick a file from: drive-stack scenarios {path}")
    if not path.is_file():
        raise InputError(f"there is no file {path}; check the path")
    return path
