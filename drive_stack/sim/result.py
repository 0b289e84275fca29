"""A run's `result.json`, and the folder that holds it."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from drive_stack.errors import InputError
from drive_stack.evaluation.judge import judge
from drive_stack.evaluation.scores import assess
from drive_stack.options import Options
from drive_stack.sim.transcript import Exchange, Transcript
from drive_stack.world.scenario import Drive, Scenario
from planners.vehicle import PACIFICA, VehicleState

FORMAT = 1


def build_result(
    options: Options, scenario: Scenario, drive: Drive, transcript: Transcript
) -> dict[str, Any]:
    assessment, main = assess(scenario, drive), transcript.main
    asked = main.instruction
    labelled = main.plan if asked.plan is None else asked.plan
    verdict = None if asked.script else judge(scenario, drive, labelled, asked.at_s, assessment)
    states = [VehicleState(*row) for row in drive.ego.tolist()]
    p50, p99 = np.percentile(transcript.tick_ms, [50, 99]).round(3).tolist()
    return {
        "format": FORMAT,
        "scenario": scenario.name,
        "options": asdict(options),
        **_exchange(main),
        "realized": verdict and verdict.realized,
        "scores": asdict(assessment.scores),
        "emergency_brakes": transcript.emergency_brakes,
        "tick_ms": {"p50": p50, "p99": p99},
        "instructions": [_exchange(each) for each in transcript.exchanges.values()],
        "events": [asdict(event) for event in transcript.events],
        "trajectory": [
            [time_s, *PACIFICA.centre(state), state.heading, state.speed]
            for time_s, state in zip(drive.time_s.tolist(), states, strict=True)
        ],
        "ego_states": drive.ego.tolist(),
    }


def summarize(result: dict[str, Any]) -> str:
    """One line for the end of a run."""
    realized = {True: "realized", False: "not realized", None: "no plan to judge"}
    return (
        f"{result['scenario']}: {result['outcome']}, {realized[result['realized']]}, "
        f"closed-loop score {result['scores']['closed_loop']:.3f}, "
        f"{result['emergency_brakes']} emergency brakes"
    )


def claim_folder(out: str) -> Path:
    """Makes a run's folder. One that holds anything is refused, so no run overwrites another."""
    folder = Path(out).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; give another for 'out'")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_result(folder: Path, result: dict[str, Any]) -> Path:
    partial = folder / "result.json.partial"
    partial.write_text(json.dumps(result, allow_nan=False) + "\n", encoding="utf-8")
    return partial.replace(folder / "result.json")


def _exchange(exchange: Exchange) -> dict[str, Any]:
    return {
        "text": exchange.instruction.text,
        "at_s": exchange.instruction.at_s,
        "plan": [step.to_json() for step in exchange.plan],
        "outcome": exchange.outcome,
        "scripts": exchange.scripts,
        "armed_after_s": exchange.armed_after_s,
    }
