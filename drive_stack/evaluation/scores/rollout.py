"""NAVSIM's checks on one plan, tracked for 4 s among the recorded traffic."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

import numpy as np
import shapely

from drive_stack.evaluation.areas import areas_of
from drive_stack.evaluation.lanes import carry_on, misfit
from drive_stack.evaluation.scores import rules
from drive_stack.evaluation.scores.collisions import (
    TTC_STOPPED_MPS,
    bearing,
    contacts,
    find_collisions,
    in_the_way,
)
from drive_stack.evaluation.scores.motion import Motion, along, frame_times
from drive_stack.evaluation.scores.tracking import Tracker
from drive_stack.world.lane import Lane
from drive_stack.world.scenario import FRAME_S, Scenario, Tracks
from drive_stack.world.scene import VX, Kind, Light
from planners.boxes import Bools, Floats
from planners.vehicle import VehicleState

FRAMES = 41
TIMES_S = frame_times(FRAMES)
LOOK_AHEAD_FRAMES = (0, 3, 6, 9)
OFF_CENTRE_M, OFF_CENTRE_FRAMES = 0.5, 20
ROUTE_SEARCH_M = 10.0


class Rollout:
    def __init__(self, scenario: Scenario, frame: int, start: Floats, poses: Floats) -> None:
        """`start` is a `VehicleState` at a frame, and `poses` the plan from there at `TIMES_S`."""
        self._scenario, self._frame, self._areas = scenario, frame, areas_of(scenario.roadmap)
        self.states = Tracker(poses).follow(VehicleState(*start.tolist()))
        self.motion = Motion.of_bicycle(TIMES_S, self.states)

    @cached_property
    def collision_free(self) -> float:
        """Objects cost half however many are hit."""
        hits = find_collisions(self.motion, self._tracks, ~self._astride)
        return min((0.5 * (hit.kind >= Kind.CONE) for hit in hits if hit.at_fault), default=1.0)

    @cached_property
    def drivable(self) -> float:
        return float(not self._off_road.any())

    @cached_property
    def direction(self) -> float:
        centre = self.motion.centre
        astray = np.array(
            [not self._route & {lane.group for lane in at} for at in self._areas.lanes_at(centre)]
        )
        steps_m = np.linalg.norm(np.diff(centre, axis=0, prepend=centre[:1]), axis=1)
        steps_m *= astray & ~self._areas.intersections.holds(centre)
        return rules.direction_score(rules.over_last_second(steps_m, FRAME_S).max())

    @cached_property
    def traffic_lights(self) -> float:
        frames, lanes = self._areas.lanes.near(shapely.polygons(self.motion.corners), 0.0)
        for frame, lane in zip(frames, (self._areas.lane_list[i] for i in lanes), strict=True):
            light = self._scenario.lights_at(self._frame + frame).get(lane.id)
            if light == Light.RED and lane.group in self._route:
                return 0.0
        return 1.0

    @cached_property
    def progress_m(self) -> float:
        ends = shapely.points(self.motion.centre[[0, -1]])
        return max(float(np.diff(shapely.line_locate_point(self._centreline, ends))[0]), 0.0)

    @cached_property
    def first_threat(self) -> int:
        """The first frame from which the car, going straight on, soon meets someone in its way."""
        motion, tracks = self.motion, self._tracks
        exposed = self._astride | self._areas.intersections.holds(motion.axle)
        meetings = []
        for ahead in LOOK_AHEAD_FRAMES:
            pushed = along(motion.boxes, motion.speed * ahead * FRAME_S)
            frames, columns = contacts(pushed, tracks, ahead)
            meetings += [(f, ahead, column) for f, column in zip(frames, columns, strict=True)]
        excused = set()
        for frame, ahead, column in sorted(meetings):
            if motion.speed[frame] >= TTC_STOPPED_MPS and column not in excused:
                angle = bearing(motion.pose[frame], tracks.states[frame + ahead, column])
                if in_the_way(angle, exposed[frame]):
                    return int(frame)
                excused.add(column)
        return FRAMES

    @cached_property
    def lane_keeping(self) -> float:
        """Frames in an intersection neither count nor end a spell off the centreline."""
        centre = self.motion.centre[~self._areas.intersections.holds(self.motion.centre)]
        off = shapely.distance(shapely.points(centre), self._centreline) > OFF_CENTRE_M
        spells = Counter(np.cumsum(~off)[off].tolist())
        return float(max(spells.values(), default=0) < OFF_CENTRE_FRAMES)

    @cached_property
    def _tracks(self) -> Tracks:
        """NAVSIM decides whether a track is standing from its first sighting alone."""
        tracks = self._scenario.tracks
        frames = slice(self._frame, self._frame + FRAMES + LOOK_AHEAD_FRAMES[-1])
        states, present = tracks.states[frames].copy(), tracks.present[frames]
        states[..., VX:] = states[present.argmax(axis=0), np.arange(present.shape[1]), VX:]
        return Tracks(tracks.names, tracks.kinds, states, present)

    @cached_property
    def _off_road(self) -> Bools:
        inside = self._areas.drivable.holds(self.motion.corners.reshape(-1, 2))
        return np.asarray(~inside.reshape(-1, 4).all(axis=1))

    @cached_property
    def _astride(self) -> Bools:
        """Off the road, or in several lanes and wholly in none, even if they join end to end."""
        corners, lanes = self._areas.lanes.pairs(self.motion.corners.reshape(-1, 2))
        counts = np.zeros((FRAMES, len(self._areas.lane_list)), dtype=int)
        np.add.at(counts, (corners // 4, lanes), 1)
        return np.asarray(
            ((counts > 0).sum(axis=1) > 1) & (counts < 4).all(axis=1) | self._off_road
        )

    @cached_property
    def _lanes(self) -> list[Lane]:
        """From the lane of the route that best fits the start, or failing that any lane."""
        roadmap, start = self._scenario.roadmap, self.motion.pose[:1]
        _, near = self._areas.lanes.near(shapely.points(start[:, :2]), ROUTE_SEARCH_M)
        lanes = [roadmap.lane_list[i] for i in near]
        if on_route := [lane for lane in lanes if lane.group in self._scenario.route]:
            first = min(on_route, key=lambda lane: misfit(lane, start)[0])
        else:
            first = roadmap.lane_list[roadmap.match(start[:, :2], start[:, 2]).lane[0]]
        return [first, *carry_on(self._scenario, first, ahead=True)]

    @cached_property
    def _route(self) -> set[str]:
        return {*self._scenario.route, *(lane.group for lane in self._lanes)}

    @cached_property
    def _centreline(self) -> shapely.LineString:
        return shapely.linestrings(np.vstack([lane.centreline for lane in self._lanes]))
