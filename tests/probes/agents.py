"""Agents with known habits, which the tests load as a user's own."""

import os
import time
from pathlib import Path
from typing import ClassVar

import numpy as np

from drive_stack.probes.agents.calibration import Extrapolator
from drive_stack.probes.answer import format_answer
from drive_stack.probes.moment import PLAN_S


def heading_for(x, y):
    return np.outer(PLAN_S / PLAN_S[-1], (x, y))


class Disconnected:
    """Reasons from the route, and plans from its history."""

    def answer(self, query):
        side = "left" if query.priors.navigation[1] > 0 else "right"
        plan = heading_for(30, query.priors.history[0][1])
        return format_answer(plan, f"A car is on the right. Decision: bear {side}.")


class Sighted:
    """Plans from its image alone."""

    def answer(self, query):
        return format_answer(heading_for(np.mean(query.view.image) if query.view else 0, 0))


class Stammering(Extrapolator):
    """Has no plan for a car that goes sideways."""

    def answer(self, query):
        return "<b>Hm.</b>" if query.priors.ego[1] else super().answer(query)


class Tiring(Extrapolator):
    asked: ClassVar = []
    most = 0

    def answer(self, query):
        if len(self.asked) >= self.most:
            raise RuntimeError("out of\nmemory")
        self.asked.append(query)
        return super().answer(query)


class Gated(Extrapolator):
    """Answers only once a file exists."""

    def answer(self, query):
        while not Path(os.environ["GATE"]).exists():
            time.sleep(0.01)
        return super().answer(query)


class Dying:
    def answer(self, query):
        os._exit(1)


class Wordless:
    def answer(self, query):
        return heading_for(30, 0)
