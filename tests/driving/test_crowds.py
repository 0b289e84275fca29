import numpy as np
import pytest

from drive_stack.inner.memory import MAX_AGENTS, TrackMemory
from drive_stack.world.scene import COLUMNS, Agents
from planners.vehicle import VehicleState


@pytest.mark.parametrize(("count", "reports"), [(MAX_AGENTS, 0), (MAX_AGENTS + 1, 1), (5000, 1)])
def test_past_the_limit_the_nearest_are_kept_and_that_is_said_once(count, reports, caplog):
    states = np.zeros((count, COLUMNS))
    states[:, 0] = np.linspace(100, 10, count)
    crowd, memory = Agents(np.arange(count), np.zeros(count, dtype=int), states), TrackMemory()
    for _ in range(2):
        kept, _ = memory.update(crowd, VehicleState(0, 0, 0, 10), 0.1)
    assert kept.ids.tolist() == list(range(count - MAX_AGENTS, count))
    assert caplog.text.count(f"only the nearest {MAX_AGENTS} are kept") == reports
