"""Puts the ego and the scripted road users where a description says."""

from __future__ import annotations

import numpy as np

from drive_stack.datasets.synthetic.fleet import Driver, LaneChange, Mover, Script
from drive_stack.datasets.synthetic.network import Network, Turning, Way
from drive_stack.datasets.synthetic.spec import Actor, Approach, Body, Ego, JunctionCar, Pedestrian
from drive_stack.datasets.synthetic.walkers import SIZE_M, Walker
from drive_stack.errors import InputError
from drive_stack.world.scenario import FRAME_S
from drive_stack.world.scene import Kind
from drive_stack.world.side import Turn
from planners.vehicle import PACIFICA

BODIES = {  # Kind, length and width.
    Body.CAR: (Kind.VEHICLE, 4.6, 1.9),
    Body.TRUCK: (Kind.VEHICLE, 12.0, 2.5),
    Body.BICYCLE: (Kind.BICYCLE, 1.8, 0.6),
    Body.PEDESTRIAN: (Kind.PEDESTRIAN, SIZE_M, SIZE_M),
    Body.CONE: (Kind.CONE, 0.4, 0.4),
    Body.BARRIER: (Kind.BARRIER, 0.5, 2.0),
}
QUARTER_TURNS = {Approach.RIGHT: 1, Approach.ONCOMING: 2, Approach.LEFT: 3}  # From the ego's way.
SHORTEST_SWERVE_M = 3.0


class Cast:
    """Raises InputError for anyone who has no place on the road."""

    def __init__(self, network: Network, ego: Ego, frames: int) -> None:
        self._network, self._ego = network, ego
        self._times_s = np.arange(frames + 1) * FRAME_S

    def ego(self, driver: Driver) -> Mover:
        ego, way = self._ego, self._network.main
        if ego.position >= way.curve.length:
            raise InputError(
                f"the ego is at {ego.position:g} m on a road of {way.curve.length:.0f} m; "
                "lower its position or add pieces"
            )
        if abs(ego.offset) >= way.lane_width_m / 2:
            raise InputError(
                f"an offset of {ego.offset:g} m takes the ego out of its lane; reduce it"
            )
        lane = _place("the ego", way, ego.lane, ego.position) + ego.offset / way.lane_step_m
        size = (PACIFICA.length_m, PACIFICA.width_m)
        return Mover(
            "ego",
            way,
            ego.position,
            lane,
            *size,
            speed=ego.speed,
            driver=driver,
            turning=self._ego_turning(),
        )

    def actor(self, actor: Actor, number: int) -> Mover:
        name = actor.name or f"{actor.kind}_{number}"
        way, s, lane = self._network.main, self._station(actor.ahead), self._ego.lane
        if actor.oncoming:
            way = self._network.oncoming
            s, lane = way.curve.length - s, way.lanes
        if actor.lane is not None:
            lane = actor.lane
        place = _place(name, way, lane, s) + actor.offset / way.lane_step_m
        kind, length_m, width_m = BODIES[actor.kind]
        size = (actor.length or length_m, actor.width or width_m)
        script = self._script(actor, name, way)
        return Mover(name, way, s, place, *size, kind, actor.speed, script=script)

    def junction_car(self, car: JunctionCar, number: int) -> Mover:
        name, network = car.name or f"junction_car_{number}", self._network
        if car.junction > len(network.junctions):
            raise InputError(
                f"{name} needs junction {car.junction}; add it under the road's junctions"
            )
        passage = network.junctions[car.junction - 1][QUARTER_TURNS[car.comes_from]]
        way, turning = passage.way, network.turnings.get((passage, car.turn))
        if not way.lanes or (turning is None and car.turn is not Turn.STRAIGHT):
            raise InputError(f"{name} needs an oncoming lane; give the road 'oncoming: 1'")
        lane = turning.lane if turning else 1
        s = way.curve.advance(passage.entry_m, way.offset(lane), -car.speed * car.at)
        kind, *size = BODIES[Body.CAR]
        script = Script(np.full_like(self._times_s, car.speed))
        return Mover(
            name, way, s, lane, size[0], size[1], kind, car.speed, turning=turning, script=script
        )

    def walker(self, pedestrian: Pedestrian, number: int) -> Walker:
        name, s = pedestrian.name or f"walker_{number}", self._station(pedestrian.ahead)
        if not 0 <= s <= self._network.main.curve.length:
            raise InputError(f"{name} is beyond an end of the road; change 'ahead'")
        return Walker(self._network, name, pedestrian, s)

    def _station(self, ahead_m: float) -> float:
        way = self._network.main
        return way.curve.advance(
            self._ego.position, way.offset(way.middle(self._ego.lane)), ahead_m
        )

    def _ego_turning(self) -> Turning | None:
        network, route = self._network, self._ego.route
        ahead = [p for p in network.passages(network.main) if p.entry_m > self._ego.position]
        if len(route) > len(ahead):
            raise InputError(
                f"the ego's route has more entries than the {len(ahead)} junctions ahead; "
                "shorten it or add junctions"
            )
        if set(route[:-1]) - {Turn.STRAIGHT}:
            raise InputError(
                "the ego's route goes on after a turn, where no junction is; end it there"
            )
        return network.turnings.get((ahead[len(route) - 1], route[-1])) if route else None

    def _script(self, actor: Actor, name: str, way: Way) -> Script:
        actions = sorted(actor.actions, key=lambda action: action.at)
        times_s, speeds = self._times_s, np.full_like(self._times_s, actor.speed)
        for action in actions:
            if action.speed is not None:
                start, later = np.interp(action.at, times_s, speeds), times_s >= action.at
                reach = action.rate * (times_s[later] - action.at)
                speeds[later] = start + np.clip(action.speed - start, -reach, reach)
        changes = []
        for action in actions:
            if action.lane is not None:
                during = np.linspace(action.at, action.at + action.over)
                length_m = np.interp(during, times_s, speeds).mean() * action.over
                if length_m < SHORTEST_SWERVE_M:
                    raise InputError(f"{name} barely moves while it changes lane; give it a speed")
                lane = _place(name, way, action.lane, 0.0)
                changes.append(LaneChange(round(action.at / FRAME_S), lane, length_m))
        return Script(speeds, tuple(changes))


def _place(who: str, way: Way, lane: int, s: float) -> float:
    lanes = way.lanes_at(s)
    if not lanes:
        raise InputError(f"{who} needs an oncoming lane; give the road 'oncoming: 1'")
    if lane not in lanes:
        raise InputError(f"there is no lane {lane} for {who}; use one of {lanes}")
    return way.middle(lane)
