"""What the Autoware launch starts: a vehicle's nodes, and one on either side of them."""

from __future__ import annotations

import importlib.util
from collections.abc import Mapping
from pathlib import Path

from drive_stack.datasets.lanelet2.document import LaneletMap, read
from drive_stack.errors import InputError
from drive_stack.ros.arguments import vehicle_arguments
from drive_stack.ros.autoware.parameters import INPUTS, OUTPUTS, Adapter, autoware_arguments
from drive_stack.ros.description import Process, Site, describe_vehicle
from drive_stack.ros.parameters import GROUPS, gather
from drive_stack.ros.vehicle.parameters import Chassis, Operation, Wiring
from drive_stack.world.side import Side

AREAS = ("control", "perception", "planning", "vehicle")
MESSAGES = (*(f"autoware_{area}_msgs" for area in AREAS), "nav_msgs")


def describe_autoware(arguments: Mapping[str, str]) -> list[Process]:
    given = gather(arguments, autoware_arguments())
    read_map(given.group(Adapter))  # A node that refused it would leave the others running.
    if missing := [name for name in MESSAGES if not importlib.util.find_spec(name)]:
        raise InputError(f"{missing[0]} is not installed; source Autoware's workspace")
    names, values = {each.name for each in vehicle_arguments()}, given.values(*GROUPS)
    processes = describe_vehicle({name: str(values[name]) for name in values if name in names})

    wiring = given.group(Wiring)
    site = Site.of_vehicle(wiring)
    shared = given.values(Adapter, Chassis) | {"use_sim_time": wiring.use_sim_time}
    # Two processes, so that a stop still reaches Autoware when the one that reads from it fails.
    return [
        *processes,
        site.node(f"autoware.{INPUTS}", shared | given.values(Operation)),
        site.node(f"autoware.{OUTPUTS}", shared),
    ]


def read_map(adapter: Adapter) -> LaneletMap:
    if not adapter.map_path:
        raise InputError("there is no map; give Autoware's map folder as map_path:=FOLDER")
    side = next((side for side in Side if side == adapter.driving_side), None)
    return read(Path(adapter.map_path), side)
