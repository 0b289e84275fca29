from dataclasses import replace

import pytest

from drive_stack.evaluation.bench import drivers, episodes
from drive_stack.evaluation.bench.drivers import Hearing, drive_with
from drive_stack.evaluation.bench.episodes import Trial, run_trial
from drive_stack.evaluation.bench.options import BenchOptions, Driver
from drive_stack.evaluation.bench.pairs import Category, Pair
from drive_stack.evaluation.report.stored import read_run
from drive_stack.outer.scheduler import Understanding
from drive_stack.recording.reader import Bag
from drive_stack.recording.replay import Replay, replay
from drive_stack.world.plan import parse_plan
from tests.bench import highway
from tests.bench.highway import Car

LEFT = parse_plan("left")
TEMPLATE = BenchOptions(scheduler="template", latency=0.0)
GIVEN = replace(TEMPLATE, words=False)


def pair_among(folder, *cars, plan=LEFT):
    source = str(highway.write(folder / "road.xml", Car(0, 12), *cars))
    return Pair(source, None, "100", 0.0, Category.LANE_CHANGE, plan, "Over there, please.")


@pytest.fixture
def pair(tmp_path):
    return pair_among(tmp_path, Car(60, 12))


@pytest.fixture
def model_hears(monkeypatch):
    def set_model(understanding):
        monkeypatch.setattr(episodes, "load_model", lambda _: Hearing(understanding, 0.0))

    return set_model


@pytest.fixture
def drives(monkeypatch):
    made = []
    monkeypatch.setattr(episodes, "drive_with", lambda *a: made.append(a) or drive_with(*a))
    return made


def transcript_of(pair, driver):
    options = replace(GIVEN, driver=driver)
    return drive_with(options, pair.scenario(), Hearing(Understanding(pair.plan), 0.0))[1]


def test_one_episode_serves_both_when_the_words_are_understood(pair, model_hears, drives):
    model_hears(Understanding(LEFT))
    row = run_trial(Trial(0, pair, TEMPLATE)).row
    assert row.from_words == row.given_plan
    assert (row.from_words.realized, row.understood, len(drives)) == (True, LEFT, 1)


@pytest.mark.parametrize(
    ("heard", "cause"),
    [
        (Understanding(parse_plan("slower")), "misunderstood"),
        (Understanding((), "?"), "asked_back"),
    ],
)
def test_words_are_judged_against_the_label(pair, model_hears, heard, cause, tmp_path):
    model_hears(heard)
    finished = run_trial(Trial(7, pair, TEMPLATE, keeps_failures=True))
    words, given = finished.row.from_words, finished.row.given_plan
    assert (given.realized, given.folder) == (True, None)
    assert (words.realized, words.cause, words.folder) == (False, cause, "failures/0007-words")
    for name, content in finished.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    result = read_run(tmp_path / words.folder).result
    assert result.verdict.steps == ["left"]
    ticks = list(Bag(tmp_path / words.folder).ticks())
    assert [tick.intake.observation.ego.speed for tick in ticks] == result.speed_mps
    assert replay(ticks, 1e-9) == Replay(len(ticks), 0)


def test_other_words_for_the_same_move_are_realized(pair, model_hears):
    model_hears(Understanding(parse_plan("fast_lane")))
    assert run_trial(Trial(0, pair, TEMPLATE)).row.from_words.realized


def test_the_understanding_call_is_charged_given_the_plan_too(pair):
    episode = run_trial(Trial(0, pair, replace(GIVEN, latency=1.0))).row.given_plan
    assert episode.armed_after_s == pytest.approx(2.0, abs=0.11)


def test_a_measured_hearing_is_charged_once(pair):
    options = replace(GIVEN, latency=None)
    _, transcript = drive_with(options, pair.scenario(), Hearing(Understanding(LEFT), 3.0))
    assert 3.0 <= transcript.main.armed_after_s < 6.0


def test_a_crash_is_a_failure_with_no_score(pair, monkeypatch):
    monkeypatch.setattr(drivers, "run_episode", lambda *_: 1 / 0)
    episode = run_trial(Trial(0, pair, GIVEN)).row.given_plan
    assert (episode.realized, episode.cause, episode.scores.collision_free) == (False, "crash", 0)
    assert "ZeroDivisionError" in episode.sentence


def test_replayed_traffic_outlasts_a_short_recording(pair):
    assert run_trial(Trial(0, pair, replace(GIVEN, traffic="replay"))).row.given_plan.realized


@pytest.mark.parametrize("driver", Driver)
def test_only_drivers_that_listen_change_lane(pair, driver):
    planner = "constant-velocity" if driver is Driver.IMITATION else None
    options = replace(GIVEN, driver=driver, planner=planner)
    episode = run_trial(Trial(0, pair, options, keeps_failures=True)).row.given_plan
    deaf = driver in (Driver.REPLAY, Driver.IDM, Driver.IMITATION, Driver.IGNORE)
    assert episode.cause == ("not_done" if deaf else "none")
    assert episode.scores.closed_loop > 0.95


def test_log_replay_may_start_on_the_last_frame(pair):
    trial = Trial(0, replace(pair, start_s=1.0), replace(GIVEN, driver=Driver.REPLAY), True)
    assert run_trial(trial).row.given_plan.cause == "not_done"


def test_idm_stops_behind_a_standing_car(tmp_path):
    scenario = pair_among(tmp_path, Car(70, 0)).scenario()
    drive, _ = drive_with(replace(GIVEN, driver=Driver.IDM), scenario, Hearing(Understanding(), 0))
    x, _, _, speed, *_ = drive.ego[-1]
    assert speed < 0.5
    assert 0.5 < 70 - 2.55 - (x + 4.049) < 3


@pytest.fixture
def hemmed_in(tmp_path):
    return pair_among(tmp_path, *(Car(x, 12, 1) for x in range(-154, 150, 11)))


def test_the_unconditional_script_has_no_condition(hemmed_in):
    scripts = transcript_of(hemmed_in, Driver.UNCONDITIONAL).main.scripts
    assert set(scripts) == {"true.then(LeftLaneChange)"}


def test_one_shot_never_rewrites(hemmed_in):
    assert len(transcript_of(hemmed_in, Driver.STACK).main.scripts) > 1
    assert len(transcript_of(hemmed_in, Driver.ONE_SHOT).main.scripts) == 1


def test_choice_picks_one_planner_each_second(hemmed_in):
    events = [e for e in transcript_of(hemmed_in, Driver.CHOICE).events if e.kind == "script"]
    assert [event.time_s for event in events] == list(range(16))
    assert all(e.text.startswith("true.then(") and "\n" not in e.text for e in events)


def test_only_the_supervisor_stops_a_reckless_script(hemmed_in, monkeypatch):
    monkeypatch.setattr(drivers, "TemplateScheduler", drivers.Unconditional)
    planners = {
        driver: {status.planner for status in transcript_of(hemmed_in, driver).statuses}
        for driver in (Driver.STACK, Driver.UNSUPERVISED)
    }
    assert "LeftLaneChange" in planners[Driver.UNSUPERVISED] - planners[Driver.STACK]
