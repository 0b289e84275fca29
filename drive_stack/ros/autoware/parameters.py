"""The parameters that the Autoware launch adds to a vehicle's. Light enough for `--help`."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields

from drive_stack.errors import InputError
from drive_stack.ros.arguments import Argument, vehicle_arguments

INPUTS, OUTPUTS = "autoware_inputs", "autoware_outputs"
TRAJECTORY, CONTROL = "trajectory", "control"
GATE_OUTPUT = "/control/command/control_cmd"

_TOPIC = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)
_CHOICES = {
    "output": (TRAJECTORY, CONTROL),
    "unseen_light": ("red", "unknown"),
    "driving_side": ("auto", "left", "right"),
}
_NOTES = {
    "map_path": "Autoware's map folder, or an .osm file in one. Required.",
    "output": "trajectory: Autoware's follower drives. control: we take its place too.",
    "unseen_light": "What a light counts as while none is reported: red, or unknown to drive on.",
    "driving_side": "left, right, or auto to tell it from the map's oncoming lanes.",
}


@dataclass(frozen=True)
class Adapter:
    map_path: str | None = None
    output: str = TRAJECTORY
    unseen_light: str = "red"
    driving_side: str = "auto"
    odometry_topic: str = "/localization/kinematic_state"
    acceleration_topic: str = "/localization/acceleration"
    steering_topic: str = "/vehicle/status/steering_status"
    mode_topic: str = "/vehicle/status/control_mode"
    objects_topic: str = "/perception/object_recognition/objects"
    lights_topic: str = "/perception/traffic_light_recognition/traffic_signals"
    route_topic: str = "/planning/route"
    trajectory_topic: str = "/planning/trajectory"
    control_topic: str = "/control/trajectory_follower/control_cmd"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (choice := getattr(self, name).strip().lower()) not in choices:
                raise InputError(f"{name} is {' or '.join(choices)}, not {choice!r}")
            object.__setattr__(self, name, choice)
        topics = {name: value for name, value in vars(self).items() if name not in _NOTES}
        for name, topic in topics.items():
            if not _TOPIC.fullmatch(topic):
                raise InputError(f"{name} is a full name such as /planning/route, not {topic!r}")
            if topic == GATE_OUTPUT:
                raise InputError(f"{topic} would bypass Autoware's command gate; use its input")
        if len(set(topics.values())) < len(topics):
            raise InputError("two of Autoware's topics have the same name; give each its own")


def autoware_arguments() -> list[Argument]:
    own = [
        Argument(each.name, str(each.default or ""), _NOTES.get(each.name, "Autoware's topic."))
        for each in fields(Adapter)
    ]
    return own + vehicle_arguments()
