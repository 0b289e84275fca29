"""Scenarios written in YAML, by a user or as part of this package."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from drive_stack.datasets.synthetic.builder import build
from drive_stack.datasets.synthetic.spec import Spec
from drive_stack.errors import InputError
from drive_stack.world.scenario import Scenario
from drive_stack.yamlfile import convert, read_yaml

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("built_in").glob("*.yaml"))}


def load(path: str | Path) -> Scenario:
    """The scenario takes the file's name."""
    return _build(read_yaml(path, Spec), Path(path).stem, str(path))


def from_mapping(data: dict[str, Any], name: str) -> Scenario:
    """As `load`, from what a file would hold."""
    return _build(convert(data, Spec, name), name, name)


def describe(path: str | Path) -> str:
    """A file's description, without building its scenario."""
    return read_yaml(path, Spec).description


def _build(spec: Spec, name: str, source: str) -> Scenario:
    try:
        return build(spec, name)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
