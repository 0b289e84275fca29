"""Keeps a simulation on this computer and apart from any vehicle, whatever the shell holds."""

from __future__ import annotations

import importlib.util
from collections.abc import Mapping

from drive_stack.errors import InputError
from drive_stack.ros.arguments import CONFIG

DOMAIN_VARIABLE = "DRIVE_STACK_DOMAIN_ID"
DEFAULT_DOMAIN = 73
LAST_DOMAIN = 232  # The ports of a higher one would pass 65535.

_MIDDLEWARE = ("ROS_", "RMW_", "FASTDDS_", "FASTRTPS_")
_HARMLESS = ("ROS_DISTRO", "ROS_VERSION", "ROS_PYTHON_VERSION", "ROS_HOME", "ROS_LOG_DIR")


def require_ros() -> None:
    if not all(map(importlib.util.find_spec, ("rclpy", "drive_msgs"))):
        raise InputError(
            "ROS 2 or drive_msgs is not installed; pip install the folder ros2_ws/src/drive_msgs "
            "of this project's repository (Linux x86_64), source your colcon workspace, "
            "or use 'drive-stack run'"
        )


def isolate(environment: Mapping[str, str]) -> dict[str, str]:
    """The environment, with every setting of the middleware replaced by ours."""
    domain = environment.get(DOMAIN_VARIABLE) or str(DEFAULT_DOMAIN)
    if not (domain.isdecimal() and int(domain) <= LAST_DOMAIN):
        raise InputError(f"{DOMAIN_VARIABLE} is {domain!r}; give a number up to {LAST_DOMAIN}")
    kept = {
        name: value
        for name, value in environment.items()
        if name in _HARMLESS or not name.startswith(_MIDDLEWARE)
    }
    return kept | {
        "ROS_DOMAIN_ID": str(int(domain)),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str((CONFIG / "loopback.xml").resolve(strict=True)),
        "SKIP_DEFAULT_XML_FILE": "1",  # Fast DDS would read a profile in the working folder.
    }
