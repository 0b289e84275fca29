"""When each kind of step is done."""

from __future__ import annotations

import numpy as np
import shapely

from drive_stack.evaluation.areas import areas_of
from drive_stack.evaluation.judge.course import CENTRED_S, Course
from drive_stack.evaluation.judge.findings import Cause, Failure
from drive_stack.evaluation.judge.spans import first, runs
from drive_stack.evaluation.judge.targets import GAP_STEPS, SPEED_STEPS, gap_target, speed_target
from drive_stack.evaluation.judge.traffic import NOBODY, nearest, sight
from drive_stack.world.lane import LaneKind
from drive_stack.world.path import arc_length
from drive_stack.world.plan import LANE_CHANGES, TURNS, Do, Step
from drive_stack.world.roadmap import Access
from drive_stack.world.scene import LENGTH
from drive_stack.world.side import Side, Turn
from planners.boxes import Bools, wrap
from planners.vehicle import PACIFICA

MOVING_MPS = 2.0
KERB_M = 0.5
ROUNDING = 1e-6
WAYS = {Do.TURN_LEFT: Turn.LEFT, Do.TURN_RIGHT: Turn.RIGHT, Do.STRAIGHT: Turn.STRAIGHT}


def completion(course: Course, step: Step, start: int, in_one_lane: Bools) -> int | Failure:
    """The frame in which a step is done, or why there is none."""
    done: int | Failure | None
    if step.do in LANE_CHANGES:
        done = first(_in_next_lane(course, step, start) & course.centred, start, CENTRED_S)
    elif step.do in SPEED_STEPS:
        target = speed_target(course, step, start)
        done = first(target.miss == 0, start, target.held_s)
    elif step.do in GAP_STEPS or step.do is Do.OVERTAKE:
        done = _with_lead(course, step, start)
    elif step.do in TURNS:
        done = _turned(course, WAYS[step.do], start)
    else:
        done = first(_moment(course, step, start, in_one_lane), start)
    if done is None:
        return Failure(len(course), Cause.NOT_DONE, f"The step '{step}' was never done.")
    return done


def sides(course: Course, step: Step) -> tuple[Side, ...]:
    """The lane changes that a step asks for in so many words."""
    match step.do:
        case Do.LEFT | Do.RIGHT:
            return (Side(step.do),)
        case Do.SLOW_LANE | Do.PULL_OVER:
            return (course.roadmap.driving_side,)
        case Do.FAST_LANE:
            return (course.roadmap.driving_side.other,)
        case Do.CHANGE_LANE | Do.OVERTAKE:
            return (step.side,) if step.side else tuple(Side)
    return ()


def _moment(course: Course, step: Step, start: int, in_one_lane: Bools) -> Bools:
    """The frames that would complete a step that needs no holding."""
    motion = course.motion
    match step.do:
        case Do.PULL_OVER:
            return _pulled_over(course)
        case Do.STOP:
            return course.stopped & ~course.past_edge(Side.LEFT) & ~course.past_edge(Side.RIGHT)
        case Do.RESUME:
            return motion.speed > MOVING_MPS
        case Do.AFTER_JUNCTION:
            return _leaving(course, start)
        case Do.CANCEL:
            return in_one_lane | course.centred
    passed = motion.time_s if step.meters is None else arc_length(motion.centre)
    return np.asarray(passed - passed[start] + ROUNDING >= (step.seconds or step.meters or 0.0))


def _in_next_lane(course: Course, step: Step, start: int) -> Bools:
    moved = course.lanes_left - course.lanes_left[start]
    return np.isin(moved, [side.sign for side in sides(course, step)])


def _with_lead(course: Course, step: Step, start: int) -> int | Failure | None:
    frames = range(start, len(course))
    lead = nearest(course, frames, ahead=True)
    followed = lead.track[(lead.track != NOBODY) & (course.lanes_left == course.lanes_left[start])]
    if not len(followed):
        return Failure(len(course), Cause.NO_LEAD, f"The step '{step}' had no car ahead to act on.")
    if step.do in GAP_STEPS:
        target = gap_target(course, step, start, lead.gap_m)
        return first(target.miss == 0, start, target.held_s)
    changed = first(_in_next_lane(course, step, start) & course.centred, start, CENTRED_S)
    if changed is None:
        return None
    clear_m = (course.tracks.states[: len(course), followed[0], LENGTH] + PACIFICA.length_m) / 2
    return first(sight(course, frames).ahead_m[:, followed[0]] < -clear_m, changed)


def _turned(course: Course, wanted: Turn, start: int) -> int | Failure | None:
    passage = next((run for run in runs(course.in_junction) if run.start > start), None)
    if passage is None or passage.stop == len(course):
        return None
    lane_heading = course.motion.heading - course.heading_error
    taken = Turn.through(wrap(np.diff(lane_heading[passage.start - 1 : passage.stop + 1])).sum())
    if taken is wanted:
        return passage.stop
    sentence = f"The car went {taken}, not {wanted}, at the junction {course.at(passage.stop)}."
    return Failure(passage.stop, Cause.WRONG_WAY_AT_JUNCTION, sentence)


def _leaving(course: Course, start: int) -> Bools:
    """The frames outside junctions that follow the end of one, or of a bend, after `start`."""
    in_bend = np.concatenate(
        [s.in_bend[s.path.indices(course.station_m[s.frames])] for s in course.stretches]
    )
    ends = [run.stop for inside in (course.in_junction, in_bend) for run in runs(inside)]
    left = min((end for end in ends if end > start), default=len(course))
    return (np.arange(len(course)) >= left) & ~course.in_junction


def _pulled_over(course: Course) -> Bools:
    roadmap, motion, kerb = course.roadmap, course.motion, course.roadmap.driving_side
    frames = np.flatnonzero(course.stopped)
    heading = (motion.heading - course.heading_error)[frames]
    leftward = np.column_stack([-np.sin(heading), np.cos(heading)])
    offset_m, edge_m = course.offset_m[frames], course.edge_m(kerb)[frames]
    on_centreline = motion.centre[frames] - offset_m[:, None] * leftward
    beside = roadmap.beside(on_centreline, heading, edge_m, kerb)

    side_m = kerb.sign * offset_m + PACIFICA.width_m / 2 * np.cos(course.heading_error[frames])
    kerbside = np.isin(beside.access, (Access.NOTHING, Access.SHOULDER, Access.BIKE_LANE))
    kerbside |= np.array([course.lanes[i].kind is LaneKind.SHOULDER for i in frames], dtype=bool)
    at_edge = kerbside & (np.abs(edge_m - side_m) <= KERB_M)
    at_edge |= (beside.access == Access.SHOULDER) & (np.abs(beside.far_edge_m - side_m) <= KERB_M)

    areas, outlines = areas_of(roadmap), shapely.polygons(motion.corners[frames])
    at_edge[areas.crosswalks.near(outlines, 0.0)[0]] = False
    at_edge[areas.junctions.near(outlines, 0.0)[0]] = False
    return np.isin(np.arange(len(course)), frames[at_edge])
