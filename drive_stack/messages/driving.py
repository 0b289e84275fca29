"""What the inner loop sees, and what it decides."""

from __future__ import annotations

import numpy as np

from drive_stack.inner.interface import Decision, Progress, Status
from drive_stack.inner.situation import Car, Situation
from drive_stack.messages.fields import Message, Types, flat, stamped, to_rows, to_seconds
from drive_stack.world.plan import Outcome
from drive_stack.world.scene import COLUMNS, Agents, Kind, Light, Observation
from drive_stack.world.side import Side
from planners.vehicle import Control, VehicleState
from schedulingdsl import Flag, Planner

PATH_COLUMNS = ("time_s", *VehicleState._fields)


def state_msg(msg: Types, state: VehicleState) -> Message:
    return msg.VehicleState(**{name: float(value) for name, value in state._asdict().items()})


def to_state(message: Message) -> VehicleState:
    return VehicleState(*(getattr(message, name) for name in VehicleState._fields))


def scene_msg(msg: Types, observation: Observation) -> Message:
    agents = observation.agents
    message = msg.Scene(
        ego=state_msg(msg, observation.ego),
        agent_ids=agents.ids.tolist(),
        agent_kinds=agents.kinds.tolist(),
        agent_states=flat(agents.states),
        light_lanes=list(observation.lights),
        light_states=list(observation.lights.values()),
    )
    return stamped(message, observation.time_s)


def to_observation(message: Message) -> Observation:
    """Raises ValueError if the arrays do not belong together, or hold an unknown constant."""
    ids = np.array(message.agent_ids, dtype=np.int64)
    kinds = np.array(message.agent_kinds, dtype=np.int64)
    if len(kinds) != len(ids) or len(message.agent_states) != COLUMNS * len(ids):
        raise ValueError(f"each agent needs an id, a kind and {COLUMNS} numbers")
    if (kinds >= len(Kind)).any():
        raise ValueError(f"{kinds.max()} is not a kind of agent")
    return Observation(
        to_seconds(message.header.stamp),
        to_state(message.ego),
        Agents(ids, kinds, to_rows(message.agent_states, COLUMNS)),
        dict(zip(message.light_lanes, map(Light, message.light_states), strict=True)),
    )


def control_msg(msg: Types, decision: Decision) -> Message:
    accel, steer = map(float, decision.control)
    return stamped(msg.Control(accel=accel, steer=steer), decision.status.time_s)


def to_control(message: Message) -> Control:
    return Control(message.accel, message.steer)


def path_msg(msg: Types, decision: Decision) -> Message:
    return stamped(msg.PlannedPath(points=flat(decision.path)), decision.status.time_s)


def to_decision(control: Message, status: Message, path: Message) -> Decision:
    points = to_rows(path.points, len(PATH_COLUMNS))
    return Decision(to_control(control), to_status(status), points)


def status_msg(msg: Types, status: Status, tick_ms: float) -> Message:
    message = msg.Status(
        progress=_progress_msg(msg, status.progress),
        situation=_situation_msg(msg, status.situation),
        requested=status.requested,
        planner=status.planner,
        binding=status.binding,
        emergency=status.emergency,
        fault=status.fault,
        tick_ms=tick_ms,
    )
    return stamped(message, status.time_s)


def to_status(message: Message) -> Status:
    return Status(
        time_s=to_seconds(message.header.stamp),
        progress=_to_progress(message.progress),
        situation=_to_situation(message.situation),
        requested=Planner(message.requested),
        planner=Planner(message.planner),
        binding=message.binding,
        emergency=message.emergency,
        fault=message.fault,
    )


def _progress_msg(msg: Types, progress: Progress) -> Message:
    return msg.Progress(
        task=progress.task,
        step=progress.step,
        outcome=progress.outcome or "",
        needs_script=bool(progress.needs_script),
        side=progress.side or "",
        script=progress.script,
        line=progress.line,
        reason=progress.reason,
    )


def _to_progress(message: Message) -> Progress:
    return Progress(
        task=message.task,
        step=message.step,
        outcome=Outcome(message.outcome) if message.outcome else None,
        needs_script=message.needs_script,
        side=Side(message.side) if message.side else None,
        script=message.script,
        line=message.line,
        reason=message.reason,
    )


def _situation_msg(msg: Types, situation: Situation) -> Message:
    return msg.Situation(
        speed=float(situation.speed),
        speed_limit=float(situation.speed_limit),
        cars=[_car_msg(msg, car) for car in situation.cars],
        flags=sorted(situation.flags),
        kerb=situation.kerb,
    )


def _to_situation(message: Message) -> Situation:
    return Situation(
        speed=message.speed,
        speed_limit=message.speed_limit,
        cars=tuple(Car(c.id, c.lane, c.ahead_m, c.gap_m, c.speed) for c in message.cars),
        flags=frozenset(map(Flag, message.flags)),
        kerb=Side(message.kerb),
    )


def _car_msg(msg: Types, car: Car) -> Message:
    return msg.Car(
        id=int(car.id),
        lane=int(car.lane),
        ahead_m=float(car.ahead_m),
        gap_m=float(car.gap_m),
        speed=float(car.speed),
    )
