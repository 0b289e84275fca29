import json

from drive_stack.cli.main import main


def printed(capsys, *argv):
    assert main([*map(str, argv), "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_understand_answers_line_for_line(tmp_path, capsys):
    path = tmp_path / "words.txt"
    path.write_bytes(b"\xef\xbb\xbfWait 2 minutes, then pull over.\r\n\r\nMake a U-turn.")
    planned, blank, unclear = printed(capsys, "understand", path)
    assert planned == {
        "text": "Wait 2 minutes, then pull over.",
        "plan": [{"do": "wait", "seconds": 120}, {"do": "pull_over"}],
        "outcome": "planned",
    }
    assert blank == {"text": "", "plan": [], "outcome": "no_action"}
    assert (unclear["plan"], unclear["outcome"]) == ([], "unclear")


def test_evaluate_counts_and_lists_mistakes(tmp_path, capsys):
    path = tmp_path / "labelled.tsv"
    path.write_text("left\tMove to the left lane.\nleft\tMove to the right lane.\n")
    [report] = printed(capsys, "model", "evaluate", path, "--mistakes")
    assert report["shares"] == {"right": 0.5, "asked": 0, "ignored": 0, "wrong": 0.5}
    assert [mistake["read"] for mistake in report["mistakes"]] == ["right"]


def test_prepare_show_and_remove(adapter, capsys):
    [prepared] = printed(capsys, "model", "prepare", "--model", adapter)
    [shown] = printed(capsys, "model", "show")
    assert [(each["path"], each["default"]) for each in shown["models"]] == [
        (prepared["path"], False)
    ]
    assert printed(capsys, "model", "remove") == [{"removed": [prepared["path"]]}]
    assert printed(capsys, "model", "show")[0]["models"] == []


def test_an_absent_model_exits_with_one_line(tmp_path, capsys):
    assert main(["model", "prepare", "--model", str(tmp_path / "absent.gguf")]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
