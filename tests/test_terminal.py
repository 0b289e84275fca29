"""Text from a passenger or a file reaches the terminal without its escape sequences."""

import json
from types import SimpleNamespace

import pytest

from drive_stack.cli.main import main
from drive_stack.model import language, store
from drive_stack.outer.scheduler import Understanding

HOSTILE = "mark\x1b[2J\x1b]0;title\x07\x9b1m\u202e"
QUOTED = json.dumps(HOSTILE)
SCENE = "format: 1\nduration: 0.3\n"


@pytest.mark.parametrize(
    ("words", "content"),
    [
        (["understand"], HOSTILE),
        (["scenarios"], f"{SCENE}description: {QUOTED}"),
        (["run"], f"{SCENE}{QUOTED}: 1"),
        (["run"], f"{SCENE}actors: [{{ahead: 5000, name: {QUOTED}}}]"),
        (["run", "scene.yaml", "--script"], f"true.then(Stop)  # {HOSTILE}"),
        (["run", "--plan", f"wait({HOSTILE.replace(';', '')})"], SCENE),
    ],
)
def test_what_is_echoed_is_printable(words, content, tmp_path, monkeypatch, capsys):
    deaf = SimpleNamespace(understand=lambda text: Understanding())
    monkeypatch.setattr(store, "resolve", lambda name: None)
    monkeypatch.setattr(language, "LanguageModel", lambda path: deaf)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scene.yaml").write_text(SCENE)
    (tmp_path / "given.yaml").write_text(content, encoding="utf-8")
    main([*words, "given.yaml"])
    printed = "".join(capsys.readouterr())
    assert "mark" in printed
    assert printed.replace("\n", "").isprintable()
