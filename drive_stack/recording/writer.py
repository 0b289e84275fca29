"""Writes a rosbag2 folder whose MCAP file can be read however the writing ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import MappingProxyType

import mcap.writer
from rosbags import interfaces, rosbag2
from rosbags.interfaces import Connection

from drive_stack.errors import InputError
from drive_stack.messages.cycles import FORMAT
from drive_stack.messages.fields import Message
from drive_stack.recording import UNFINISHED_FILE
from drive_stack.recording.definitions import STORE, definition

_UNFINISHED = "This bag is being written, or its run was killed. drive-stack reads it as it is.\n"

_UNSET = interfaces.QosTime(0, 0)
_LATCHED = interfaces.Qos(
    history=interfaces.QosHistory.KEEP_LAST,
    depth=10,
    reliability=interfaces.QosReliability.RELIABLE,
    durability=interfaces.QosDurability.TRANSIENT_LOCAL,
    deadline=_UNSET,
    lifespan=_UNSET,
    liveliness=interfaces.QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=_UNSET,
    avoid_ros_namespace_conventions=False,
)
"""What `ros2 bag play` is told to offer, since it suits every subscriber."""


class BagWriter:
    """Raises InputError when the disk refuses, and leaves what was flushed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connections: dict[str, Connection] = {}
        try:
            self._bag = _Rosbag(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP)
            self._bag.set_custom_data("drive_stack_format", str(FORMAT))
            self._bag.open()
        except rosbag2.WriterError:
            raise InputError(f"{path} holds another run; give another folder for 'out'") from None
        with self._writing():
            (path / UNFINISHED_FILE).write_text(_UNFINISHED)

    def write(self, topic: str, time_ns: int, message: Message) -> None:
        typename = message.__msgtype__
        with self._writing():
            connection = self._connections.get(topic) or self._connect(topic, typename)
            self._bag.write(connection, time_ns, STORE.serialize_cdr(message, typename))

    def flush(self) -> None:
        """Hands everything to the operating system, where it outlives this process."""
        if isinstance(self._bag.storage, _Mcap):
            with self._writing():
                self._bag.storage.flush()

    def close(self) -> None:
        if self._bag.storage:
            with self._writing():
                self._bag.close()
                (self._path / UNFINISHED_FILE).unlink()

    def _connect(self, topic: str, typename: str) -> Connection:
        self._connections[topic] = self._bag.add_connection(
            f"/{topic}",
            typename,
            msgdef=definition(typename),
            rihs01=STORE.hash_rihs01(typename),
            offered_qos_profiles=[_LATCHED],
        )
        return self._connections[topic]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with suppress(OSError):
                self._bag.abort()
            raise InputError(
                f"cannot write to {self._path}: {error.strerror}; "
                "what it holds can be read, but make room before the next run"
            ) from None


class _Mcap:
    """rosbags' storage protocol on `mcap`'s writer, which can flush and has checksums."""

    def __init__(self, folder: Path, _compression: rosbag2.CompressionMode) -> None:
        self.path = folder / f"{folder.name}_0.mcap"
        self._file = self.path.open("xb")
        self._mcap = mcap.writer.Writer(self._file)
        self._mcap.start(profile="ros2")
        self._schemas: dict[str, int] = {}
        self._channels: dict[int, int] = {}

    def add_msgtype(self, connection: Connection) -> None:
        name, text = connection.msgtype, connection.msgdef.data
        self._schemas[name] = self._mcap.register_schema(name, "ros2msg", text.encode())

    def add_connection(self, connection: Connection, offered_qos_profiles: str) -> None:
        notes = {"offered_qos_profiles": offered_qos_profiles, "topic_type_hash": connection.digest}
        schema = self._schemas[connection.msgtype]
        channel = self._mcap.register_channel(connection.topic, "cdr", schema, notes)
        self._channels[connection.id] = channel

    def write(self, connection: Connection, timestamp: int, data: bytes | memoryview) -> None:
        self._mcap.add_message(self._channels[connection.id], timestamp, bytes(data), timestamp)

    def flush(self) -> None:
        self._mcap.flush()  # type: ignore[no-untyped-call]

    def close(self, _version: int, metadata: str) -> None:
        self.flush()
        self._mcap.add_metadata("rosbag2", {"serialized_metadata": metadata})
        self._mcap.finish()  # type: ignore[no-untyped-call]
        self._file.close()

    def abort(self) -> None:
        self._file.close()


class _Rosbag(rosbag2.Writer):
    STORAGE_PLUGINS = MappingProxyType({rosbag2.StoragePlugin.MCAP: _Mcap})
