"""Draws a motorway whose traffic flows freely, is heavy, or stops and goes."""

from __future__ import annotations

from random import Random

from drive_stack.datasets.synthetic.amounts import MAX_DENSITY
from drive_stack.datasets.synthetic.random_road import EGO_M, KMH, SPARE_M, draw_bends
from drive_stack.datasets.synthetic.spec import (
    FORMAT,
    Kerbside,
    LaneEnd,
    Road,
    SolidLine,
    Spec,
    Traffic,
)

LIMITS_KMH = (80, 90, 100, 110, 120)
FREE_SHARE, HEAVY_SHARE = 0.4, 0.33  # The rest is jammed.
UNPOSTED_SHARE, TWO_WAY_SHARE, LANE_END_SHARE, SOLID_LINE_SHARE = 0.25, 0.25, 0.12, 0.12


def draw_motorway(random: Random, duration_s: float) -> Spec:
    lanes, limit = random.randint(2, 5), random.choice(LIMITS_KMH) * KMH
    kerbside = random.choice([None, Kerbside.SHOULDER])
    lane_end, solid_lines = None, []
    if random.random() < LANE_END_SHARE:
        lane = lanes if kerbside else random.choice([1, lanes])
        lane_end = LaneEnd(lane, position=EGO_M + random.uniform(100, 400))
    elif random.random() < SOLID_LINE_SHARE:
        lane, start_m = random.randint(1, lanes - 1), random.uniform(0, EGO_M + 200)
        solid_lines.append(SolidLine((lane, lane + 1), start_m, start_m + random.uniform(80, 300)))
    road = Road(
        lanes=lanes,
        oncoming=2 if random.random() < TWO_WAY_SHARE else 0,
        lane_width=random.uniform(3.4, 3.8),
        speed_limit=None if random.random() < UNPOSTED_SHARE else limit,
        kerbside=kerbside,
        pieces=draw_bends(random, EGO_M + limit * duration_s + SPARE_M, limit, most_degrees=25),
        solid_lines=tuple(solid_lines),
        lane_end=lane_end,
    )
    return Spec(FORMAT, duration=duration_s, road=road, traffic=_traffic(random, lanes, limit))


def _traffic(random: Random, lanes: int, limit: float) -> Traffic:
    uniform, regime = random.uniform, random.random()
    if regime < FREE_SHARE:
        speed, density, waves = limit * uniform(0.7, 0.88), uniform(4, 25), uniform(0, 0.05)
    elif regime < FREE_SHARE + HEAVY_SHARE:
        speed, density, waves = uniform(9, 18), uniform(22, 60), uniform(0.05, 0.4)
    else:
        speed, density, waves = uniform(3, 9), uniform(55, MAX_DENSITY), uniform(0.3, 1.0)
    spread = uniform(0, 5)  # From the slowest lane to the fastest.
    return Traffic(
        density=density,
        speed=min(speed, limit / (1 + waves) - spread),
        lane_step=spread / (lanes - 1),
        waves=waves,
        trucks=uniform(0, 0.15),
        seed=random.getrandbits(32),
    )
