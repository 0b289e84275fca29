"""A small scene to record, and ways to read and alter a bag that use none of our code."""

import json
from collections import defaultdict

from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

TEMPLATE = ["--scheduler", "template", "--latency", "0.25"]
SCENE = """
format: 1
duration: 9
road: {lanes: 2, speed_limit: 20, pieces: [{length: 600}]}
ego: {lane: 1, position: 100, speed: 18}
actors:
  - {name: alongside, ahead: 0, lane: 2, speed: 21}
  - {name: lead, ahead: 35, lane: 1, speed: 17}
  - {name: follower, ahead: -30, lane: 1, speed: 20}
instructions:
  - {at: 0.5, plan: left}
  - {at: 8.5, plan: "wait(60 s)"}
"""


def result_of(folder):
    return json.loads((folder / "result.json").read_text())


def drive_of(folder):
    """All of the result that does not depend on the computer, or on how the run was asked for."""
    return result_of(folder) | {"tick_ms": None, "options": None}


def decoded(folder):
    topics = defaultdict(list)
    with (folder / "bag/bag_0.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, _, message in reader.iter_decoded_messages():
            topics[channel.topic].append(message)
    return topics


def rewrite(folder, target, edit=None, *, storage="MCAP", redefine=lambda text: text):
    """`edit(topic, time_s, message)` may change a message, or return False to drop it."""
    before, after = get_typestore(Stores.EMPTY), get_typestore(Stores.EMPTY)
    writer = Writer(target, version=9, storage_plugin=StoragePlugin[storage])
    with Reader(folder / "bag") as reader, writer:
        copies = {}
        for each in reader.connections:
            before.register(get_types_from_msg(each.msgdef.data, each.msgtype))
            after.register(get_types_from_msg(text := redefine(each.msgdef.data), each.msgtype))
            copies[each.id] = writer.add_connection(
                each.topic, each.msgtype, msgdef=text, rihs01=after.hash_rihs01(each.msgtype)
            )
        for each, time_ns, data in reader.messages():
            message = before.deserialize_cdr(data, each.msgtype)
            if edit is None or edit(each.topic, time_ns / 1e9, message) is not False:
                writer.write(copies[each.id], time_ns, after.serialize_cdr(message, each.msgtype))
    return target
