"""Euro NCAP-style cases: no contact wherever physics allows."""

import pytest

from tests.driving.harness import Manoeuvre, car, scene

SPEEDS_KMH = range(10, 81, 10)
BUMPERS_M = 4.9  # From centre to centre when touching.


def stopping_distance(speed):
    """At the car's 8 m/s2, after one tick and the brakes' 0.2 s lag."""
    return 0.3 * speed + speed**2 / 16


def case(title, kmh, **others):
    where = scene(
        speed=kmh / 3.6, road={"lanes": 1, "speed_limit": kmh / 3.6}, duration=12, **others
    )
    return Manoeuvre(f"{title} at {kmh} km/h", where, gentle=False)


def rear_end_cases(kmh):
    speed, slower = kmh / 3.6, min(20, kmh / 2) / 3.6
    yield case("stationary, 4 s ahead", kmh, actors=[car(BUMPERS_M + 4 * speed)])
    yield case(
        "stationary, half in the lane", kmh, actors=[car(BUMPERS_M + 4 * speed, offset=-1.1)]
    )
    last_moment = BUMPERS_M + stopping_distance(speed) + 0.5
    yield case("stationary, at the last moment", kmh, actors=[car(last_moment)])
    yield case("slower, 4 s ahead", kmh, actors=[car(BUMPERS_M + 4 * (speed - slower), slower)])
    for gap_m in (12, 40):
        for rate in (2, 6):
            lead = car(BUMPERS_M + gap_m, speed, actions=[{"at": 0.1, "speed": 0, "rate": rate}])
            yield case(f"lead {gap_m} m ahead brakes at {rate} m/s2", kmh, actors=[lead])


def pedestrian_cases(kmh):
    """Each is timed to meet the middle of the bumper."""
    for title, side, pace, walk_m in (
        ("walking", "right", 1.4, 2.3),
        ("running", "left", 2.2, 2.3),
    ):
        speed, crossing_s = kmh / 3.6, walk_m / pace
        ahead = 2.6 + speed * (2 + crossing_s)
        walker = {"ahead": ahead, "at": 2, "speed": pace, "comes_from": side}
        # One who steps out inside the stopping distance cannot be missed.
        if stopping_distance(speed) + 0.1 * speed + 0.3 < speed * crossing_s:
            yield case(f"{title} from the kerb", kmh, pedestrians=[walker])


CASES = [row for kmh in SPEEDS_KMH for row in (*rear_end_cases(kmh), *pedestrian_cases(kmh))]


@pytest.mark.parametrize("manoeuvre", CASES, ids=lambda row: row.title)
def test_no_contact(manoeuvre):
    manoeuvre.check()
