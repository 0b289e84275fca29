"""nuPlan's closed-loop scores for one drive, with the evidence behind them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from drive_stack.evaluation.areas import Lanes, areas_of
from drive_stack.evaluation.scores import rules
from drive_stack.evaluation.scores.collisions import (
    Collision,
    collision_score,
    find_collisions,
    time_to_collision,
)
from drive_stack.evaluation.scores.comfort import Comfort, comfort_signals
from drive_stack.evaluation.scores.footprint import footprint
from drive_stack.evaluation.scores.motion import Motion
from drive_stack.evaluation.scores.occupancy import lanes_driven
from drive_stack.evaluation.scores.progress import progress_ratio
from drive_stack.world.scenario import Drive, Scenario, Tracks
from planners.boxes import Bools, Floats

LEAST_TTC_S = 0.95
LEAST_PROGRESS_RATIO = 0.2
BACKWARDS_M = 0.005  # A smaller step against the lane is a car at rest.


@dataclass(frozen=True)
class Scores:
    """From 0 to 1. `closed_loop` combines the other eight."""

    collision_free: float
    ttc: float
    drivable: float
    speed_limit: float
    direction: float
    comfort: float
    progress: float
    making_progress: float
    closed_loop: float


@dataclass(frozen=True)
class Extras:
    """What nuPlan leaves out. A fraction is the share of frames that keep a rule."""

    ttc_fraction: float
    drivable_fraction: float
    speed_limit_fraction: float
    direction_fraction: float
    comfort_fraction: float
    min_ttc_s: float | None  # None if no contact was ever less than 3 s away.
    peak_lateral_accel_mps2: float
    red_lights_run: int


@dataclass(frozen=True, eq=False)
class Series:
    """By frame."""

    ttc_s: Floats
    comfort: Comfort
    off_road: Bools
    in_one_lane: Bools
    lanes: list[Lanes]  # The centre's lane, or the connectors that it may be on.
    overspeed_mps: Floats
    along_lane_m: Floats  # Over the last second; negative the wrong way.


@dataclass(frozen=True, eq=False)
class Assessment:
    scores: Scores
    extras: Extras
    collisions: tuple[Collision, ...]
    series: Series


def assess(scenario: Scenario, drive: Drive) -> Assessment:
    return assess_motion(scenario, Motion.of_bicycle(drive.time_s, drive.ego), drive.tracks)


def assess_motion(scenario: Scenario, motion: Motion, tracks: Tracks) -> Assessment:
    """For an ego that did not move as our bicycle does. Frame 0 is the scenario's."""
    roadmap = scenario.roadmap
    lanes = lanes_driven(roadmap, motion.boxes[:, :3])
    in_one_lane, _, off_road = footprint(roadmap, motion, lanes)
    collisions = find_collisions(motion, tracks, in_one_lane)
    exposed = ~in_one_lane | areas_of(roadmap).intersections.holds(motion.axle)
    steps = rules.lane_steps(motion, lanes)
    series = Series(
        ttc_s=time_to_collision(motion, tracks, collisions, exposed),
        comfort=comfort_signals(motion),
        off_road=off_road,
        in_one_lane=in_one_lane,
        lanes=lanes,
        overspeed_mps=rules.overspeed(roadmap, motion, lanes),
        along_lane_m=rules.over_last_second(steps, motion.step_s),
    )
    min_ttc_s = float(series.ttc_s.min())
    lateral_accel = motion.speed * series.comfort.yaw_rate
    extras = Extras(
        ttc_fraction=float(np.mean(series.ttc_s > LEAST_TTC_S)),
        drivable_fraction=float(np.mean(~off_road)),
        speed_limit_fraction=float(np.mean(series.overspeed_mps == 0)),
        direction_fraction=float(np.mean(steps > -BACKWARDS_M)),
        comfort_fraction=float(np.mean(series.comfort.within_bounds())),
        min_ttc_s=min_ttc_s if np.isfinite(min_ttc_s) else None,
        peak_lateral_accel_mps2=float(np.abs(lateral_accel).max()),
        red_lights_run=rules.red_lights_run(scenario, motion, lanes),
    )
    expert = scenario.expert
    # One frame more is the devkit's own case: it never simulates the last.
    if expert is not None and len(expert) > len(motion) + 1:
        expert = expert[: len(motion)]
    progress = progress_ratio(roadmap, motion.centre, expert)
    return Assessment(_scores(series, collisions, progress), extras, collisions, series)


def _scores(series: Series, collisions: tuple[Collision, ...], progress: float) -> Scores:
    gates = {
        "collision_free": collision_score(collisions),
        "drivable": float(not series.off_road.any()),
        "direction": rules.direction_score(-float(series.along_lane_m.min())),
        "making_progress": float(progress >= LEAST_PROGRESS_RATIO),
    }
    ttc = float(series.ttc_s.min() > LEAST_TTC_S)
    speed_limit = rules.speed_limit_score(series.overspeed_mps)
    comfort = float(series.comfort.within_bounds().all())
    mean = (5 * progress + 5 * ttc + 4 * speed_limit + 2 * comfort) / 16
    return Scores(
        **gates,
        ttc=ttc,
        speed_limit=speed_limit,
        comfort=comfort,
        progress=progress,
        closed_loop=float(np.prod(list(gates.values()))) * mean,
    )
