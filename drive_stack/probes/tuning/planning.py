"""The course that GRPO follows: plan as the recorded driver drove."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from drive_stack.probes import vlm
from drive_stack.probes.dataset import Lesson
from drive_stack.probes.settings import Part
from drive_stack.probes.tuning.rewards import Rewards, rewards_of
from drive_stack.probes.tuning.student import VisionStudent


class Planning:
    def __init__(self, lessons: Sequence[Lesson], exam: Sequence[Lesson], weights: Rewards) -> None:
        self.most_tokens = vlm.MOST_TOKENS
        self._lessons, self._exam, self._weights = lessons, exam, weights

    def rows(self) -> Sequence[Mapping[str, object]]:
        return [
            {"prompt": [{"role": "user", "content": query.prompt}], "lesson": i}
            | ({"image": query.view.image} if query.view else {})
            for i, query in enumerate(lesson.query for lesson in self._lessons)
        ]

    def rewards(self, completions: list[Any], **columns: Any) -> list[float]:
        return [
            float(np.dot(self._weights, _marks(turn["content"], self._lessons[i])))
            for [turn], i in zip(completions, columns["lesson"], strict=True)
        ]

    def examine(self, student: VisionStudent) -> dict[str, float]:
        texts = student.vlm.generate([lesson.query for lesson in self._exam])
        marks = Rewards(*np.mean(list(map(_marks, texts, self._exam)), axis=0).tolist())
        return {"reward": float(np.dot(self._weights, marks)), **marks._asdict()}


def _marks(text: str, lesson: Lesson) -> Rewards:
    reasoning = Part.REASONING not in lesson.without
    return rewards_of(text, np.array(lesson.row.plan), reasoning=reasoning)
