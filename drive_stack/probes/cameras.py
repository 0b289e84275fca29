"""nuPlan's eight cameras, stitched into rows for the front, the sides and the rear."""

from __future__ import annotations

import base64
import io
import os
from collections.abc import Mapping
from pathlib import Path

from PIL import Image, ImageOps

from drive_stack.datasets.nuplan.database import connect
from drive_stack.errors import InputError

CAPTION = "The image has three rows of cameras: front, sides and rear."
ROWS = (("CAM_L0", "CAM_F0", "CAM_R0"), ("CAM_L1", "CAM_R1"), ("CAM_R2", "CAM_B0", "CAM_L2"))
TILE = (384, 216)
WINDOW_US = 50_000  # As the devkit matches images to a frame.
SENSOR_FOLDER = "sensor_blobs"
JPEG_QUALITY = 90


def stitch(tiles: Mapping[str, Image.Image]) -> Image.Image:
    """The side cameras lie at the ends of their row."""
    (width, height), columns = TILE, max(map(len, ROWS))
    grid = Image.new("RGB", (columns * width, len(ROWS) * height))
    for row, channels in enumerate(ROWS):
        stride = (columns - 1) * width // (len(channels) - 1)
        for column, channel in enumerate(channels):
            grid.paste(tiles[channel], (column * stride, row * height))
    return grid


def front_of(stitched: Image.Image) -> Image.Image:
    width, height = TILE
    return stitched.crop((width, 0, 2 * width, height))


def find_images(log: Path, time_us: int) -> dict[str, Path] | None:
    """Each camera's file nearest to a time. None unless all eight are on the disk."""
    if not (root := _sensor_root(log)):
        return None
    with connect(log, "a nuPlan log") as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'image'").fetchone():
            return None
        names = connection.execute(
            """SELECT channel, filename_jpg FROM image JOIN camera ON camera.token = camera_token
               WHERE timestamp BETWEEN :time - :window AND :time + :window
               ORDER BY abs(timestamp - :time) DESC""",
            {"time": time_us, "window": WINDOW_US},
        )
        files = {channel: root / name for channel, name in names}
    whole = all(channel in files and files[channel].is_file() for row in ROWS for channel in row)
    return files if whole else None


def read_cameras(files: Mapping[str, Path]) -> Image.Image:
    return stitch({channel: read_image(file).resize(TILE) for channel, file in files.items()})


def read_image(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path} as an image ({error}); check the file") from None


def data_url(image: Image.Image) -> str:
    image.save(encoded := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _sensor_root(log: Path) -> Path | None:
    """Beside or above the log, or where the devkit looks."""
    folders = [*log.absolute().parents, *log.resolve().parents]
    if data_root := os.environ.get("NUPLAN_DATA_ROOT"):
        folders.append(Path(data_root, "nuplan-v1.1"))
    return next(filter(Path.is_dir, (folder / SENSOR_FOLDER for folder in folders)), None)
