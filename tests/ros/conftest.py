import importlib.util
import os

import pytest

from drive_stack.ros.isolation import DEFAULT_DOMAIN, DOMAIN_VARIABLE, isolate
from tests.ros.launching import Launch

if not importlib.util.find_spec("drive_msgs"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(autouse=True)
def own_domain(monkeypatch):
    """Keeps the tests from meeting a simulation that the developer is running."""
    monkeypatch.setenv(DOMAIN_VARIABLE, str(1 + os.getpid() % (DEFAULT_DOMAIN - 1)))


@pytest.fixture
def launch(tmp_path):
    """Starts launches, each in a working folder of its own, and ends those that are left."""
    launches = []

    def start(**arguments):
        folder = tmp_path / f"launch {len(launches)}"
        folder.mkdir()
        launches.append(Launch(folder, arguments))
        return launches[-1]

    yield start
    for each in launches:
        each.process.terminate()
    for each in launches:
        each.process.wait()


@pytest.fixture
def ros(own_domain, monkeypatch):
    """Joins this process to the simulations' network, and gives `rclpy`."""
    import rclpy

    isolated = isolate(os.environ)
    for name in os.environ.keys() - isolated.keys():
        monkeypatch.delenv(name)
    for name, value in isolated.items():
        monkeypatch.setenv(name, value)
    rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
    yield rclpy
    rclpy.shutdown()
