"""The page of one run."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from drive_stack.evaluation.report.charts import Charts
from drive_stack.evaluation.report.footage import Footage, film
from drive_stack.evaluation.report.pages import PAGE_FILE, write_page
from drive_stack.evaluation.report.stored import SCENE_FILE, Result, Run
from drive_stack.saving import write_whole
from drive_stack.sim.result import to_json
from drive_stack.world.scenario import Drive, Scenario

SCRIPTS = ("view.js", "panel.js", "player.js")


def write_episode_page(
    folder: Path, scenario: Scenario, drive: Drive, result: dict[str, Any]
) -> Path:
    """Writes the page, and the scene from which it and `result.json` can make the page again."""
    footage = film(scenario, drive)
    write_whole(folder / SCENE_FILE, to_json(_plain(footage)).encode())
    return write_run_page(folder, Run(TypeAdapter(Result).validate_python(result), footage))


def write_run_page(folder: Path, run: Run) -> Path:
    result = run.result
    animated = {
        "footage": _plain(run.footage),
        "time_s": result.time_s,
        "speed_mps": [round(speed, 2) for speed in result.speed_mps],
        "plans": result.plans,
        "phases": [asdict(phase) for phase in result.phases],
        "events": [asdict(event) for event in result.events],
    }
    return write_page(
        folder / PAGE_FILE,
        "episode.html",
        SCRIPTS,
        result=result,
        footage=run.footage,
        scores=asdict(result.scores),
        charts=Charts(run),
        animated=animated,
    )


def _plain(footage: Footage) -> dict[str, Any]:
    """Many times faster than `asdict`, which copies every number."""
    return dict(TypeAdapter(Footage).dump_python(footage))
