"""CommonRoad's signs and lights, which belong to the lanelet before the one that they guard."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from drive_stack.datasets.commonroad.elements import number, points, references, word
from drive_stack.world.lane import Lane, Sign
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import Light
from drive_stack.world.side import Turn

# Sign ids are national. Germany's also stand in for countries that have none in the format.
LIMIT_IDS = ("274", "274.1", "R2-1", "r301", "3.24", "R15", "C43", "B14", "B31", "\u03a1-32")
SIGNS = dict.fromkeys(("205", "R1-2", "r1"), Sign.YIELD)
SIGNS |= dict.fromkeys(("206", "R1-1", "R1-3", "r2"), Sign.STOP)
COLOURS = {"green": Light.GREEN, "yellow": Light.AMBER, "red": Light.RED, "redYellow": Light.RED}


class Rules:
    def __init__(self, root: Element) -> None:
        self._signs = {sign.attrib["id"]: sign for sign in root.iterfind("trafficSign")}
        self._lights = {light.attrib["id"]: light for light in root.iterfind("trafficLight")}
        self._turns = {
            lanelet: turn
            for turn in Turn
            for lanelet in references(root, f"intersection/incoming/successors{turn.title()}")
        }
        self._guarded: dict[str, Element] = {}

    def speed_limit(self, lanelet: Element) -> float | None:
        limits = [
            number(sign, "additionalValue")
            for sign in self._signs_on(lanelet)
            if word(sign, "trafficSignID") in LIMIT_IDS
        ]
        limit = min(limits, default=number(lanelet, "speedLimit", 0.0))
        if limit < 0:
            raise ValueError(f"lanelet {lanelet.get('id')} has a negative speed limit")
        return limit or None

    def guard(self, lanelet: Element, approach: Lane, entered: Lane) -> Lane:
        """The lane entered from a lanelet, with that lanelet's light or sign and its stop line."""
        ids = [word(sign, "trafficSignID") for sign in self._signs_on(lanelet)]
        sign = min((SIGNS[id_] for id_ in ids if id_ in SIGNS), default=Sign.NONE)
        turn = self._turns.get(entered.id, Turn.through(entered.turn_rad))
        lights = [self._lights[id_] for id_ in references(lanelet, ".//trafficLightRef")]
        lights = [light for light in lights if word(light, "active") not in ("false", "0")]
        if facing := [light for light in lights if turn in _directions(light)]:
            self._guarded[entered.id] = min(facing, key=lambda light: len(_directions(light)))
            sign = Sign.LIGHT
        if sign is Sign.NONE:
            return entered
        line = points(lanelet, "stopLine/point")
        station = approach.path.project(line.mean(axis=0))[0] if len(line) else approach.path.length
        return replace(entered, sign=sign, stop_line_m=float(station - approach.path.length))

    def lights(self, frames: int, step_s: float) -> tuple[Mapping[str, Light], ...]:
        """What the lights of the lanes guarded so far show, by frame."""
        steps = np.floor(np.arange(frames) * FRAME_S / step_s + 1e-6)
        shown = {}
        for lane_id, light in self._guarded.items():
            phases = light.findall("cycle/cycleElement")
            ends = np.cumsum([number(phase, "duration") for phase in phases])
            if not (phases and ends[-1] > 0):
                raise ValueError(f"traffic light {light.get('id')} has a cycle of no length")
            into_cycle = (steps - number(light, "cycle/timeOffset", 0.0)) % ends[-1]
            colours = [COLOURS.get(word(phase, "color"), Light.UNKNOWN) for phase in phases]
            shown[lane_id] = [colours[i] for i in np.searchsorted(ends, into_cycle, side="right")]
        return tuple({id_: colours[i] for id_, colours in shown.items()} for i in range(frames))

    def _signs_on(self, lanelet: Element) -> list[Element]:
        posts = [self._signs[id_] for id_ in references(lanelet, ".//trafficSignRef")]
        return [sign for post in posts for sign in post.iterfind("trafficSignElement")]


def _directions(light: Element) -> list[Turn]:
    """The ways that a light governs: "leftStraight" names two, and "all" none."""
    return [turn for turn in Turn if turn in word(light, "direction").lower()] or list(Turn)
