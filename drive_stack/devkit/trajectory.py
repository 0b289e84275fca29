"""The inner loop's path as the devkit asks for it, 8 s at 10 Hz, allowing for the devkit's tracker.

That tracker steers late, and does not mind distance: it only closes on the speed that is planned
for a second from now. Given the path as it is, it runs wide out of turns and rolls over stop lines.
So here each turn of the wheel is overstated, and braking for a stop begins early.
"""

from __future__ import annotations

import numpy as np
from scipy.integrate import cumulative_trapezoid

from drive_stack.evaluation.scores.tracking import HORIZON, SPEED_GAIN
from drive_stack.world.scenario import FRAME_S
from planners import lqr
from planners.boxes import Floats
from planners.vehicle import PACIFICA

TIMES: Floats = np.linspace(0.0, 8.0, 81)
STEERING_LATE_S = 0.35  # Found by trial. The tyres turn by two thirds of what the tracker asks.
# Extra steering for the second that the tracker reads, then two that lead back to the path.
OVERSTEER = np.repeat([1.0, -2.0, 1.0, 0.0], [HORIZON, HORIZON, HORIZON, 5 * HORIZON + 1])
OVERRUN_M = 0.4  # Less than the driver leaves before a line. With none, the last metre is a crawl.
LANDING_S = 0.6  # How quickly the room before a stop may be used up.
SURGE_MPS2 = 0.45  # The tracker is asked for this much more than the car does, or it would jerk.


def for_tracker(path: Floats) -> Floats:
    """In the same columns, with time counted from now. Past its end, a path coasts straight on."""
    times = path[:, lqr.TIME] - path[0, lqr.TIME]
    _, x, y, heading, _, accel, _ = path[0]
    planned_speed = np.interp(TIMES, times, path[:, lqr.SPEED])
    planned_steer = np.interp(TIMES, times, path[:, lqr.STEER], right=0.0)

    speed = np.minimum(planned_speed, _landing_speeds(planned_speed, accel))
    speed = np.minimum(speed, speed[0] + TIMES * (max(accel, 0.0) + SURGE_MPS2) / SPEED_GAIN)
    steer = np.interp(_integral(speed), _integral(planned_speed), planned_steer)
    steer += OVERSTEER * STEERING_LATE_S * (planned_steer[1] - planned_steer[0]) / FRAME_S
    heading = heading + _integral(speed * np.tan(steer) / PACIFICA.wheelbase_m)
    x, y = x + _integral(speed * np.cos(heading)), y + _integral(speed * np.sin(heading))
    return np.column_stack([TIMES, x, y, heading, speed, np.gradient(speed, FRAME_S), steer])


def _landing_speeds(planned: Floats, accel: float) -> Floats:
    """The most that can be asked of the tracker if it is still to stop where the plan can."""
    now = planned[0]
    # Asked for a standstill, the tracker rolls on for its speed divided by its gain.
    rolls_m = (now + accel * PACIFICA.accel_lag_s) / SPEED_GAIN
    planned_rests_m = (_integral(planned) + planned / SPEED_GAIN)[2 * HORIZON :]
    room_m = max(planned_rests_m.min() + OVERRUN_M - rolls_m, 0.0)
    landing = np.interp(TIMES, [0.0, TIMES[HORIZON]], [now, room_m / LANDING_S])
    # The devkit's car would brake at any rate, but the real one cannot.
    return np.asarray(np.maximum(landing, now - PACIFICA.max_brake_mps2 * TIMES))


def _integral(rate: Floats) -> Floats:
    return np.asarray(cumulative_trapezoid(rate, dx=FRAME_S, initial=0.0))
