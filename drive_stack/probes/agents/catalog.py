"""Opens whatever a user calls an agent. Each kind is imported only when it is needed."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path

from drive_stack.errors import InputError, train_extra
from drive_stack.probes.agents import Agent
from drive_stack.probes.agents.calibration import Extrapolator, Stack
from drive_stack.probes.prober import blaming

CALIBRATION: dict[str, type[Agent]] = {"extrapolator": Extrapolator, "stack": Stack}


def load_agent(name: str) -> Agent:
    kind, _, rest = name.strip().partition(":")
    if not rest and kind.lower() in CALIBRATION:
        return CALIBRATION[kind.lower()]()
    if not (kind and rest):
        raise InputError(
            f"{name!r} is not an agent; give {', '.join(CALIBRATION)}, hf:MODEL, openai:MODEL "
            "or MODULE:CLASS"
        )
    if kind == "openai":
        from drive_stack.probes.agents.endpoint import Endpoint

        return Endpoint.from_environment(rest)
    with blaming(name):
        return _local(rest) if kind == "hf" else _users(kind, rest)


def _local(model: str) -> Agent:
    with train_extra():
        from drive_stack.probes.agents.local import LocalModel
    return LocalModel(model)


def _users(place: str, class_name: str) -> Agent:
    if not isinstance(agent := users_object(place, class_name), Agent):
        raise InputError(f"{class_name} has no method answer(query); add one that returns text")
    return agent


def users_object(place: str, class_name: str) -> object:
    """Of a class in an installed module, one in the current folder, or a file."""
    file = Path(place).expanduser()
    folder, name = (file.parent, file.stem) if file.suffix == ".py" else (Path(), place)
    sys.path.append(str(folder.resolve()))
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise InputError(f"there is no module {place}; check its name, or give its file") from None
    if not hasattr(module, class_name):
        raise InputError(f"{module.__file__} has no {class_name}; check the name")
    return getattr(module, class_name)()
