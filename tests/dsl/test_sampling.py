import math
import random

from schedulingdsl import Flag, Monitor, Planner, Quantity, Role, format_script, random_script


class EmptyRoad:
    def holds(self, flag):
        return flag is Flag.LEFT_LANE

    def measure(self, quantity, role):
        if role is Role.EGO:
            return 15.0
        return math.nan if quantity is Quantity.SPEED else math.inf


def draw(count):
    rng = random.Random(0)
    return [random_script(rng) for _ in range(count)]


def test_a_seed_gives_the_same_scripts():
    assert draw(5) == draw(5)


def test_draws_from_the_whole_language():
    text = "\n".join(map(format_script, draw(100)))
    names = [*Planner, *Flag, *Quantity, *(f"({role})" for role in Role)]
    for word in [*names, "true", "~", "&", "|", ".for", ".until", " < ", " <= ", " > ", " >= "]:
        assert word in text


def test_most_scripts_select_a_planner_even_when_the_scene_never_changes():
    monitors = [Monitor(script) for script in draw(200)]
    for monitor in monitors:
        for tick in range(100):
            monitor.step(tick / 10, EmptyRoad())
    assert sum(monitor.line > 0 for monitor in monitors) > 160
    assert any(monitor.failed for monitor in monitors)
