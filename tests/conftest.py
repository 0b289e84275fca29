import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    folder = os.environ.get("DRIVE_STACK_TEST_DATA")
    if not folder:
        pytest.skip("DRIVE_STACK_TEST_DATA is not set")
    return Path(folder).resolve()
