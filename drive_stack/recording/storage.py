"""Finds a bag and yields its raw messages, whether it was finished or its run was killed."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from mcap import records
from mcap.stream_reader import StreamReader
from rosbags import rosbag2

from drive_stack.datasets.damage import check_last_page
from drive_stack.errors import InputError
from drive_stack.recording import BAG_FOLDER, SUFFIXES, UNFINISHED_FILE


class Entry(NamedTuple):
    topic: str  # Without its namespace.
    time_ns: int
    typename: str
    definition: str  # Empty in the .db3 files of older ROS releases.
    data: bytes


class Storage:
    def __init__(self, source: str | Path) -> None:
        """From a bag's folder, its one file, or the folder of its run."""
        path = Path(source).expanduser()
        if not path.exists():
            raise InputError(f"there is no bag {path}; check the path")
        if (path / BAG_FOLDER).is_dir():
            path /= BAG_FOLDER
        if path.is_dir() and not (path / "metadata.yaml").is_file():
            files = [each for each in path.iterdir() if each.suffix in SUFFIXES]
            path = files[0] if len(files) == 1 else path
        if not (path.suffix in SUFFIXES or (path / "metadata.yaml").is_file()):
            raise InputError(
                f"{path} is not a bag; give a run's folder, a rosbag2 folder, or an .mcap or .db3"
            )
        self.path = path
        self.unfinished = path.is_file() and path.with_name(UNFINISHED_FILE).exists()

    def entries(self, topics: Collection[str]) -> Iterator[Entry]:
        return self._salvaged(topics) if self.unfinished else self._indexed(topics)

    def _indexed(self, topics: Collection[str]) -> Iterator[Entry]:
        for file in self.path.glob("*.db3") if self.path.is_dir() else [self.path]:
            check_last_page(file)
        with rosbag2.Reader(self.path) as bag:
            wanted = [each for each in bag.connections if _name(each.topic) in topics]
            for each, time_ns, data in bag.messages(wanted) if wanted else ():
                yield Entry(_name(each.topic), time_ns, each.msgtype, each.msgdef.data, data)

    def _salvaged(self, topics: Collection[str]) -> Iterator[Entry]:
        """Without an index, and as far as the last whole chunk."""
        schemas: dict[int, tuple[str, str]] = {}
        channels: dict[int, records.Channel] = {}
        for record in _whole_records(self.path):
            match record:
                case records.Schema():
                    schemas[record.id] = record.name, record.data.decode()
                case records.Channel() if _name(record.topic) in topics:
                    channels[record.id] = record
                case records.Message() if channel := channels.get(record.channel_id):
                    schema = schemas[channel.schema_id]
                    yield Entry(_name(channel.topic), record.log_time, *schema, record.data)


def _whole_records(path: Path) -> Iterator[records.McapRecord]:
    size = path.stat().st_size  # The file may still be growing.
    with path.open("rb") as file:
        try:
            yield from StreamReader(file, validate_crcs=True).records
        except Exception:
            # What a cut record raises depends on where it was cut. Any earlier fault is damage.
            if file.tell() < size:
                raise


def _name(topic: str) -> str:
    return topic.rpartition("/")[2]
