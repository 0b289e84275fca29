import math

import pytest

from drive_stack.devkit.perception import Perception
from drive_stack.world.scene import VX, Kind, Light
from tests.devkit.stand_in import eastbound, light, planner_input, tracked

EGO = eastbound()._replace(accel=-0.5, steer=0.1)


def test_reads_the_car_and_the_lights():
    lights = [light(11, "YELLOW"), light(12, "UNKNOWN")]
    seen = Perception().observe(planner_input(3, EGO, lights=lights))
    assert (seen.time_s, seen.ego, len(seen.agents)) == (0.3, EGO, 0)
    assert seen.lights == {"11": Light.AMBER, "12": Light.UNKNOWN}


def test_an_id_stays_with_its_track():
    car, cone = tracked("a", 0, 0, velocity=(3, 4)), tracked("b", 5, 0, "traffic_cone", None)
    perception = Perception()
    perception.observe(planner_input(0, EGO, [car]))
    agents = perception.observe(planner_input(1, EGO, [cone, car])).agents
    assert agents.ids.tolist() == [1, 0]
    assert agents.kinds.tolist() == [Kind.CONE, Kind.VEHICLE]
    assert agents.states[:, VX:].tolist() == [[0, 0], [3, 4]]

    tracks = perception.drive().tracks
    assert tracks.names == ("a", "b")
    assert tracks.present.tolist() == [[True, False], [True, True]]


def test_a_missing_velocity_comes_from_the_last_sighting():
    perception, unknown = Perception(), (math.nan, math.nan)
    first, second = (
        perception.observe(planner_input(i, EGO, [tracked("a", 0.7 * i, 0, velocity=unknown)]))
        for i in range(2)
    )
    assert first.agents.states[0, VX:].tolist() == [0, 0]
    assert second.agents.states[0, VX:] == pytest.approx([7, 0])
