"""Writes a file so that an interruption leaves no part of one."""

from pathlib import Path


def write_whole(path: Path, content: bytes) -> Path:
    """A reader finds the old file or the new one, never a part."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_bytes(content)
        return partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
