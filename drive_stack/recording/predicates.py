"""What a script's active line saw at each tick, worked out from the inner loop's status."""

from __future__ import annotations

from drive_stack.inner.interface import Status
from schedulingdsl import Monitor, parse


class LineFollower:
    """Points a monitor at the line that each status in turn was decided on."""

    def __init__(self) -> None:
        self.monitor: Monitor | None = None  # None while no script is in force.
        self.fired = False  # The line selected its planner at this tick.
        self._script, self._line = (0, 0, ""), 0

    def follow(self, status: Status) -> None:
        progress = status.progress
        if (script := (progress.task, progress.step, progress.script)) != self._script:
            self._script, self._line = script, 0
            self.monitor = Monitor(parse(progress.script)) if progress.script else None
        # A status already names the next line, but its values say why this one ended.
        # A lower line than before means that the same script has started again.
        self.fired, self._line = progress.line not in (0, self._line), progress.line
        if self.monitor:
            self.monitor.line = progress.line - self.fired
