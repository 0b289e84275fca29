"""The pages of benchmarks whose rows are known, in a real browser."""

from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from drive_stack.evaluation.bench.draw import Draw, Tally
from drive_stack.evaluation.bench.options import BenchOptions, Driver
from drive_stack.evaluation.bench.pairs import Category, Pair
from drive_stack.evaluation.bench.rows import Episode, Row, crashed
from drive_stack.evaluation.bench.summary import Summary, summarize
from drive_stack.evaluation.scores import Extras, Scores
from drive_stack.world.plan import parse_plan
from tests.report.runs import HOSTILE, store

LEFT = parse_plan("left")
KEPT = "episodes/pair #1"
GOOD = Episode("none", "Done.", Scores(*[1.0] * 9), Extras(*[1.0] * 5, None, 1.0, 0))
LATE = replace(GOOD, cause="not_done", sentence="It never changed lane.", folder=KEPT)
OFF_ROAD = replace(GOOD, scores=replace(GOOD.scores, drivable=0.0))


def benchmark(folder, given_plan, from_words=(), **options):
    """Pairs are lane changes, two to a recording. No overtake is drawn."""
    pairs = [
        Pair("logs/a.db", None, "7", 0.5, Category.LANE_CHANGE, LEFT, HOSTILE, str(i // 2))
        for i in range(len(given_plan))
    ]
    heard = from_words or [None] * len(pairs)
    rows = [Row(i, pair, given_plan[i], heard[i], LEFT) for i, pair in enumerate(pairs)]
    tallies = [
        Tally(Category.LANE_CHANGE, 1200, 900, len(pairs), 1),
        Tally(Category.OVERTAKE, 0, 0, 0, 0),
    ]
    summary = summarize(BenchOptions(**options), Draw(pairs, tallies, [HOSTILE]), rows)
    folder.mkdir(parents=True)
    (folder / "summary.json").write_bytes(TypeAdapter(Summary).dump_json(summary))
    return summary


def cells(page, table, heading):
    row = page.locator(f"{table} tr", has=page.get_by_text(heading, exact=True)).first
    return [" ".join(text.split()) for text in row.locator("td").all_inner_texts()]


def test_figures_failures_and_the_way_into_an_episode(tmp_path, command, page):
    folder, crash = tmp_path / "my bench", crashed(HOSTILE)
    given_plan = [GOOD, LATE, GOOD, GOOD, GOOD, OFF_ROAD, GOOD, GOOD]
    summary = benchmark(folder, given_plan, [GOOD, LATE, crash, *given_plan[3:]])
    (folder / KEPT).mkdir(parents=True)
    store(folder / KEPT, name="the late one")
    assert command("report", folder) == (0, f"{folder / 'report.html'}\n", "")

    page.goto((folder / "report.html").as_uri())
    words, given, _, *counts = cells(page, "#classes", "lane_change")
    interval = summary.from_words.realization
    assert words == f"0.750 {interval.low:.3f}\N{EN DASH}{interval.high:.3f}"
    assert given.startswith("0.875 ")
    assert counts == ["8", "1", "900", "1,200"]
    assert cells(page, "#classes", "overtake")[0] == "\N{EN DASH}"
    assert [cell[:5] for cell in cells(page, "#scores", "drivable")] == ["0.750", "0.875"]
    assert [" ".join(text.split()) for text in page.locator("summary").all_inner_texts()] == [
        "not_done 1 from words 1 given the plan",
        "crash 1 from words 0 given the plan",
        "realized, but unsafe 1 from words 1 given the plan",
    ]
    assert page.inner_text("body").count(HOSTILE) == 5
    assert not page.locator("img, script").count()

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click(".failures a")
    assert page.inner_text("h1") == "the late one"


def test_a_comparison_names_what_differs_and_compares_like_with_like(tmp_path, command, page):
    benchmark(tmp_path / "ours/out", [GOOD] * 4, [GOOD, GOOD, GOOD, OFF_ROAD])
    benchmark(tmp_path / "idm/out", [GOOD, LATE], driver=Driver.IDM, seed=1)
    folders = tmp_path / "ours/out", tmp_path / "idm/out"
    assert command("report", *folders, "--out", tmp_path / "both.html")[0] == 0
    assert command("report", folders[1])[0] == 0

    page.goto((tmp_path / "both.html").as_uri())
    heads = [" ".join(text.split()) for text in page.locator("thead th").all_inner_texts()]
    assert heads == ["ours/out seed 0 · driver stack", "idm/out seed 1 · driver idm"]
    assert cells(page, "#comparison", "Realized given the plan")[1] == "0.500"
    assert cells(page, "#comparison", "drivable")[0].startswith("1.000")
    assert "differ in seed" in page.inner_text(".warn")
    page.click("text=idm/out")
    assert "2 pairs" in page.inner_text("header")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["bench", "--gif", "a.gif"], "a single run"),
        (["bench", "--out", "a.html"], "two or more"),
        (["bench", "bench", "--out", "bench/summary.json"], "does not end in .html"),
        (["bench", "elsewhere"], "no result.json or summary.json in elsewhere"),
    ],
)
def test_bad_options(tmp_path, command, monkeypatch, words, cause):
    benchmark(tmp_path / "bench", [GOOD])
    monkeypatch.chdir(tmp_path)
    code, _, err = command("report", *words)
    assert code == 2
    assert cause in err
    assert [path.name for path in tmp_path.rglob("*.*")] == ["summary.json"]
