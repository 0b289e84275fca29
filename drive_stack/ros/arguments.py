"""The launch arguments as the parameter file describes them. Light enough for `--help`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

CONFIG = Path(__file__).with_name("config")
DEFAULTS_FILE = CONFIG / "parameters.yaml"
PARAMS_FILE = "params_file"

_ENTRY = re.compile(r"^ +(# )?(\w+): (.*?) +# (.*)$", re.MULTILINE)


class Argument(NamedTuple):
    name: str
    default: str  # Empty if it is unset.
    description: str


def launch_arguments() -> list[Argument]:
    entries = _ENTRY.findall(DEFAULTS_FILE.read_text(encoding="utf-8"))
    return [
        *(Argument(name, "" if unset else value, note) for unset, name, value, note in entries),
        Argument(PARAMS_FILE, "", "A YAML file that sets any of the above."),
    ]
