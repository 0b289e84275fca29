"""Finds the model to run, and builds it into the user's cache on first use."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from drive_stack.errors import InputError

SHIPPED_ADAPTER = Path(__file__).parent / "adapter"
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
FORMAT = 1  # Of a cached model and its record. It is part of the file's name.


@dataclass(frozen=True)
class CachedModel:
    """The record kept beside a built model. It is written last, so it marks a whole one."""

    path: Path
    base: str
    adapter: str
    size_bytes: int


def cache_folder() -> Path:
    if override := os.environ.get("DRIVE_STACK_CACHE"):
        return Path(override).expanduser().absolute() / "models"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drive_stack/models"


def resolve(model: str | None) -> Path:
    """The GGUF file to load, given one, or an adapter's folder, or nothing for the default."""
    path = Path(model).expanduser().absolute() if model else SHIPPED_ADAPTER
    if path.is_dir():
        return _prepared(path)
    if not path.is_file():
        raise InputError(
            f"there is no model at {path}; give a GGUF file or an adapter's folder, "
            "or leave the model out to use the default"
        )
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{path} is not a GGUF file; convert the model with llama.cpp")
    return path


def cache_path(adapter: Path = SHIPPED_ADAPTER) -> Path:
    """Named by the adapter's content, so that a changed adapter never meets a stale model."""
    digest = hashlib.sha256()
    for name in (ADAPTER_CONFIG, ADAPTER_WEIGHTS):
        if not (adapter / name).is_file():
            raise InputError(
                f"{adapter} holds no {name}; give a GGUF file or a folder from 'drive-stack train'"
            )
        digest.update((adapter / name).read_bytes())
    return cache_folder() / f"v{FORMAT}-{digest.hexdigest()[:16]}.gguf"


def cached_models() -> list[CachedModel]:
    return [model for path in sorted(cache_folder().glob("*.gguf")) if (model := _whole(path))]


def remove_cached() -> list[Path]:
    """Deletes every built model and whatever an interrupted build left. Returns the models."""
    if not cache_folder().is_dir():
        return []
    with _lock():
        models = sorted(cache_folder().glob("v*-*.gguf"))
        for pattern in ("v*-*.json", "v*-*.gguf", "v*-*.partial"):
            for path in cache_folder().glob(pattern):
                path.unlink()
    return models


def _prepared(adapter: Path) -> Path:
    path = cache_path(adapter)
    if not _whole(path):
        try:
            with _lock():
                if not _whole(path):  # Another process may have built it while this one waited.
                    _build(adapter, path)
        except OSError as error:
            raise InputError(
                f"cannot build the model in {path.parent}: {error.strerror or error}; "
                "set DRIVE_STACK_CACHE to a writable folder with room"
            ) from None
    return path


def _lock() -> FileLock:
    cache_folder().mkdir(parents=True, exist_ok=True)
    return FileLock(cache_folder() / "build.lock")


def _whole(path: Path) -> CachedModel | None:
    try:
        model = CachedModel(**json.loads(path.with_suffix(".json").read_text()) | {"path": path})
        return model if path.stat().st_size == model.size_bytes else None
    except (OSError, ValueError, TypeError):
        return None


def _build(folder: Path, path: Path) -> None:
    from drive_stack.model.convert import write_gguf
    from drive_stack.model.weights import Adapter, fetch_base

    adapter = Adapter.read(folder)
    print(f"Preparing the model, once: fetching {adapter.base}", file=sys.stderr)
    base = fetch_base(adapter.base)
    print(f"Merging the adapter and quantizing into {path}", file=sys.stderr)
    partial = path.with_suffix(".partial")
    try:
        write_gguf(base, adapter, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    record = CachedModel(path, adapter.base, str(folder), path.stat().st_size)
    path.with_suffix(".json").write_text(json.dumps(asdict(record), default=str))
