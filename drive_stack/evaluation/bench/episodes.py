"""Drives one pair, from its words and given its plan, and judges and scores each drive."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from drive_stack.evaluation.bench.drivers import Hearing, drive_with
from drive_stack.evaluation.bench.options import BenchOptions, Driver
from drive_stack.evaluation.bench.pairs import Pair
from drive_stack.evaluation.bench.rows import (
    ASKED_BACK,
    CRASH,
    MISUNDERSTOOD,
    Episode,
    Row,
    crashed,
)
from drive_stack.evaluation.bench.workers import Crash, guarded
from drive_stack.evaluation.judge import judge
from drive_stack.evaluation.report import write_episode_page
from drive_stack.evaluation.scores import assess
from drive_stack.outer.scheduler import Understanding
from drive_stack.recording.retake import record_again
from drive_stack.sim.assembly import load_model
from drive_stack.sim.continuation import continued
from drive_stack.sim.result import build_result, write_result
from drive_stack.world.plan import format_plan
from drive_stack.world.scenario import FRAME_S, Scenario

FAILURES = "failures"


@dataclass(frozen=True)
class Trial:
    index: int
    pair: Pair
    options: BenchOptions
    keeps_failures: bool = False


@dataclass(frozen=True)
class Finished:
    """Files travel with their row, as a worker may not see the benchmark's folder."""

    row: Row
    files: dict[str, bytes] = field(default_factory=dict)


def run_trial(trial: Trial) -> Finished:
    """If the words are understood as labelled, the two episodes are the same, so one is driven."""
    pair, options = trial.pair, trial.options
    scenario, files = _scenario(pair, options), dict[str, bytes]()

    def episode(hearing: Hearing, name: str) -> Episode:
        result = guarded(_episode, trial, scenario, hearing, f"{FAILURES}/{name}", files)
        return crashed(result.cause) if isinstance(result, Crash) else result

    heard = _hear(pair, options)
    labelled = heard._replace(understanding=Understanding(pair.plan if options.listens else ()))
    given = episode(labelled, f"{trial.index:04}")
    if not (options.instructed and options.words):
        return Finished(Row(trial.index, pair, given), files)
    words = given if heard == labelled else episode(heard, f"{trial.index:04}-words")
    understood = None if heard.understanding.question else heard.understanding.plan
    if heard != labelled and not words.realized and words.cause != CRASH:
        words = _blamed_on_words(words, heard.understanding)
    return Finished(Row(trial.index, pair, given, words, understood), files)


def lost(trial: Trial, crash: Crash) -> Finished:
    """The row of a pair that could not be driven at all."""
    failure, options = crashed(crash.cause), trial.options
    words = failure if options.instructed and options.words else None
    return Finished(Row(trial.index, trial.pair, failure, words))


@cache
def warm_up(model: str | None) -> None:
    """Loads the model and makes its first, slower call, which no pair should be charged for."""
    load_model(model).understand("Hello.")


def _scenario(pair: Pair, options: BenchOptions) -> Scenario:
    """Replayed traffic is carried on too, or a late start would have no time to do anything."""
    scenario = pair.scenario(options.maps)
    if options.instructed and options.traffic == "replay":
        frames = round(scenario.duration_s / FRAME_S) + 1
        return replace(scenario, tracks=continued(scenario, frames))
    return scenario


def _hear(pair: Pair, options: BenchOptions) -> Hearing:
    """Whenever the model runs, understanding is timed, so that being given the plan saves none."""
    if not options.needs_model:
        return Hearing(Understanding(), options.latency or 0.0)
    warm_up(options.model)
    model, began = load_model(options.model), time.perf_counter()
    understanding = model.understand(pair.utterance)
    measured_s = time.perf_counter() - began
    return Hearing(understanding, measured_s if options.latency is None else options.latency)


def _episode(
    trial: Trial, scenario: Scenario, hearing: Hearing, folder: str, files: dict[str, bytes]
) -> Episode:
    pair = trial.pair
    drive, transcript = drive_with(trial.options, scenario, hearing)
    assessment = assess(scenario, drive)
    verdict = judge(scenario, drive, pair.plan, 0.0, assessment)
    episode = Episode(
        cause=verdict.cause.value,
        sentence=verdict.sentence,
        scores=assessment.scores,
        extras=assessment.extras,
        outcome=transcript.main.outcome,
        emergency_brakes=transcript.emergency_brakes,
        armed_after_s=transcript.main.armed_after_s,
        done_after_s=verdict.done_at_s[-1] if pair.plan else None,
    )
    if not (episode.failed and trial.keeps_failures):
        return episode
    options = replace(trial.options.of_run(), scenario=pair.source, token=pair.token)
    options = replace(options, ego=pair.ego, start=pair.start_s, say=pair.utterance)
    result = build_result(options, scenario, drive, transcript)
    with TemporaryDirectory() as scratch:
        write_result(Path(scratch), result)
        write_episode_page(Path(scratch), scenario, drive, result)
        if trial.options.driver is Driver.STACK:
            record_again(Path(scratch), scenario, options, transcript)
        for path in filter(Path.is_file, Path(scratch).rglob("*")):
            files[f"{folder}/{path.relative_to(scratch)}"] = path.read_bytes()
    return replace(episode, folder=folder)


def _blamed_on_words(episode: Episode, understanding: Understanding) -> Episode:
    if understanding.question:
        cause, sentence = ASKED_BACK, "The model asked back."
    else:
        cause, sentence = MISUNDERSTOOD, f"The model heard '{format_plan(understanding.plan)}'."
    return replace(episode, cause=cause, sentence=f"{sentence} {episode.sentence}")
