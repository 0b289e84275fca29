"""Reasoning built from ground truth: lanes, signals and road users, then the driver's decision."""

from __future__ import annotations

import numpy as np

from drive_stack.inner.corridor import Corridor
from drive_stack.probes.answer import format_numbers
from drive_stack.probes.decision import STILL_MPS, decision_of
from drive_stack.probes.moment import Moment, seen_from
from drive_stack.world.lane import Sign
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import VX, Kind, Light
from drive_stack.world.side import Side
from planners.boxes import Floats

CRITICAL_M = 20.0  # The paper's radius.
MOST_NAMED = 4
SIGHT_M = 60.0
BEND_RAD = 0.15
IN_LANE_M = 1.8


def reason(moment: Moment, plan: Floats) -> str:
    """What there is to see, and the decision that `plan` carries out."""
    facts = ["Off the mapped lanes."]
    if corridor := moment.corridor:
        s, *_ = corridor.path.locate(*moment.scene.ego[:3])
        facts = [_road(corridor, s), _signal(moment, corridor, s), _lead(moment, corridor, s)]
    return " ".join(filter(None, [*facts, _nearby(moment), decision_of(plan).sentence]))


def _road(corridor: Corridor, s: float) -> str:
    path, here = corridor.path, corridor.path.index(s)
    bend = path.heading[path.index(s + SIGHT_M)] - path.heading[here]
    shape = "is straight" if abs(bend) < BEND_RAD else f"bends {'left' if bend > 0 else 'right'}"
    sides = [side for side in Side if corridor.beside(side).access[here] == Access.OPEN]
    beside = f"a lane to the {' and '.join(sides)}" if sides else "no lane beside"
    return f"The way {shape}, with {beside}."


def _signal(moment: Moment, corridor: Corridor, s: float) -> str:
    for lane, start in zip(corridor.lanes, corridor.starts, strict=True):
        if 0 < (ahead_m := start + lane.stop_line_m - s) < SIGHT_M:
            if light := moment.scene.lights.get(lane.id, Light.UNKNOWN):
                return f"{light.name.capitalize()} light in {ahead_m:.0f} m."
            if lane.sign in (Sign.STOP, Sign.YIELD):
                return f"{lane.sign.name.capitalize()} sign in {ahead_m:.0f} m."
    return ""


def _lead(moment: Moment, corridor: Corridor, s: float) -> str:
    agents = moment.scene.agents
    stations, offsets = corridor.path.project(agents.states[:, :2])
    ahead_m = np.where((np.abs(offsets) < IN_LANE_M) & (stations > s), stations - s, np.inf)
    if ahead_m.min(initial=np.inf) > SIGHT_M:
        return "The lane is clear."
    row = ahead_m.argmin()
    speed = np.hypot(*agents.states[row, VX:])
    motion = "stands" if speed < STILL_MPS else f"does {speed:.0f} m/s"
    return f"{Kind(agents.kinds[row]).name.capitalize()} {ahead_m[row]:.0f} m ahead {motion}."


def _nearby(moment: Moment) -> str:
    agents = moment.scene.agents
    places = seen_from(moment.scene.ego, agents.states)
    away_m = np.hypot(*places.T)
    named = [
        f"{Kind(agents.kinds[row]).name.lower()} at {format_numbers(places[row], 0)}"
        for row in away_m.argsort()[:MOST_NAMED]
        if away_m[row] < CRITICAL_M
    ]
    return f"Near: {', '.join(named) or 'nobody'}."
