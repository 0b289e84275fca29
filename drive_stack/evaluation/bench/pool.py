"""Every start in a recording that the rules allow, and the plans that may be asked there.

The rules read the map and the log alone, so no change to the driver can move them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from drive_stack.datasets.recording import CENTRED_M, EPISODE_S, Recording, RecordingCar
from drive_stack.evaluation.bench.others import Others, Seat
from drive_stack.evaluation.bench.phrases import phrases
from drive_stack.evaluation.bench.road import OWN, Road, lanes_through, lanes_under
from drive_stack.evaluation.bench.witness import (
    CHANGE_S,
    TICK_S,
    Search,
    Starts,
    safe_gap_m,
    sides_for,
)
from drive_stack.evaluation.judge.targets import SPEED_CHANGE_MPS
from drive_stack.sim.continuation import continued
from drive_stack.world.lane import Lane
from drive_stack.world.plan import Do, Plan
from drive_stack.world.roadmap import PARALLEL_RAD
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import HEADING, LENGTH, VX, VY, Kind
from planners.boxes import Bools, Floats, Ints
from planners.vehicle import PACIFICA, VehicleState

SLOWEST_START_MPS = 2.0
ROAD_LEFT_S = 10.0
LEAST_TTC_S = 1.5
OVERTAKE_WITHIN_M = 40.0
SLOWER_FROM_MPS = 3.0
FRAMES_A_TICK = round(TICK_S / FRAME_S)


@dataclass(frozen=True)
class Start:
    ego: str | None  # None for a made-up scene's own car.
    start_s: float
    possible: tuple[Plan, ...]  # On the map.
    witnessed: tuple[Plan, ...]


def pool(scene: Recording | Scenario) -> list[Start]:
    """A recording offers each vehicle every half second; a made-up scene, its own car at 0 s."""
    if isinstance(scene, Scenario):
        starts = _starts(_as_recording(scene), np.array([0]), np.array([0]))
        return [replace(start, ego=None) for start in starts]
    tracks = scene.tracks
    frames = round(scene.end_s / FRAME_S) if scene.end_s else tracks.frames
    tick, track = np.nonzero(tracks.present[:frames:FRAMES_A_TICK] & (tracks.kinds == Kind.VEHICLE))
    return sorted(_starts(scene, tick, track), key=lambda start: (start.ego, start.start_s))


def _starts(recording: Recording, tick: Ints, track: Ints) -> Iterator[Start]:
    states = recording.tracks.states[tick * FRAMES_A_TICK, track]
    heading = states[:, HEADING]
    speed = states[:, VX] * np.cos(heading) + states[:, VY] * np.sin(heading)
    match = recording.roadmap.match(states[:, :HEADING], heading, cars_only=True)
    usable = (speed >= SLOWEST_START_MPS) & (np.hypot(match.d, match.overshoot) <= CENTRED_M)
    usable &= np.abs(match.heading_error) < PARALLEL_RAD
    tick, track, speed, poses = tick[usable], track[usable], speed[usable], states[usable, :LENGTH]

    traffic, plans = _traffic(recording), list(phrases())
    for lanes, rows in _by_road(recording, tick, track, poses).items():
        road = Road(recording.roadmap, lanes)
        s, d = road.path.project(poses[rows, :HEADING])
        limit = road.limit_mps[road.index(s)]
        fine = (np.abs(d) <= CENTRED_M) & (speed[rows] <= limit)
        fine &= road.path.length - s >= ROAD_LEFT_S * speed[rows]
        if not fine.any():
            continue
        others, seat = Others(road, traffic), Seat(track[rows], tick[rows], s)
        lead = others.ahead(np.full(len(s), OWN), seat.tick, s, seat)
        closing = speed[rows] - lead.speed
        fine &= (lead.gap_m >= safe_gap_m(speed[rows])) & (lead.gap_m >= LEAST_TTC_S * closing)
        slow_lead = (lead.gap_m <= OVERTAKE_WITHIN_M) & (closing > 0)
        slow_lead &= np.isin(others.kinds[lead.track], (Kind.VEHICLE, Kind.BICYCLE))

        starts = Starts(seat.track, seat.tick, s, speed[rows], limit, lead.track)
        starts = Starts._make(column[fine] for column in starts)
        search = Search(road, others, starts)
        possible = [_possible(road, starts, slow_lead[fine], plan) for plan in plans]
        witnessed = [search.witnessed(*each) for each in zip(plans, possible, strict=True)]
        for i, flags in enumerate(np.transpose([possible, witnessed], (2, 0, 1))):
            on_map, found = (tuple(plans[j] for j in np.flatnonzero(each)) for each in flags)
            name = recording.tracks.names[int(starts.track[i])]
            yield Start(name, float(starts.tick[i] * TICK_S), on_map, found)


def _possible(road: Road, starts: Starts, slow_lead: Bools, plan: Plan) -> Bools:
    """Each step is held to its rule in the lane and at the speed that those before it lead to."""
    station, speed = road.index(starts.s), starts.speed
    lanes = np.zeros((len(road.exists), len(speed)), dtype=bool)  # Those that the ego may be in.
    lanes[OWN], needed_s = True, np.zeros(len(speed))
    for step in plan:
        if sides := sides_for(step.do, road.kerb):
            moves = [np.roll(lanes & road.open_to[s][:, station], s.sign, axis=0) for s in sides]
            lanes, needed_s = np.logical_or.reduce(moves), needed_s + CHANGE_S
        match step.do:
            case Do.OVERTAKE:
                lanes &= slow_lead
            case Do.PULL_OVER:
                lanes &= _kerb_in_reach(road)[station]
            case Do.FASTER:
                speed = speed + SPEED_CHANGE_MPS
                lanes &= speed <= starts.limit_mps
            case Do.SLOWER:
                lanes &= speed >= SLOWER_FROM_MPS
                speed = np.maximum(speed - SPEED_CHANGE_MPS, SLOWER_FROM_MPS - SPEED_CHANGE_MPS)
            case Do.WAIT:
                needed_s += (step.seconds or 0.0) + (step.meters or 0.0) / speed
    return np.asarray(lanes.any(axis=0) & (needed_s < EPISODE_S))


def _kerb_in_reach(road: Road) -> Bools:
    """By station. A junction has no kerb, so the road after it decides."""
    next_lane = road.open_to[road.kerb][OWN] & road.kerbside[OWN + road.kerb.sign]
    outside = np.flatnonzero(~road.junction)
    in_reach = np.append((road.kerbside[OWN] | next_lane)[outside], False)
    return np.asarray(in_reach[outside.searchsorted(np.arange(len(road.junction)))])


def _by_road(
    recording: Recording, tick: Ints, track: Ints, poses: Floats
) -> dict[tuple[Lane, ...], list[int]]:
    """The starts' rows, by the lanes that the ego would follow from there."""
    roads = defaultdict(list)
    for vehicle in np.unique(track).tolist():
        rows = np.flatnonzero(track == vehicle)
        scenario = recording.scenario(recording.tracks.names[vehicle], tick[rows[0]] * TICK_S)
        lanes: tuple[Lane, ...] = ()
        for row, lane in zip(rows.tolist(), lanes_under(scenario, poses[rows]), strict=True):
            lanes = lanes if lane in lanes else lanes_through(scenario, lane)
            roads[lanes].append(row)
    return roads


def _traffic(recording: Recording) -> Tracks:
    """Everyone at each tick, carried on for an episode past the end as the simulator does."""
    tracks, nobody = recording.tracks, VehicleState(0.0, 0.0, 0.0, 0.0)
    whole = Scenario(recording.name, recording.roadmap, nobody, tracks, 0.0, recording.lights)
    tracks = continued(whole, tracks.frames + round(EPISODE_S / FRAME_S))
    ticks = slice(None, None, FRAMES_A_TICK)
    return replace(tracks, states=tracks.states[ticks], present=tracks.present[ticks])


def _as_recording(scenario: Scenario) -> Recording:
    """The scene's own car becomes the first track, seen in the first frame alone."""
    start, others = scenario.start, scenario.tracks
    states = np.pad(others.states, ((0, 0), (1, 0), (0, 0)))
    present = np.pad(others.present, ((0, 0), (1, 0)))
    velocity = start.speed * np.cos(start.heading), start.speed * np.sin(start.heading)
    box = *PACIFICA.centre(start), start.heading, PACIFICA.length_m, PACIFICA.width_m
    states[0, 0], present[0, 0] = (*box, *velocity), True
    car = RecordingCar("own car", route=scenario.route)
    kinds = np.append(Kind.VEHICLE, others.kinds)
    tracks = Tracks((car.name, *others.names), kinds, states, present)
    time_us = np.arange(tracks.frames) * round(FRAME_S * 1e6)
    return Recording(scenario.name, scenario.roadmap, tracks, time_us, scenario.lights, car)
