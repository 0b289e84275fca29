"""Real-time scheduling, so that neither the model nor any other program delays a control."""

from __future__ import annotations

import os
from contextlib import suppress

from rclpy.node import Node


def claim_priority(node: Node, priority: int) -> None:
    """For all of this process's threads, including those of DDS. 0 leaves them as they are."""
    try:
        for thread in os.listdir("/proc/self/task") if priority else ():
            with suppress(ProcessLookupError):
                os.sched_setscheduler(int(thread), os.SCHED_FIFO, os.sched_param(priority))
    except PermissionError:
        node.get_logger().warning(
            f"real-time priority {priority} is not permitted, so controls may be late on a busy "
            "computer; raise this user's rtprio limit, or give priority:=0"
        )
