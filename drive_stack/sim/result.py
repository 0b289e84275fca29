"""A run's `result.json`, and the folder that holds it. docs/reports.md lists the keys."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from drive_stack.errors import InputError
from drive_stack.evaluation.judge import Verdict, judge
from drive_stack.evaluation.scores import assess
from drive_stack.options import Options
from drive_stack.saving import write_whole
from drive_stack.sim.phases import phases_of
from drive_stack.sim.transcript import Exchange, Transcript
from drive_stack.terminal import printable
from drive_stack.world.plan import Plan
from drive_stack.world.scenario import Drive, Scenario
from planners.vehicle import PACIFICA, VehicleState

FORMAT = 1
RESULT_FILE = "result.json"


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
        "verdict": verdict and _verdict(verdict, labelled),
        "scores": asdict(assessment.scores),
        "extras": asdict(assessment.extras),
        "emergency_brakes": transcript.emergency_brakes,
        "tick_ms": {"p50": p50, "p99": p99},
        "instructions": [
            {"task": task, **_exchange(each)} for task, each in transcript.exchanges.items()
        ],
        "events": [asdict(event) for event in transcript.events],
        "phases": [asdict(phase) for phase in phases_of(transcript.statuses)],
        "trajectory": [
            [time_s, *PACIFICA.centre(state), state.heading, state.speed]
            for time_s, state in zip(drive.time_s.tolist(), states, strict=True)
        ],
        "ego_states": drive.ego.tolist(),
    }


def summarize(result: dict[str, Any]) -> str:
    """One line for the end of a run, and the judge's reason if it failed."""
    realized = {True: "realized", False: "not realized", None: "no plan to judge"}
    why = f". {result['verdict']['sentence']}" if result["realized"] is False else ""
    return printable(
        f"{result['scenario']}: {result['outcome']}, {realized[result['realized']]}, "
        f"closed-loop score {result['scores']['closed_loop']:.3f}, "
        f"{result['emergency_brakes']} emergency brakes{why}"
    )


def claim_folder(out: str) -> Path:
    """Makes a run's folder. One that holds anything is refused, so no run overwrites another."""
    folder = Path(out).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; give another for 'out'")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_result(folder: Path, result: dict[str, Any]) -> Path:
    return write_whole(folder / RESULT_FILE, f"{to_json(result)}\n".encode())


def to_json(document: dict[str, Any]) -> str:
    return json.dumps(document, allow_nan=False, separators=(",", ":"))


def _verdict(verdict: Verdict, labelled: Plan) -> dict[str, Any]:
    return {"plan": [step.to_json() for step in labelled], **asdict(verdict)}


def _exchange(exchange: Exchange) -> dict[str, Any]:
    return {
        "text": exchange.instruction.text,
        "at_s": exchange.instruction.at_s,
        "plan": [step.to_json() for step in exchange.plan],
        "outcome": exchange.outcome,
        "scripts": exchange.scripts,
        "armed_after_s": exchange.armed_after_s,
    }
