import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from drive_stack.evaluation.report import birdseye, gif
from drive_stack.evaluation.report.stored import read_run
from drive_stack.sim.result import summarize
from drive_stack.sim.transcript import Event
from tests.report.runs import CLOSING, store


@pytest.fixture
def copied(scripted, tmp_path):
    return Path(shutil.copytree(scripted, tmp_path / "moved here"))


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_the_page_is_made_again_from_the_folder_alone(scripted, copied, command):
    (copied / "report.html").unlink()
    assert command("report", copied) == (0, f"{copied / 'report.html'}\n", "")
    assert (copied / "report.html").read_bytes() == (scripted / "report.html").read_bytes()
    names = {path.name for path in copied.iterdir()}
    assert names == {"bag", "report.html", "result.json", "scene.json"}


def test_run_prints_what_it_stores(tmp_path, command):
    (tmp_path / "scene.yaml").write_text(CLOSING)
    flags = ["--plan", "left", "--scheduler", "template", "--json", "--out", tmp_path / "out"]
    _, out, _ = command("run", tmp_path / "scene.yaml", *flags)
    assert out == (tmp_path / "out/result.json").read_text()
    result = json.loads(out)
    ticks_s = [time_s for phase in result["phases"] for time_s in phase["time_s"]]
    assert ticks_s == [row[0] for row in result["trajectory"]]
    assert len(out) < 400 * len(ticks_s)


def test_the_verdict_is_on_what_was_meant(tmp_path):
    store(tmp_path, words="Pull out, please", understood="none", meant="left")
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["plan"] == []
    assert result["verdict"]["plan"] == [{"do": "left"}]
    assert (result["verdict"]["cause"], result["verdict"]["done_at_s"]) == ("not_done", [None])
    assert summarize(result).endswith(result["verdict"]["sentence"])


def test_every_key_is_documented(scripted, tmp_path):
    store(tmp_path, words="Left", understood="left")
    docs = Path(__file__).parents[2] / "docs"
    text = (docs / "reports.md").read_text() + (docs / "scores.md").read_text()
    for path in [*scripted.glob("*.json"), *tmp_path.glob("*.json")]:
        assert keys_in(json.loads(path.read_text())) <= set(re.findall(r"`(\w+)`", text))


def test_words_that_are_not_text_spoil_neither_terminal_nor_files(tmp_path, command):
    words = "left\x1b[2J\x00\u202e \udcff café 左 " * 50
    assert str(Event(0.0, "words", words)).isprintable()
    store(tmp_path, words=words, name="a\x1b[2J")
    assert summarize(json.loads((tmp_path / "result.json").read_text())).isprintable()
    assert command("report", tmp_path)[0] == 0
    assert command("report", tmp_path, "--gif", tmp_path / "a.gif", "--end", 0.6)[0] == 0


def edit(change):
    def apply(path):
        path.write_text(json.dumps(change(json.loads(path.read_text()))))

    return apply


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("scene.json", Path.unlink, "has no scene.json"),
        ("result.json", lambda path: path.write_text('{"format": 1, "sce'), "not valid JSON"),
        ("result.json", edit(lambda _: []), "is damaged"),
        ("result.json", edit(lambda run: run | {"format": 2}), "has format 2"),
        ("result.json", edit(lambda run: run | {"phases": []}), "phases"),
        ("scene.json", edit(lambda scene: scene | {"ego": scene["ego"][1:]}), "the same run"),
    ],
)
def test_a_damaged_folder_gets_one_line_and_keeps_its_page(copied, command, name, damage, cause):
    damage(copied / name)
    before = (copied / "report.html").read_bytes()
    code, out, err = command("report", copied)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert (copied / "report.html").read_bytes() == before


def test_the_gif_runs_in_real_time_and_shows_the_lead_where_it_was(scripted, tmp_path, command):
    path = tmp_path / "my run.gif"
    assert command("report", scripted, "--gif", path, "--start", 4, "--end", 4.5)[0] == 0
    footage = read_run(scripted).footage
    with Image.open(path) as image:
        assert (image.n_frames, image.info["duration"], image.info["loop"]) == (6, 100, 0)
        image.seek(5)
        row = np.asarray(image.convert("RGB"), dtype=int)[gif.VIEW_TOP + gif.VIEW_HEIGHT // 2]
    ego, lead = (
        np.flatnonzero(np.abs(row - ImageColor.getrgb(colour)).max(axis=1) < 8).mean()
        for colour in (birdseye.EGO, birdseye.CAR)
    )
    apart_m = (lead - ego) / gif.WIDTH * (birdseye.BEHIND_M + birdseye.AHEAD_M)
    assert apart_m == pytest.approx(footage.actors[0].poses[45][0] - footage.ego[45][0], abs=1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--gif", "a.gif", "--start", "9"], "the run lasts 5 s"),
        (["--gif", "moved here/result.json"], "does not end in .gif"),
        (["--gif", "nowhere/a.gif"], "nowhere is not a folder"),
        (["--start", "1"], "--gif"),
        (["moved here"], "benchmark"),
    ],
)
def test_bad_options(copied, command, monkeypatch, flags, cause):
    monkeypatch.chdir(copied.parent)
    code, _, err = command("report", copied, *flags)
    assert code == 2
    assert cause in err
    assert list(copied.parent.iterdir()) == [copied]


def test_a_real_city_is_cut_down_to_what_the_car_passes(real_data, tmp_path, command):
    log = real_data / "nuplan_format/nuplan-v1.1/splits/mini/waymo_7b24d74b.db"
    assert command("run", log, "--out", tmp_path)[0] == 0
    run = read_run(tmp_path)
    start = np.add(run.footage.origin, run.footage.ego[0][:2])
    assert start == pytest.approx(run.result.trajectory[0][1:3], abs=0.01)
    assert run.footage.signals
    assert (tmp_path / "report.html").stat().st_size < 1e6
