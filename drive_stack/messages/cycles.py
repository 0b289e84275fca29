"""An inner loop's whole life, in enough detail to live it again."""

from __future__ import annotations

import itertools
import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from pydantic import TypeAdapter

from drive_stack.inner.interface import Decision, Order
from drive_stack.inner.settings import Settings
from drive_stack.messages.dialogue import order_msg, to_order
from drive_stack.messages.driving import (
    control_msg,
    path_msg,
    scene_msg,
    status_msg,
    to_observation,
)
from drive_stack.messages.fields import Message, Types, optional, to_optional
from drive_stack.world.scene import Observation
from planners.vehicle import PACIFICA, Vehicle

# Of bags. A new field needs no new format, since it reads as empty from an old bag. A change of
# meaning does, and the reader must then go on reading the old meaning too.
FORMAT = 1
RELEASE = ElementTree.parse(Path(__file__).with_name("release.xml")).findtext("version", "")


@dataclass(frozen=True)
class Setup:
    """The arguments of `InnerLoop`, after the map and the route."""

    settings: Settings = field(default_factory=Settings)
    vehicle: Vehicle = PACIFICA
    supervised: bool = True


class Intake(NamedTuple):
    """The arguments of `InnerLoop.step`, and the loop's `hold` at the time."""

    observation: Observation
    orders: Sequence[Order] = ()
    now_s: float | None = None
    hold: str = ""


class Chronicle:
    """Builds one loop's `Start`, and then a numbered `Cycle` for each of its ticks."""

    def __init__(self, msg: Types, setup: Setup, map_: Message) -> None:
        self._msg, self._ticks = msg, itertools.count()
        self.start = msg.Start(loop=secrets.randbits(64), setup=_setup_msg(msg, setup), map=map_)

    def cycle(self, intake: Intake, decision: Decision, tick_ms: float) -> Message:
        msg = self._msg
        return msg.Cycle(
            loop=self.start.loop,
            intake=msg.Intake(
                tick=next(self._ticks),
                now_s=optional(intake.now_s),
                orders=[order_msg(msg, order) for order in intake.orders],
                hold=intake.hold,
            ),
            scene=scene_msg(msg, intake.observation),
            control=control_msg(msg, decision),
            status=status_msg(msg, decision.status, tick_ms),
            planned_path=path_msg(msg, decision),
        )


def to_setup(message: Message) -> Setup:
    """A setting that the message lacks keeps its default. One that no longer exists is ignored."""
    return Setup(
        TypeAdapter(Settings).validate_json(message.settings),
        TypeAdapter(Vehicle).validate_json(message.vehicle),
        message.supervised,
    )


def to_intake(message: Message, scene: Message) -> Intake:
    orders = [to_order(order) for order in message.orders]
    return Intake(to_observation(scene), orders, to_optional(message.now_s), message.hold)


def _setup_msg(msg: Types, setup: Setup) -> Message:
    return msg.Setup(
        format=FORMAT,
        release=RELEASE,
        settings=json.dumps(asdict(setup.settings)),
        vehicle=json.dumps(asdict(setup.vehicle)),
        supervised=setup.supervised,
    )
