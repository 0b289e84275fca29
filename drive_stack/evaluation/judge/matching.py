"""Finds the lanes that a car followed, knowing its whole drive.

A car may pass freely from a lane to one that it leads to, and pays to jump to any other. So the
cheapest account takes the right branch of a fork, ignores the lanes that cross it in a junction,
and jumps only where the car really moved over.
"""

from __future__ import annotations

import numpy as np
import shapely

from drive_stack.evaluation.areas import Lanes, areas_of
from drive_stack.evaluation.lanes import misfit
from drive_stack.evaluation.scores import Motion
from drive_stack.world.lane import Lane, LaneKind
from drive_stack.world.roadmap import RoadMap

SEARCH_M = 3.0
JUMP_COST = 3.0  # As dear as driving 3 m at 1 m from the centreline.
STANDING_M = 0.05  # What a frame weighs besides the distance driven in it.
SKIPPED_M = 5.0  # A lane this short can fall between two frames.


def follow(roadmap: RoadMap, motion: Motion) -> list[Lane]:
    """The lane at each frame, by the Viterbi algorithm."""
    lanes = _candidates(roadmap, motion)
    place = {lane: i for i, lane in enumerate(lanes)}
    moves = np.full((len(lanes), len(lanes)), JUMP_COST)  # To a row's lane from a column's.
    for lane, i in place.items():
        moves[[place[next_] for next_ in links(roadmap, lane) if next_ in place], i] = 0.0
    weights_m = motion.speed * motion.step_s + STANDING_M
    costs = np.column_stack([misfit(lane, motion.boxes) for lane in lanes]) * weights_m[:, None]

    total, came_from = costs[0], []
    for cost in costs[1:]:
        ways = total + moves
        came_from.append(ways.argmin(axis=1))
        total = ways.min(axis=1) + cost
    chosen = [int(total.argmin())]
    for previous in reversed(came_from):
        chosen.append(previous[chosen[-1]])
    return [lanes[i] for i in reversed(chosen)]


def links(roadmap: RoadMap, lane: Lane) -> dict[Lane, Lanes]:
    """The lanes that a car can be in a frame later, each with the new lanes on the way to it."""
    found: dict[Lane, Lanes] = {lane: ()}
    queue = [lane]
    for last in queue:
        for next_ in roadmap.successors(last):
            if next_ not in found:
                found[next_] = (*found[last], next_)
                if sum(passed.path.length for passed in found[next_]) < SKIPPED_M:
                    queue.append(next_)
    return found


def _candidates(roadmap: RoadMap, motion: Motion) -> list[Lane]:
    """Those near the drive, and the best fits however far they are."""
    _, near = areas_of(roadmap).lanes.near([shapely.multipoints(motion.centre)], SEARCH_M)
    best = roadmap.match(motion.centre, motion.heading, cars_only=True).lane
    lanes = (roadmap.lane_list[i] for i in np.union1d(near, best))
    return [lane for lane in lanes if lane.kind is not LaneKind.BIKE]
