"""Opens whatever a user calls an agent. Each kind is imported only when it is needed."""

from __future__ import annotations

import importlib.util
import sys
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

from drive_stack.errors import InputError, train_extra
from drive_stack.probes.agents import Agent
from drive_stack.probes.agents.asking import blaming
from drive_stack.probes.agents.calibration import Extrapolator, Stack

CALIBRATION: dict[str, type[Agent]] = {"extrapolator": Extrapolator, "stack": Stack}


def load_agent(name: str) -> Agent:
    return find_agent(name)()


def find_agent(name: str) -> Callable[[], Agent]:
    """Checks the name, and returns what builds the agent. Only that loads any weights."""
    kind, _, rest = name.strip().partition(":")
    if not rest and kind.lower() in CALIBRATION:
        return CALIBRATION[kind.lower()]
    if not (kind and rest):
        raise InputError(
            f"{name!r} is not an agent; give {', '.join(CALIBRATION)}, hf:MODEL, openai:MODEL "
            "or MODULE:CLASS"
        )
    if kind == "openai":
        from drive_stack.probes.agents.endpoint import Endpoint

        endpoint = Endpoint.from_environment(rest)
        return lambda: endpoint
    with blaming(name):
        build = _local(rest) if kind == "hf" else users_class(kind, rest)
    return partial(_built, name, build)


def users_class(place: str, class_name: str) -> Callable[[], object]:
    """From an installed module, one in the current folder, or a file."""
    file = Path(place).expanduser()
    module = _module_in(file) if file.suffix == ".py" else _module_named(place)
    if not hasattr(module, class_name):
        raise InputError(f"{place} has no {class_name}; check the name")
    found: Callable[[], object] = getattr(module, class_name)
    return found


def _local(model: str) -> Callable[[], object]:
    with train_extra():
        from drive_stack.probes.agents.local import LocalModel, check_model
    check_model(model)
    return partial(LocalModel, model)


def _built(name: str, build: Callable[[], object]) -> Agent:
    with blaming(name):
        agent = build()
    if not isinstance(agent, Agent):
        raise InputError(f"{name} has no method answer(query); add one that returns text")
    return agent


def _module_named(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise InputError(f"there is no module {name}; check its name, or give its file") from None


def _module_in(file: Path) -> ModuleType:
    """Named after its whole path, since another file or a library may have the same stem."""
    path = file.resolve()
    spec = importlib.util.spec_from_file_location(f"users_{zlib.crc32(bytes(path)):08x}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"there is no file {file}; check its path")
    sys.path.append(str(path.parent))  # For the modules beside it.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
