import os
import shutil
from pathlib import Path

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a file at a time, but only one runs nodes, since they keep real time."""
    for item in items:
        with_nodes = item.path.parent.name in ("ros", "autoware")
        item.add_marker(pytest.mark.xdist_group("nodes" if with_nodes else item.path.stem))


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    folder = os.environ.get("DRIVE_STACK_TEST_DATA")
    if not folder:
        pytest.skip("DRIVE_STACK_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
