"""Scores a trajectory file in a scenario, as data and as text."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

from drive_stack.errors import InputError
from drive_stack.evaluation.scores.assessment import assess_motion
from drive_stack.evaluation.scores.motion import Motion
from drive_stack.evaluation.scores.open_loop import open_loop_errors, open_loop_score
from drive_stack.evaluation.scores.pdm import mean_over_scenes, pdm_scores, recorded_motion
from drive_stack.evaluation.scores.trajectory_file import Trajectory
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks

SAME_START_M, SAME_SCENE_M = 0.5, 50.0


def check_fit(scenario: Scenario, trajectory: Trajectory) -> list[str]:
    """Refuses a trajectory that cannot be from this scenario, and returns lesser doubts."""
    if (motion := trajectory.motion) is None:
        return []
    apart_m = math.dist(motion.axle[0], scenario.start[:2])
    starts = f"the trajectory starts {apart_m:.1f} m from where {scenario.name} does"
    if apart_m > SAME_SCENE_M:
        raise InputError(f"{starts}; check the scenario, --token, --ego and --start")
    planned = round(scenario.duration_s / FRAME_S) + 1
    most = scenario.tracks.frames if trajectory.setting.traffic == "replay" else planned
    lasts = f"the trajectory has {len(motion)} frames, and {scenario.name}"
    if len(motion) > most:
        raise InputError(f"{lasts} has traffic for only {most}; cut it to that many")
    doubts = []
    if apart_m > SAME_START_M:
        doubts.append(f"{starts}; is it the right ego, and the right point of the car?")
    if len(motion) < (expected := min(planned, most)):
        doubts.append(f"{lasts} {expected}; only that part is scored")
    return doubts


def drive_card(scenario: Scenario, motion: Motion, tracks: Tracks) -> dict[str, Any]:
    assessment = assess_motion(scenario, motion, tracks)
    return {
        "duration_s": round(float(motion.time_s[-1]), 1),
        "scores": asdict(assessment.scores),
        "extras": asdict(assessment.extras),
        "collisions": [
            {
                "time_s": round(float(motion.time_s[hit.frame]), 1),
                "track": tracks.names[hit.track],
                "kind": hit.kind.name.lower(),
                "impact": hit.impact,
                "at_fault": hit.at_fault,
            }
            for hit in assessment.collisions
        ],
    }


def plans_card(scenario: Scenario, trajectory: Trajectory) -> dict[str, Any]:
    """Without a trajectory of their own, plans start from the recorded driver's state."""
    if not trajectory.plans:
        raise InputError("the file holds no 'plans'; leave out --plans")
    if scenario.expert is None or len(scenario.expert) < 2:
        raise InputError(f"{scenario.name} has no recorded driver to compare with; use a recording")
    states = trajectory.states
    if states is None:
        states = recorded_motion(scenario.expert).states()
    for plan in trajectory.plans:
        car = states[min(plan.frame, len(states) - 1)]
        if math.dist(plan.poses[0, :2], car[:2]) > SAME_SCENE_M:
            raise InputError(
                f"the plan for frame {plan.frame} starts far from the car; give map coordinates"
            )
    errors = open_loop_errors(scenario.expert, trajectory.plans)
    scenes = pdm_scores(scenario, trajectory.plans, states)
    return {
        "open_loop": {"score": open_loop_score(errors), "horizons": list(map(asdict, errors))},
        "pdms": mean_over_scenes([scene.pdms for scene in scenes]) if scenes else None,
        "epdms": mean_over_scenes([scene.epdms for scene in scenes]) if scenes else None,
        "scenes": list(map(asdict, scenes)),
    }


def as_text(card: dict[str, Any]) -> str:
    lines = [card["scenario"]]
    for title in ("scores", "extras", "pdms", "epdms"):
        if part := card.get(title):
            lines += [f"{title}:", *(f"  {name:25}{_short(value)}" for name, value in part.items())]
    for hit in card.get("collisions", ()):
        fault = "at fault" if hit["at_fault"] else "not at fault"
        met = f"{hit['kind']} {hit['track']} at {hit['time_s']} s"
        lines.append(f"collision with {met}: {hit['impact']}, {fault}")
    if open_loop := card.get("open_loop"):
        lines.append(f"open loop: score {_short(open_loop['score'])}")
        for errors in open_loop["horizons"]:
            lines.append("  " + ", ".join(f"{name} {_short(v)}" for name, v in errors.items()))
        lines.append(f"plans that last 4 s within the recording: {len(card['scenes'])}")
    return "\n".join(lines)


def _short(value: float | None) -> str:
    return "none" if value is None else f"{round(value, 3):g}"
