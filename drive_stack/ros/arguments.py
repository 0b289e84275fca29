"""The launch arguments as the parameter files describe them. Light enough for `--help`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

CONFIG = Path(__file__).with_name("config")
DEFAULTS_FILE = CONFIG / "parameters.yaml"
VEHICLE_FILE = CONFIG / "vehicle.yaml"
PARAMS_FILE = "params_file"

_SHARED = "# The outer loop"  # From this line on, the default file holds for a vehicle too.
_ENTRY = re.compile(r"^ +(# )?(\w+): (.*?) +# (.*)$", re.MULTILINE)


class Argument(NamedTuple):
    name: str
    default: str  # Empty if it is unset.
    description: str


def launch_arguments() -> list[Argument]:
    return _arguments_in(DEFAULTS_FILE.read_text(encoding="utf-8"))


def vehicle_arguments() -> list[Argument]:
    shared = DEFAULTS_FILE.read_text(encoding="utf-8").partition(_SHARED)[2]
    return _arguments_in(VEHICLE_FILE.read_text(encoding="utf-8") + shared)


def _arguments_in(text: str) -> list[Argument]:
    entries = _ENTRY.findall(text)
    return [
        *(Argument(name, "" if unset else value, note) for unset, name, value, note in entries),
        Argument(PARAMS_FILE, "", "A YAML file that sets any of the above."),
    ]
