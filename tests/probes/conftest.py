import json

import pytest

from drive_stack.cli.main import main
from drive_stack.probes.sampling import Selection, draw


@pytest.fixture(scope="session")
def samples():
    """Bends and straights, from two built-in scenarios."""
    return list(draw(Selection(("left_hand_curve", "slow_truck"), samples=6)))


@pytest.fixture
def probe(capsys):
    """Runs `drive-stack probe`, and returns its JSON."""

    def run(*arguments):
        code = main(["probe", *map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert code == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def refusal(capsys):
    """Runs `drive-stack probe`, and returns its one line of complaint."""

    def run(*arguments):
        assert main(["probe", *map(str, arguments)]) == 2
        printed = capsys.readouterr()
        [line] = printed.err.splitlines()
        assert not printed.out
        return line

    return run
