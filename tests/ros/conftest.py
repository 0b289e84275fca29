import importlib.util

import pytest

from drive_stack.ros.isolation import DOMAIN_VARIABLE
from tests.ros.launching import DOMAIN, Launch, joined

if not importlib.util.find_spec("drive_msgs"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(autouse=True)
def own_domain(monkeypatch):
    monkeypatch.setenv(DOMAIN_VARIABLE, DOMAIN)


@pytest.fixture
def launch(tmp_path):
    """Starts launches, each in a working folder of its own, and ends those that are left."""
    launches = []

    def start(*words, **arguments):
        folder = tmp_path / f"launch {len(launches)}"
        folder.mkdir()
        launches.append(Launch(folder, arguments, *words))
        return launches[-1]

    yield start
    for each in launches:
        each.process.terminate()
    for each in launches:
        each.process.wait()


@pytest.fixture
def ros(monkeypatch):
    with joined(monkeypatch) as rclpy:
        yield rclpy
