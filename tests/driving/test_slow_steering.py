"""A vehicle's default `steer_lag_s` must suit steering of any quickness."""

import pytest

from benchmarks.steering import change_lane
from drive_stack.ros.vehicle.parameters import Chassis


@pytest.mark.parametrize(("dead_s", "lag_s"), [(0.0, 0.0), (0.25, 0.27)], ids=["quick", "slow"])
def test_it_does_not_weave(dead_s, lag_s):
    overshoot_m, lateral_mps2 = change_lane(28.0, Chassis.steer_lag_s, dead_s, lag_s, rate_hz=20)
    assert abs(overshoot_m) < 0.3
    assert lateral_mps2 < 0.1
