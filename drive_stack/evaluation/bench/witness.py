"""Searches one dimension for a way to carry out a plan among the recorded traffic.

Arrays hold many ways at once, from many starts. Time is counted in ticks of half a second.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drive_stack.datasets.recording import EPISODE_S
from drive_stack.evaluation.bench.others import Others, Seat
from drive_stack.evaluation.bench.road import LANES, OWN, Road
from drive_stack.evaluation.judge.targets import HELD_S, SPEED_CHANGE_MPS
from drive_stack.world.plan import Do, Plan, Step
from drive_stack.world.side import Side
from planners.boxes import Bools, Floats, Ints
from planners.vehicle import PACIFICA

TICK_S = 0.5
ACCELS_MPS2 = np.array([0.0, -0.5, 0.5, -1.0, 1.0, -1.5, 1.5, -2.0])  # Mildest first.
DELAYS_S = (0.0, 4.0)
CHANGE_S = 4.0
GAP_M, GAP_S = 2.0, 0.5
CARRIED = 4  # How many of the soonest ways through one step go on to the next.
EPISODE, CHANGE, HELD = (round(span_s / TICK_S) for span_s in (EPISODE_S, CHANGE_S, HELD_S))
HALF_LENGTH_M = PACIFICA.length_m / 2
ROUNDING = 1e-6


class Starts(NamedTuple):
    track: Ints
    tick: Ints
    s: Floats
    speed: Floats
    limit_mps: Floats
    lead: Ints  # The track that an overtake has to pass.


class Ways(NamedTuple):
    """Where the ego may be when a step begins or ends."""

    start: Ints  # Indexes `Starts`.
    lane: Ints
    tick: Ints
    s: Floats
    speed: Floats
    asked_at_mps: Floats  # What "faster" and "slower" are measured from.
    entered_tick: Ints
    entered_s: Floats

    def take(self, rows: Ints | Bools) -> Ways:
        return Ways._make(column[rows] for column in self)


class Runs(NamedTuple):
    """Each way at each acceleration. All but `ways` are by run and tick."""

    ways: Ways
    tick: Ints
    s: Floats
    speed: Floats
    in_time: Bools  # Neither the episode nor the road has ended.

    def at(self, run: Ints, column: Ints) -> Ways:
        tick, s, speed = self.tick[run, column], self.s[run, column], self.speed[run, column]
        return self.ways.take(run)._replace(tick=tick, s=s, speed=speed, asked_at_mps=speed)


def safe_gap_m(follower_mps: Floats) -> Floats:
    return GAP_M + GAP_S * np.maximum(follower_mps, 0.0)


def sides_for(do: Do, kerb: Side) -> tuple[Side, ...]:
    """The lane changes, any one of which serves a step."""
    either = {Do.CHANGE_LANE: tuple(Side), Do.OVERTAKE: tuple(Side)}
    one = {Do.LEFT: Side.LEFT, Do.RIGHT: Side.RIGHT, Do.SLOW_LANE: kerb, Do.FAST_LANE: kerb.other}
    return (one[do],) if do in one else either.get(do, ())


class Search:
    def __init__(self, road: Road, others: Others, starts: Starts) -> None:
        self._road, self._others, self._starts = road, others, starts
        _, tick, s, speed, _, _ = starts
        self._spoken = Ways(np.arange(len(s)), np.full(len(s), OWN), tick, s, speed, speed, tick, s)
        self._carried: dict[tuple[float, Plan], Ways] = {}

    def witnessed(self, plan: Plan, possible: Bools) -> Bools:
        """Which of the possible starts have a way through the plan, after every delay."""
        for delay_s in reversed(DELAYS_S):
            if plan and possible.any():
                ways, found = self._after(delay_s, plan[:-1]), np.zeros_like(possible)
                ways = ways.take(possible[ways.start])
                # The soonest way nearly always decides, so the rest are tried only where it fails.
                soonest = np.diff(ways.start, prepend=-1) > 0
                for tried in (soonest, ~soonest):
                    found[self._step(ways.take(tried & ~found[ways.start]), plan[-1]).start] = True
                possible = found
        return possible

    def _after(self, delay_s: float, plan: Plan) -> Ways:
        if (delay_s, plan) not in self._carried:
            if plan:
                ways = _soonest(self._step(self._after(delay_s, plan[:-1]), plan[-1]), CARRIED)
            else:
                ways = self._wait(self._spoken, Step(Do.WAIT, seconds=delay_s))
                ways = ways._replace(asked_at_mps=self._starts.speed[ways.start])
            self._carried[delay_s, plan] = ways
        return self._carried[delay_s, plan]

    def _step(self, ways: Ways, step: Step) -> Ways:
        kerb = self._road.kerb
        if not len(ways.start):
            return ways
        match step.do:
            case Do.WAIT:
                return self._wait(ways, step)
            case Do.FASTER | Do.SLOWER:
                return self._change_speed(ways, 1 if step.do is Do.FASTER else -1)
            case Do.PULL_OVER:
                return self._stop(_joined([ways, self._change_lane(ways, kerb)]))
        changed = _joined([self._change_lane(ways, side) for side in sides_for(step.do, kerb)])
        return self._pass(changed) if step.do is Do.OVERTAKE else changed

    def _wait(self, ways: Ways, step: Step) -> Ways:
        """The car holds its speed, or brakes as mildly as the car ahead allows."""
        runs = self._runs(ways, ACCELS_MPS2[ACCELS_MPS2 <= 0])
        waited = (runs.tick - runs.tick[:, :1]) * TICK_S >= (step.seconds or 0.0)
        waited &= runs.s - runs.s[:, :1] >= (step.meters or 0.0)
        return _soonest(self._first(runs, waited), 1)

    def _change_speed(self, ways: Ways, sign: int) -> Ways:
        limit = self._starts.limit_mps[ways.start]
        top = np.minimum(ways.asked_at_mps + SPEED_CHANGE_MPS, limit) if sign > 0 else limit
        runs = self._runs(ways, ACCELS_MPS2[sign * ACCELS_MPS2 > 0], top)
        wanted = runs.ways.asked_at_mps + sign * SPEED_CHANGE_MPS
        wanted = np.minimum(wanted, self._starts.limit_mps[runs.ways.start])
        reached = sign * (runs.speed - wanted[:, None]) > -ROUNDING
        return self._first(runs, _held(reached, HELD))

    def _change_lane(self, ways: Ways, side: Side) -> Ways:
        """Every finish. The old lead matters until half way, and the new lane throughout."""
        runs = self._runs(
            ways.take(self._road.open_to[side].sum(axis=1)[ways.lane] > 0), ACCELS_MPS2
        )
        lane, ego = runs.ways.lane[:, None], self._starts.track[runs.ways.start, None]
        target = (lane + side.sign).clip(0, LANES - 1)
        front, rear = self._others.around(target, runs.tick, runs.s, ego)
        fits = (front.gap_m >= safe_gap_m(runs.speed)) & (rear.gap_m >= safe_gap_m(rear.speed))
        fits &= runs.in_time & self._road.open_to[side][lane, self._road.index(runs.s)]
        run, column = np.nonzero(_held(fits, CHANGE))
        kept = self._followed(runs, run, column - CHANGE // 2)
        ends = runs.at(run[kept], column[kept])
        return ends._replace(lane=ends.lane + side.sign, entered_tick=ends.tick, entered_s=ends.s)

    def _pass(self, ways: Ways) -> Ways:
        runs = self._runs(ways, ACCELS_MPS2)
        lead_front_m = self._others.front_m[runs.tick, self._starts.lead[runs.ways.start, None]]
        return self._first(runs, runs.s - HALF_LENGTH_M > lead_front_m)

    def _stop(self, ways: Ways) -> Ways:
        road, runs = self._road, self._runs(ways, ACCELS_MPS2[ACCELS_MPS2 < 0])
        done = runs.speed == 0
        for along_m in (-HALF_LENGTH_M, 0.0, HALF_LENGTH_M):
            station = road.index(runs.s + along_m)
            done &= road.kerbside[runs.ways.lane[:, None], station] & ~road.no_stopping[station]
        return self._first(runs, done)

    def _runs(self, ways: Ways, accels: Floats, top_mps: Floats | None = None) -> Runs:
        starts, rows = self._starts, np.arange(len(ways.start)).repeat(len(accels))
        top_mps = (starts.limit_mps[ways.start] if top_mps is None else top_mps)[rows, None]
        ways = ways.take(rows)
        last = starts.tick[ways.start] + EPISODE
        ticks = np.arange((last - ways.tick).max(initial=CHANGE) + 1)
        gained = np.resize(accels, len(rows))[:, None] * ticks * TICK_S
        speed = np.minimum(np.maximum(ways.speed[:, None] + gained, 0.0), top_mps)
        s = ways.s[:, None] + (speed.cumsum(axis=1) - (speed + speed[:, :1]) / 2) * TICK_S
        tick = ways.tick[:, None] + ticks
        in_time = (tick <= last[:, None]) & (s + HALF_LENGTH_M < self._road.path.length)
        return Runs(ways, np.minimum(tick, last[:, None]), s, speed, in_time)

    def _first(self, runs: Runs, done: Bools) -> Ways:
        """Where each run is first done, if it gets there in time and with its gap kept."""
        run = np.flatnonzero((done & runs.in_time).any(axis=1))
        column = done[run].argmax(axis=1)
        kept = self._followed(runs, run, column)
        return runs.at(run[kept], column[kept])

    def _followed(self, runs: Runs, run: Ints, column: Ints) -> Bools:
        """Whether these runs have a lane, and their gap in it, up to these columns."""
        until = np.full(len(runs.s), -1)
        np.maximum.at(until, run, column)
        wanted = np.arange(runs.s.shape[1]) <= until[:, None]
        ways, row, s = runs.ways, np.nonzero(wanted)[0], runs.s[wanted]
        seat = Seat(
            self._starts.track[ways.start][row], ways.entered_tick[row], ways.entered_s[row]
        )
        lead = self._others.ahead(ways.lane[row], runs.tick[wanted], s, seat)
        kept = np.zeros_like(wanted)
        on_road = self._road.exists[ways.lane[row], self._road.index(s)]
        kept[wanted] = on_road & (lead.gap_m >= safe_gap_m(runs.speed[wanted]))
        return np.asarray(np.logical_and.accumulate(kept, axis=1)[run, column])


def _held(holds: Bools, ticks: int) -> Bools:
    """Whether something holds at each tick and has for so many before."""
    held = holds.copy()
    for _ in range(ticks):
        held[:, 1:] &= held[:, :-1]
    held[:, :ticks] = False
    return held


def _joined(several: Sequence[Ways]) -> Ways:
    return Ways._make(np.concatenate(columns) for columns in zip(*several, strict=True))


def _soonest(ways: Ways, count: int) -> Ways:
    """For each start, the first few to finish; among equals, the mildest."""
    ways = ways.take(np.lexsort((ways.tick, ways.start)))
    return ways.take(np.arange(len(ways.start)) - ways.start.searchsorted(ways.start) < count)
