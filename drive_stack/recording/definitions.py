"""Message types without ROS: ours, from the .msg files, and a bag's, from what it embeds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.interfaces.typing import FieldDesc
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from drive_stack.messages.fields import Message

PACKAGE = "drive_msgs/msg/"
_FILES = sorted(Path(__file__).with_name("msg").glob("*.msg"))
_TEXTS = {
    "builtin_interfaces/msg/Time": "int32 sec\nuint32 nanosec\n",
    "std_msgs/msg/String": "string data\n",
    "std_msgs/msg/Header": "builtin_interfaces/Time stamp\nstring frame_id\n",
    **{PACKAGE + path.stem: path.read_text(encoding="utf-8") for path in _FILES},
}
_ENCAPSULATION = 4  # The bytes before a message, which say how it is encoded.
_SEPARATOR = "=" * 80
_EMPTY = {"string": "", "bool": False, "float64": 0.0}  # Any other base type is a whole number.


def _store_of(texts: Mapping[str, str]) -> Typestore:
    store = get_typestore(Stores.EMPTY)
    parsed = (get_types_from_msg(text, name) for name, text in texts.items())
    store.register({name: fields for types in parsed for name, fields in types.items()})
    return store


STORE = _store_of(_TEXTS)


def definition(typename: str) -> str:
    """As rosbag2 embeds it: the .msg file with its comments, then each one that it uses."""
    used = dict.fromkeys(_used_by(typename))
    rest = (f"{_SEPARATOR}\nMSG: {name.replace('/msg/', '/')}\n{_TEXTS[name]}" for name in used)
    return "".join([_TEXTS[typename], *rest])


@cache
def decoder(typename: str, embedded: str = "") -> Callable[[bytes], Message]:
    """Reads by a bag's definition, or else ours. A field that the bag's lacks reads as empty."""
    store = _store_of({typename: embedded}) if embedded else STORE
    for name in store.fielddefs.keys() & STORE.fielddefs.keys():
        stored = dict(store.fielddefs[name][1])
        for field, kind in STORE.fielddefs[name][1]:
            if field not in stored:
                setattr(store.types[name], field, _empty(kind))
    layout = store.get_msgdef(typename)

    def decode(data: bytes) -> Message:
        """As `store.deserialize_cdr`, which refuses the spare bytes that rclpy leaves behind."""
        read = layout.deserialize_cdr_le if data[1] else layout.deserialize_cdr_be
        return read(memoryview(data)[_ENCAPSULATION:], 0, layout.cls, store)[0]

    return decode


def _used_by(typename: str) -> Iterator[str]:
    for _, kind in STORE.fielddefs[typename][1]:
        element = kind[1][0] if kind[0] == Nodetype.SEQUENCE else kind
        if element[0] == Nodetype.NAME:
            yield element[1]
            yield from _used_by(element[1])


def _build(typename: str, /, **given: Any) -> Message:
    """As rclpy's constructors: what is left out is empty, and numbers may come in any sequence."""
    for name, kind in STORE.fielddefs[typename][1]:
        given[name] = _typed(kind, given[name]) if name in given else _empty(kind)
    return STORE.types[typename](**given)


def _typed(kind: FieldDesc, value: Any) -> Any:
    if kind[0] == Nodetype.SEQUENCE:
        element = kind[1][0]
        if element[0] == Nodetype.BASE and element[1][0] != "string":
            return np.asarray(value, dtype=element[1][0])
    if isinstance(value, str):  # A terminal's words, or a file's name, may not be valid UTF-8.
        return value.encode(errors="replace").decode()
    return value


def _empty(kind: FieldDesc) -> Any:
    if kind[0] == Nodetype.NAME:
        return _build(kind[1])
    return _EMPTY.get(kind[1][0], 0) if kind[0] == Nodetype.BASE else _typed(kind, [])


msg = SimpleNamespace(**{path.stem: partial(_build, PACKAGE + path.stem) for path in _FILES})
"""Stands in for `drive_msgs.msg`."""
