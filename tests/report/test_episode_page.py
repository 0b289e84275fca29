"""The page of a run, in a real browser."""

import json

import pytest

from drive_stack.evaluation.report.stored import read_run
from tests.report.runs import CLOSING, HOSTILE, store

BLOCKED = CLOSING.replace("ahead: 80, speed: 10", "ahead: 0, lane: 2, speed: 15").replace(
    "speed_limit: 25", "speed_limit: 15"
)
CRASH = CLOSING.replace("ahead: 80, speed: 10", "ahead: 12, speed: 0")
LIGHTS = """\
format: 1
duration: 3
road:
  oncoming: 1
  junctions: [{position: 130, lights: [{colour: red}, {at: 2, colour: green}]}]
ego: {position: 90, speed: 5}
"""


@pytest.fixture
def shown(page, scripted):
    page.goto((scripted / "report.html").as_uri())
    return page


def scrub(page, time_s):
    page.fill("#scrubber", str(round(time_s * 10)))


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_scrubbing_moves_the_active_line_and_its_values(shown, scripted):
    scrub(shown, 0.5)
    assert texts(shown, "#script .active") == ["(speed(ego) > 1 m_s).for(1 s).then(Cruise)"]

    scrub(shown, 2.0)
    assert shown.inner_text("#script .active").startswith("(gap(front) < 60 m")
    text, value, truth, *other = texts(shown, "#predicates td")
    assert (text, truth) == ("gap(front) < 60 m", "false")
    assert other == ["speed(left_front) > 1 m_s", "nobody", "false"]
    footage = read_run(scripted).footage
    (lead,) = footage.actors
    gap_m = lead.poses[20][0] - footage.ego[20][0] - (lead.size[0] + footage.ego_size[0]) / 2
    assert float(value.removesuffix(" m")) == pytest.approx(gap_m, abs=0.1)
    assert shown.text_content(".actor.watched") == "lead"

    shown.locator("#events .planner button").first.click()
    assert shown.inner_text("#script .fired").endswith("then(Decelerate)")
    assert texts(shown, "#predicates td")[2] == "true"
    shown.keyboard.press("ArrowRight")
    assert texts(shown, "#script .active") == ["is_stopped.then(Cruise)"]
    assert texts(shown, "#decision dd")[:2] == ["Decelerate", "Decelerate"]


def test_keys_charts_and_the_address_seek(shown):
    for key, clock in [
        ("ArrowLeft", "0.0 s"),
        ("ArrowRight", "0.1 s"),
        ("Shift+ArrowRight", "1.1 s"),
        ("End", "5.0 s"),
        ("ArrowLeft", "4.9 s"),
        ("Home", "0.0 s"),
    ]:
        shown.keyboard.press(key)
        assert shown.inner_text("#clock") == clock
    shown.focus("#scrubber")
    shown.keyboard.press("ArrowRight")
    assert shown.inner_text("#clock") == "0.1 s"
    shown.locator(".plot").first.click()
    assert shown.inner_text("#clock") == "2.5 s"
    shown.goto(f"{shown.url}#t=3.2")
    shown.reload()
    assert shown.input_value("#scrubber") == "32"


def test_playing_keeps_real_time_pauses_and_stops_at_the_end(page, scripted):
    page.clock.install(time=0)
    page.clock.pause_at(1)
    page.goto((scripted / "report.html").as_uri())
    page.keyboard.press("Space")
    page.clock.run_for(2060)
    page.dispatch_event("#play", "click")
    page.clock.run_for(1000)
    assert page.inner_text("#clock") == "2.0 s"
    page.focus("#play")
    page.keyboard.press("Space")
    page.clock.run_for(4000)
    assert page.inner_text("#clock") == "5.0 s"
    assert page.get_attribute("#play", "aria-label") == "Play"


def test_words_and_steps_come_in_turn_and_left_is_up(page, tmp_path):
    page.goto(store(tmp_path, BLOCKED, "In a second, go left", "wait(1 s), left").as_uri())
    assert texts(page, "#words, #plan li") == [""]
    ego_at_first = centre(page, ".actor.ego")
    scrub(page, 1.0)
    assert texts(page, "#words, #plan .current") == ["“In a second, go left”", "wait(1 s)"]
    scrub(page, 3.0)
    assert texts(page, "#plan .done, #plan .current") == ["wait(1 s)", "left"]
    assert "left lane" in page.inner_text("#decision")
    assert centre(page, ".actor.ego") == pytest.approx(ego_at_first, abs=1)
    assert centre(page, ".actor.vehicle")[1] < ego_at_first[1] - 20
    result = json.loads((tmp_path / "result.json").read_text())
    assert texts(page, ".badge, #verdict") == ["not realized", result["verdict"]["sentence"]]


def test_a_request_that_the_supervisor_withholds(page, tmp_path, command):
    (tmp_path / "blocked.yaml").write_text(BLOCKED)
    (tmp_path / "script").write_text("true.then(LeftLaneChange)")
    out = tmp_path / "out"
    command("run", tmp_path / "blocked.yaml", "--script", tmp_path / "script", "--out", out)
    page.goto(f"{(out / 'report.html').as_uri()}#t=0.5")
    requested, granted, *_, reason = texts(page, "#decision dd")
    assert (requested, granted) == ("LeftLaneChange", "Cruise")
    assert "alongside" in reason


def test_a_crash_shows(page, tmp_path):
    page.goto(store(tmp_path, CRASH).as_uri())
    assert not page.locator(".actor.hit").count()
    assert "Emergency" in page.inner_text("#decision")
    assert page.locator('.band[data-planner="EmergencyBrake"]').first.is_visible()
    page.keyboard.press("End")
    assert page.text_content(".actor.hit") == "lead"
    assert page.inner_text("#scores .collision_free td") == "0.000"


def test_the_light_ahead_turns_green(page, tmp_path):
    page.goto(store(tmp_path, LIGHTS).as_uri())
    colour_ahead = """y => [...document.querySelectorAll(".signal")]
        .map(signal => [signal.getBoundingClientRect(), signal.dataset.colour])
        .filter(([box]) => box.top < y && y < box.bottom).map(([, colour]) => colour)"""
    for time_s, colour in [(1.9, "red"), (2.0, "green")]:
        scrub(page, time_s)
        assert page.evaluate(colour_ahead, centre(page, ".actor.ego")[1] + 2) == [colour]


def test_hostile_text_stays_text(page, tmp_path):
    scene = CLOSING.replace("name: lead", f"name: {json.dumps(HOSTILE)}")
    page.goto(store(tmp_path, scene, HOSTILE, name=f"</title>{HOSTILE}").as_uri())
    page.keyboard.press("End")
    assert texts(page, "#words, #events .words bdi") == [f"“{HOSTILE}”", HOSTILE]
    assert page.inner_text("h1") == f"</title>{HOSTILE}"
    assert page.text_content(".actor.vehicle") == HOSTILE
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_it_fits_a_phone_and_follows_the_dark_setting(shown):
    shown.set_viewport_size({"width": 360, "height": 740})
    scrub(shown, 2.0)
    assert shown.evaluate("document.documentElement.scrollWidth") == 360
    paper = "getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)"
    assert min(shown.evaluate(paper)) > 200
    shown.emulate_media(color_scheme="dark")
    assert max(shown.evaluate(paper)) < 50
