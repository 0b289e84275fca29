"""Runs the command line as a user would, in a process of its own."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import psutil

from drive_stack.ros.isolation import DEFAULT_DOMAIN, DOMAIN_VARIABLE, isolate

COMMAND = [sys.executable, "-m", "drive_stack"]
PATIENCE_S = 120  # Only ever used up by a test that fails.
WITHOUT_MODEL = {"scheduler": "template", "plan": "left"}
# Keeps the tests from meeting a simulation that the developer is running.
DOMAIN = str(1 + os.getpid() % (DEFAULT_DOMAIN - 1))


@contextmanager
def joined(monkeypatch):
    """Joins this process and its children to the tests' network, and gives `rclpy`."""
    import rclpy

    monkeypatch.setenv(DOMAIN_VARIABLE, DOMAIN)
    isolated = isolate(os.environ)
    for name in os.environ.keys() - isolated.keys():
        monkeypatch.delenv(name)
    for name, value in isolated.items():
        monkeypatch.setenv(name, value)
    rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
    try:
        yield rclpy
    finally:
        rclpy.shutdown()


def write_road(folder, duration_s):
    """Three empty lanes, long enough for ten minutes."""
    path = folder / f"road {duration_s}.yaml"
    path.write_text(
        f"format: 1\nduration: {duration_s}\n"
        "road: {lanes: 3, speed_limit: 10, pieces: [{length: 4000}, {length: 2500}]}\n"
        "ego: {lane: 2, position: 50, speed: 10}\n"
    )
    return path


def command(*words, **options):
    return subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=PATIENCE_S, **options
    )


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Launch:
    def __init__(self, folder, arguments, *words):
        self.folder, self.lines = folder, []
        arguments = {"view": "false", **arguments}  # It would only take time to start.
        self.process = subprocess.Popen(
            [
                *COMMAND,
                "launch",
                *words,
                *(f"{name}:={value}" for name, value in arguments.items()),
            ],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def output(self):
        return "".join(self.lines)

    @property
    def result(self):
        (path,) = self.folder.glob("**/result.json")
        return json.loads(path.read_text())

    def await_text(self, text):
        wait_until(lambda: text in self.output or not self._reader.is_alive())
        assert text in self.output

    def await_driving(self):
        """Returns the namespace."""
        self.await_text(". To speak to it")
        return self.output.split(". To speak to it")[0].split()[-1]

    def nodes(self):
        children = psutil.Process(self.process.pid).children()
        return {child.cmdline()[3].rpartition(".")[2]: child for child in children}

    def finish(self):
        """Returns the exit code, once no node is left to hold the pipe open."""
        self._reader.join(PATIENCE_S)
        assert not self._reader.is_alive(), self.output
        assert "Traceback" not in self.output, self.output
        return self.process.wait()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.lines.append(line)
