import json
from pathlib import Path

import pytest

from drive_stack.cli import main as cli

VALID = "\ufeff# Slow down.\r\n3m>GAP(front).then(stop)\r\n"
CANONICAL = "(gap(front) < 3 m).then(Stop)"


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cli, "COMMANDS", ("check",))
    monkeypatch.chdir(tmp_path)

    def run(text, *options, name="my script.txt"):
        path = Path("my script.txt")
        path.write_bytes(text.encode())
        with path.open() as stdin:
            monkeypatch.setattr("sys.stdin", stdin)
            return cli.main(["check", name, *options]), *capsys.readouterr()

    return run


def test_a_valid_script(check):
    assert check(VALID) == (0, "my script.txt: valid; selects Stop\n", "")
    assert check(VALID, "--format") == (0, CANONICAL + "\n", "")
    _, out, _ = check(VALID, "--json")
    assert json.loads(out) == {"valid": True, "script": CANONICAL, "planners": ["Stop"]}


def test_an_invalid_script(check):
    text, cause = "\ntrue.then(Stpo)", "unknown planner 'Stpo'; did you mean Stop?"
    assert check(text, "--format") == (2, "", f"my script.txt:2:11: {cause}\n")
    code, out, _ = check(text, "--json")
    assert code == 2
    assert json.loads(out) == {"valid": False, "line": 2, "column": 11, "cause": cause}


def test_a_missing_file(check):
    code, out, err = check(VALID, name="absent.txt")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "cannot read absent.txt" in err
