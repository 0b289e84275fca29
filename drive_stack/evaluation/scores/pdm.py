"""NAVSIM's PDMS (as in its version 1.1) and one-stage EPDMS (as in 2.2), for plans of 4 s."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from drive_stack.evaluation.scores.comfort import (
    YAW_WINDOW,
    accel_norm,
    comfort_signals,
    whole_plan_signals,
)
from drive_stack.evaluation.scores.motion import Motion, axle_poses, frame_times
from drive_stack.evaluation.scores.planned import Planned
from drive_stack.evaluation.scores.rollout import FRAMES, LOOK_AHEAD_FRAMES, TIMES_S, Rollout
from drive_stack.evaluation.scores.smoothing import savgol
from drive_stack.world.scenario import FRAME_S, Scenario
from planners.boxes import Floats

LEAST_BEST_M = 5.0
HISTORY_FRAMES = 15
CONSECUTIVE_FRAMES = 5
MOST_RMS_CHANGE = (0.7, 0.5, 0.1, 0.1)  # Acceleration, jerk, yaw rate, yaw acceleration.


@dataclass(frozen=True)
class Pdms:
    collision_free: float
    drivable: float
    progress: float
    ttc: float
    comfort: float
    score: float


@dataclass(frozen=True)
class Epdms:
    """A part that the recorded driver fails is 1 whatever the plan does."""

    collision_free: float
    drivable: float
    direction: float
    traffic_lights: float
    progress: float
    ttc: float
    lane_keeping: float
    history_comfort: float
    extended_comfort: float | None  # None, and not weighed, with no plan in the 0.5 s before.
    score: float


@dataclass(frozen=True)
class SceneScore:
    frame: int
    pdms: Pdms
    epdms: Epdms


def pdm_scores(scenario: Scenario, plans: Sequence[Planned], states: Floats) -> list[SceneScore]:
    """Each plan that lasts 4 s, with 4 s of recording left, is a scene.

    It starts from its frame's row of `states`. The recorded driver's own next 4 s stand in for
    PDM-Closed's plan as the progress to match.
    """
    if scenario.expert is None or len(scenario.expert) < FRAMES:
        return []
    recorded = recorded_motion(scenario.expert)
    recorded_states, last = recorded.states(), min(len(recorded), scenario.tracks.frames) - FRAMES
    rollouts: dict[int, Rollout] = {}
    scores = []
    for plan in sorted(plans, key=lambda plan: plan.frame):
        if (frame := plan.frame) > last or not plan.lasts(TIMES_S[-1]):
            continue
        own = rollouts[frame] = Rollout(scenario, frame, states[frame], plan.at(TIMES_S))
        human = Rollout(scenario, frame, recorded_states[frame], recorded.pose[frame:][:FRAMES])
        parts = _parts(own, states[:frame])
        excused = [
            name for name, part in _parts(human, recorded_states[:frame]).items() if not part
        ]
        parts |= dict.fromkeys(excused, 1.0)
        lag = next((n for n in range(CONSECUTIVE_FRAMES, 0, -1) if frame - n in rollouts), None)
        steady = _agrees(rollouts[frame - lag].states[lag:], own.states[:-lag]) if lag else None
        scores.append(SceneScore(frame, _pdms(own, human), _epdms(own, human, parts, steady)))
    return scores


def recorded_motion(expert: Floats) -> Motion:
    return Motion.of_poses(frame_times(len(expert)), axle_poses(expert))


def mean_over_scenes(scenes: Sequence[Pdms] | Sequence[Epdms]) -> dict[str, float | None]:
    """The mean of each part and of the score, which is not the score of the mean parts."""
    rows = [asdict(scene) for scene in scenes]
    given = {name: [row[name] for row in rows if row[name] is not None] for name in rows[0]}
    return {name: float(np.mean(values)) if values else None for name, values in given.items()}


def _pdms(own: Rollout, human: Rollout) -> Pdms:
    gate = own.collision_free * own.drivable
    best_m = max(own.progress_m * gate, human.progress_m * human.collision_free * human.drivable)
    progress = own.progress_m * gate / best_m if best_m > LEAST_BEST_M else float(gate > 0)
    ttc = float(own.first_threat == FRAMES)
    comfort = float(whole_plan_signals(own.motion).within_bounds().all())
    score = gate * (5 * progress + 5 * ttc + 2 * comfort) / 12
    return Pdms(own.collision_free, own.drivable, progress, ttc, comfort, score)


def _epdms(own: Rollout, human: Rollout, parts: dict[str, float], steady: float | None) -> Epdms:
    gates = ("collision_free", "drivable", "direction", "traffic_lights")
    best_m = max(
        each.progress_m * float(np.prod([getattr(each, name) for name in gates]))
        for each in (own, human)
    )
    progress = min(own.progress_m / best_m, 1.0) if best_m > LEAST_BEST_M else 1.0
    terms = [progress, parts["ttc"], parts["lane_keeping"], parts["history_comfort"], steady or 0.0]
    mean = np.average(terms, weights=(5, 5, 2, 2, 0 if steady is None else 2))
    score = float(np.prod([parts[name] for name in gates]) * mean)
    return Epdms(**parts, progress=progress, extended_comfort=steady, score=score)


def _parts(rollout: Rollout, past: Floats) -> dict[str, float]:
    """Those of EPDMS that need no other plan."""
    with_past = _motion(np.vstack([past[-HISTORY_FRAMES:], rollout.states]))
    return {
        "collision_free": rollout.collision_free,
        "drivable": rollout.drivable,
        "direction": rollout.direction,
        "traffic_lights": rollout.traffic_lights,
        "ttc": float(rollout.first_threat >= FRAMES - LOOK_AHEAD_FRAMES[-1]),
        "lane_keeping": rollout.lane_keeping,
        "history_comfort": float(comfort_signals(with_past).within_bounds().all()),
    }


def _agrees(earlier: Floats, later: Floats) -> float:
    """Whether two plans feel alike over the time that they share."""

    def feel(states: Floats) -> Floats:
        motion = _motion(states)
        signals = comfort_signals(motion)
        yaw_accel = savgol(np.unwrap(motion.heading), YAW_WINDOW, 2, 2, FRAME_S)
        return np.array([accel_norm(motion), signals.jerk, signals.yaw_rate, yaw_accel])

    change = np.sqrt(np.mean((feel(earlier) - feel(later)) ** 2, axis=1))
    return float((change <= MOST_RMS_CHANGE).all())


def _motion(states: Floats) -> Motion:
    return Motion.of_bicycle(frame_times(len(states)), states)
