"""Runs a description's processes where the `ros2` command is not installed."""

from __future__ import annotations

import math
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Sequence

from drive_stack.ros.description import GRACE_S, RESTART_S, Process, Verdict, on_exit

POLL_S = 0.05
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def supervise(processes: Sequence[Process]) -> int:
    """Returns the launch's exit code, once every process has gone."""
    signals: list[int] = []
    running: dict[str, subprocess.Popen[bytes]] = {}
    handlers = {
        number: signal.signal(number, lambda number, _: signals.append(number))
        for number in STOP_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP  # Under nohup.
    }
    try:
        due = dict.fromkeys((process.name for process in processes), 0.0)  # When to start each.
        while not signals:
            for process in processes:
                if due.get(process.name, math.inf) <= time.monotonic():
                    del due[process.name]
                    running[process.name] = _start(process)
                verdict = _reap(process, running)
                if verdict.exit_code is not None:
                    return verdict.exit_code
                if verdict.restart:
                    due[process.name] = time.monotonic() + RESTART_S
            time.sleep(POLL_S)
        return 128 + signals[0]
    finally:
        _stop(running.values())
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _start(process: Process) -> subprocess.Popen[bytes]:
    # In a session of its own, a node does not get Ctrl-C, which mid-import prints a traceback.
    return subprocess.Popen(
        process.command, env=process.environment, stdin=subprocess.DEVNULL, start_new_session=True
    )


def _reap(process: Process, running: dict[str, subprocess.Popen[bytes]]) -> Verdict:
    """Forgets the process if it has ended, and says what follows."""
    if process.name not in running or (code := running[process.name].poll()) is None:
        return Verdict(None)
    del running[process.name]
    verdict = on_exit(process, code)
    if verdict.message:
        print(f"drive-stack: {verdict.message}", file=sys.stderr)
    return verdict


def _stop(children: Collection[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_S
    for child in children:
        try:
            child.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
